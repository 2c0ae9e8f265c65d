"""The scoring function M of section 3."""

import numpy as np
import torch
from torch import Tensor, nn

from ensemble.resources.index import Vectors

TURNS = 3
"""The query and, as in section 4.3, the two utterances before it."""

_HIDDEN = 128


class Network(nn.Module):
    """Three {Dense, ReLU} blocks of 128 units on frozen sentence vectors.

    The paper's input is the concatenation of context, query and response. A small network learns
    poorly from that alone whether two vectors match, so the first block is also given their
    cosines, and the product of a projection of each.
    """

    centre: Tensor
    calibration: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(2, size))  # the mean of the training texts
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # slope and intercept
        self.dropout = nn.Dropout(0.1)
        # The first block is a sum over its inputs, so a history is read once for all candidates.
        self.history = nn.Linear(TURNS * 2 * size, 2 * _HIDDEN)
        self.response = nn.Linear(2 * size, 2 * _HIDDEN)
        self.product = nn.Linear(_HIDDEN, _HIDDEN, bias=False)
        self.cosines = nn.Linear(TURNS * 2, _HIDDEN, bias=False)
        self.rest = nn.Sequential(
            nn.ReLU(),
            *(nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU()),
            *(nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU()),
            nn.Linear(_HIDDEN, 1),
        )

    def forward(self, history: Tensor, responses: Tensor) -> Tensor:
        """Scores, (batch, responses).

        history: (batch, TURNS, 2, size), with zeros before the first turn.
        responses: (batch, responses, 2, size), or (1, ...) to score the same ones for all.
        """
        history, responses = self._centred(history), self._centred(responses)
        cosines = torch.einsum("btls,brls->brtl", history, responses).flatten(2)
        # The factors bring unit vectors' small components to the scale that the weights start at.
        h, h_factor = self.history(self.dropout(10 * history.flatten(1)))[:, None].chunk(2, dim=-1)
        r, r_factor = self.response(self.dropout(10 * responses.flatten(2))).chunk(2, dim=-1)
        first = h + r + self.product(h_factor * r_factor) + self.cosines(5 * cosines)
        scores: Tensor = self.rest(first)
        return scores[..., 0].float()

    def judge(self, history: Vectors, responses: Vectors) -> list[float]:
        """For each response, the chance that it is the true one, if a random one is as likely."""
        padded = np.pad(history, [(TURNS - len(history), 0), (0, 0), (0, 0)])
        inputs = (torch.tensor(x[None], device=self.centre.device) for x in (padded, responses))
        slope, intercept = self.calibration
        return torch.sigmoid(slope * self(*inputs)[0] + intercept).tolist()

    def _centred(self, vectors: Tensor) -> Tensor:
        present = vectors.any(dim=-1, keepdim=True)
        return nn.functional.normalize(vectors - self.centre, dim=-1) * present
