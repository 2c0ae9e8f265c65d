"""Training on gold histories (section 3.3, Algorithm 1)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ensemble.training.examples import Example
from ensemble.training.lesson import Lesson, Measure, TooLittle
from ensemble.training.loop import Schedule, fit

from .critic import is_paraphrase
from .network import TURNS, Network

MARGIN = 1.0
_BATCH = 64
_CANDIDATES = 16
_AGENTS_SHARE = 0.25
"""Of the loss. The rest is against the other gold replies in the batch."""
_NOTHING = 0
"""The row of zeros that pads histories and lists of candidates."""


@dataclass(frozen=True)
class Batch:
    """Rows in the table of vectors."""

    history: Tensor  # (batch, TURNS)
    gold: Tensor  # (batch,)
    candidates: Tensor  # (batch, _CANDIDATES)


class Table:
    """Examples, with each text as a row number."""

    def __init__(self, examples: Sequence[Example], rows: dict[str, int]) -> None:
        def padded(texts: Sequence[str], length: int) -> list[int]:
            return [_NOTHING] * (length - len(texts)) + [rows[text] for text in texts]

        groups = defaultdict(list)
        for each in examples:
            history = padded(each.history[-TURNS:], TURNS)
            candidates = padded(each.candidates[:_CANDIDATES], _CANDIDATES)
            groups[each.group].append([*history, rows[each.gold], *candidates])
        self._groups = [torch.tensor(group) for group in groups.values()]

    def batches(self) -> list[Batch]:
        """Shuffled. Each is from one group, so that style does not give the gold reply away."""
        chunks = [c for g in self._groups for c in g[torch.randperm(len(g))].split(_BATCH)]
        shuffled = (chunks[i] for i in torch.randperm(len(chunks)))
        return [Batch(c[:, :TURNS], c[:, TURNS], c[:, TURNS + 1 :]) for c in shuffled]


def train_network(network: Network, lesson: Lesson, adapts: bool) -> None:
    train, validation = lesson.examples()
    if min(len(train), len(validation)) < 2:
        raise TooLittle(f"{len(train)} examples are too few")
    resources = lesson.context.resources
    encoder = resources.encoder()
    texts = list(dict.fromkeys(t for each in (*train, *validation) for t in each.texts()))
    with resources.task("Encoding the candidates") as report:
        encoded = encoder.encode_corpus(texts, report)
    vectors = torch.from_numpy(np.pad(encoded, [(1, 0), (0, 0), (0, 0)])).to(encoder.device)
    rows = {text: row for row, text in enumerate(texts, 1)}
    if not adapts:
        network.centre.copy_(vectors[1:].mean(dim=0))

    def compare(batch: Batch, rivals: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The gold's scores (batch, 1), the rivals' (batch, rivals), and which rivals are wrong."""
        history, gold = vectors[batch.history], vectors[batch.gold]
        wrong = ~is_paraphrase(gold[:, 0], vectors[rivals, 0]) & (rivals != _NOTHING).to(
            gold.device
        )
        return network(history, gold[:, None]), network(history, vectors[rivals]), wrong

    def hinge(batch: Batch, rivals: Tensor) -> Tensor:
        # Equation 1, with its signs the right way round.
        gold, others, wrong = compare(batch, rivals)
        return (torch.relu(MARGIN - gold + others) * wrong).sum() / wrong.sum().clamp(min=_BATCH)

    def loss(batch: Batch) -> Tensor:
        rows = batch.candidates.any(dim=1)  # most examples have none
        answered = Batch(batch.history[rows], batch.gold[rows], batch.candidates[rows])
        agents, strangers = hinge(answered, answered.candidates), hinge(batch, batch.gold[None])
        return _AGENTS_SHARE * agents + (1 - _AGENTS_SHARE) * strangers

    held_out = Table(validation, rows).batches()

    def against_nine() -> list[tuple[Tensor, Tensor, Tensor]]:
        return [compare(batch, batch.gold[None, :10]) for batch in held_out]

    def accuracy() -> Measure:
        won = [((others < gold) | ~wrong).all(dim=1) for gold, others, wrong in against_nine()]
        return Measure("% right of ten", 100 * float(torch.cat(won).float().mean()))

    schedule = Schedule(lesson.epochs or 3, 3e-4 if adapts else 1e-3, weight_decay=0.05)
    fit(network, Table(train, rows).batches, loss, accuracy, schedule, lesson)
    with torch.no_grad():
        results = against_nine()
    right = torch.cat([gold[:, 0] for gold, _, _ in results])
    network.calibration.copy_(_platt(right, torch.cat([o[wrong] for _, o, wrong in results])))


def _platt(right: Tensor, wrong: Tensor) -> Tensor:
    """The slope and intercept that best turn scores into probabilities, at even prior odds."""
    line = torch.tensor([1.0, 0.0], device=right.device, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], max_iter=50, line_search_fn="strong_wolfe")

    def cost() -> Tensor:
        optimizer.zero_grad()
        softplus = torch.nn.functional.softplus
        slope, intercept = line
        value = softplus(-slope * right - intercept).mean()
        value += softplus(slope * wrong + intercept).mean()
        value.backward()
        return value

    optimizer.step(cost)
    return line.detach()
