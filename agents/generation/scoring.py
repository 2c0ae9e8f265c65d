"""How well a network predicts what people really said."""

import math
from collections.abc import Iterable, Sequence

import torch

from ensemble.resources.device import has_fast_bfloat16
from ensemble.resources.vocabulary import PAD, UNKNOWN

from .batches import Batch, Numbering, Pair
from .networks import Network
from .targets import Target

_UNKNOWN_WORDS = 10_000
"""A word outside the vocabulary counts as a guess among so many, or a smaller one would win."""


def as_pairs(network: Network, targets: Iterable[Target]) -> list[Pair]:
    return [
        Numbering(network.vocabulary, history[-1], network.copies).pair(history, tokens)
        for history, tokens in targets
    ]


@torch.no_grad()
def perplexity(
    network: Network, pairs: Sequence[Pair], unknown_words: int = _UNKNOWN_WORDS
) -> float:
    device, cost, tokens = network.device, 0.0, 0
    pairs = sorted(pairs, key=lambda pair: len(pair.target))
    with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
        for start in range(0, len(pairs), 128):
            batch = Batch.of(pairs[start : start + 128], device)
            cost -= float(
                network.decoder.likelihood(batch.target, network.read(batch.history)).sum()
            )
            cost += int((batch.target == UNKNOWN).sum()) * math.log(unknown_words)
            tokens += int((batch.target != PAD).sum())
    return math.exp(cost / tokens)
