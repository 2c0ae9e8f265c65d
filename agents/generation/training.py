"""Teaching a network its targets."""

import logging
from collections.abc import Sequence

import torch
from torch import Tensor

from ensemble.resources.vocabulary import Vocabulary
from ensemble.training.lesson import Lesson, Measure, TooLittle
from ensemble.training.loop import Schedule, fit

from .batches import Batch, Pair
from .networks import WORDS, Network, Sizes
from .scoring import as_pairs, perplexity
from .targets import Reader

log = logging.getLogger(__name__)

NEW_WORDS = 3_000
"""The most that one adaptation adds."""

_FEWEST = 40
_MOST_VALIDATED = 3_000
_FORGOTTEN = 0.08
"""The share of targets that are learned with no history, to know what is likely anywhere."""


def train_network(
    kind: type[Network], start: Network | None, reader: Reader, sizes: Sizes, lesson: Lesson
) -> Network:
    """A new network, or `start` with the lesson's new words, trained on the reader's targets."""
    targets, held_out = list(reader.targets(lesson.train)), list(reader.targets(lesson.validation))
    if len(targets) < _FEWEST:
        raise TooLittle(f"{len(targets)} examples are too few")
    if not held_out:
        raise TooLittle("too few dialogues to hold some out")
    texts = map(reader.public_texts, dict.fromkeys(lesson.train))
    if start is None:
        network, enough, rate = kind(Vocabulary().extended(texts, WORDS), sizes), 1_000_000, 8e-3
    elif lesson.fresh:
        network, enough, rate = start, 100_000, 3e-3
    else:
        network = start.grown(start.vocabulary.extended(texts, NEW_WORDS))
        enough, rate = 20_000, 1.5e-3
    epochs = lesson.epochs or min(max(enough // len(targets), 2), 10)
    schedule = Schedule(epochs, rate, weight_decay=0.08, muon=True)
    log.info(
        "%s learns from %d examples, with %d words.",
        lesson.name,
        len(targets),
        len(network.vocabulary),
    )
    pairs, validation = as_pairs(network, targets), as_pairs(network, held_out[:_MOST_VALIDATED])
    size = min(max(len(pairs) // 100, 16), 256)

    def loss(chosen: list[Pair]) -> Tensor:
        batch = Batch.of(chosen, network.device)
        forgotten = torch.rand(len(chosen), device=network.device) < _FORGOTTEN
        memory = network.read(batch.history).without(forgotten)
        # For each target, not each token: else a batch of short ones would count for more.
        return -network.decoder.likelihood(batch.target, memory).sum() / (10 * size)

    def validate() -> Measure:
        return Measure("perplexity", perplexity(network, validation), higher_is_better=False)

    fit(network, lambda: _batches(pairs, size), loss, validate, schedule, lesson)
    return network


def _batches(pairs: Sequence[Pair], size: int) -> list[list[Pair]]:
    """Shuffled, with targets of like length together, which spares padding."""
    batches = []
    for pool in torch.randperm(len(pairs)).split(4 * size):
        chosen = sorted((pairs[i] for i in pool.tolist()), key=lambda pair: len(pair.target))
        batches += [chosen[start : start + size] for start in range(0, len(chosen), size)]
    return [batches[i] for i in torch.randperm(len(batches))]
