"""What the scorers of frozen sentence vectors share."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from ensemble.resources.encoder import Encoder, Reading

from .scorer import TURNS, Contest, Scorer

SCALE = 10
"""Brings a unit vector's small components to the size that new weights expect."""


class Pooled(Scorer):
    centre: Tensor
    """The mean of the training texts."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self.register_buffer("centre", torch.zeros(2, encoder.size))

    def read(self, texts: Iterable[str]) -> Reading:
        return self.encoder.skim(texts)

    def forward(self, reading: Reading, contests: Sequence[Contest]) -> list[Tensor]:
        histories = table(reading, [history[-TURNS:] for history, _ in contests], TURNS)
        scores = self.score(histories, table(reading, [texts for _, texts in contests]))
        return [
            row[len(row) - len(texts) :] for row, (_, texts) in zip(scores, contests, strict=True)
        ]

    def score(self, history: Tensor, responses: Tensor) -> Tensor:
        """Scores, (batch, responses).

        history: (batch, TURNS, 2, size), with zeros before the first turn.
        responses: (batch, responses, 2, size), or (1, ...) to score the same ones for all.
        """
        return self.compare(self._centred(history), self._centred(responses)).float()

    @abstractmethod
    def compare(self, history: Tensor, responses: Tensor) -> Tensor:
        """As `score`, on centred vectors."""

    def _centred(self, vectors: Tensor) -> Tensor:
        present = vectors.any(dim=-1, keepdim=True)
        return nn.functional.normalize(vectors - self.centre, dim=-1) * present


def table(reading: Reading, lists: Sequence[Sequence[str]], width: int = 0) -> Tensor:
    """The texts' vectors, (lists, width, 2, size), with zeros before a short list."""
    width = max(width, *map(len, lists))
    rows = [[-1] * (width - len(texts)) + reading.rows(texts) for texts in lists]
    return nn.functional.pad(reading.vectors, (0, 0, 0, 0, 0, 1))[torch.tensor(rows)]
