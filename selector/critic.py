"""The critic of section 1: weak supervision from the gold reply alone."""

import torch
from torch import Tensor

from ensemble.evaluation.critic import PARAPHRASE


def is_paraphrase(gold: Tensor, candidates: Tensor) -> Tensor:
    """Which candidates say what the gold reply says, and so must not be pushed down.

    gold: (batch, size) and candidates: (batch or 1, candidates, size), at unit length.
    """
    return torch.einsum("bs,bcs->bc", gold, candidates) > PARAPHRASE
