"""The loss of the matcher and the reader."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ensemble.training.examples import BEST, PASSABLE, WRONG

ABSENT = -1
_POINTWISE = 0.4
"""The weight of saying whether each candidate is right, beside that of ranking them."""


def graded_loss(scores: Tensor, grades: Tensor) -> Tensor:
    """Each grade should outscore those below it, and only what is not wrong should be above 0.

    Both are (examples, candidates).
    """

    def mean(values: Tensor, among: Tensor) -> Tensor:
        return (values * among).sum(dim=1) / among.sum(dim=1).clamp(min=1)

    def mass(among: Tensor) -> Tensor:
        return torch.where(among, scores, -1e4).logsumexp(dim=1)

    sides = mean(softplus(-scores), grades > WRONG) + mean(softplus(scores), grades == WRONG)
    loss = _POINTWISE * sides
    for grade in (BEST, PASSABLE):
        level, up_to = grades == grade, (grades <= grade) & (grades != ABSENT)
        loss = loss + level.any(dim=1) * (mass(up_to) - mass(level))
    return loss.mean()
