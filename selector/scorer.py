"""What the curriculum needs of a scoring function, and the numbers that every one works on."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ensemble.resources.encoder import Encoder, Reading
from ensemble.training.examples import Example

TURNS = 3
"""The query and, as in section 4.3, the two utterances before it."""


class Contest(NamedTuple):
    history: Sequence[str]
    texts: Sequence[str]


class Scorer(nn.Module):
    calibration: Tensor
    """The slope and intercept that turn a score into the log odds of being right."""
    batch_size: int

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    @abstractmethod
    def read(self, texts: Iterable[str]) -> Reading:
        """As much of the frozen encoder's work as this scorer needs."""

    @abstractmethod
    def forward(self, reading: Reading, contests: Sequence[Contest]) -> Sequence[Tensor]:
        """For each contest, a score for each of its texts."""

    @abstractmethod
    def loss(self, examples: Sequence[Example]) -> Tensor: ...

    @abstractmethod
    def last_block(self) -> nn.Module:
        """What goes on learning while the rest is frozen."""

    @torch.no_grad()
    def scores(self, contests: Sequence[Contest]) -> list[Tensor]:
        return in_batches(
            lambda some: self(self.read(texts_of(some)), some), contests, self.batch_size
        )

    def log_odds(self, scores: Tensor) -> Tensor:
        return self.calibration[0] * scores + self.calibration[1]


def in_batches(
    score: Callable[[Sequence[Contest]], Sequence[Tensor]], contests: Sequence[Contest], size: int
) -> list[Tensor]:
    return [row for at in range(0, len(contests), size) for row in score(contests[at : at + size])]


def texts_of(contests: Iterable[Contest]) -> list[str]:
    return [text for history, texts in contests for text in (*history[-TURNS:], *texts)]
