"""The paper's scoring function M (section 3)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ensemble.resources.encoder import Encoder
from ensemble.training.examples import Example

from .critic import is_paraphrase
from .pooled import SCALE, Pooled, table
from .scorer import TURNS

MARGIN = 1.0
_HIDDEN = 128
_AGENTS_SHARE = 0.25
"""Of the loss. The rest is against the other gold replies in the batch."""


class Network(Pooled):
    """Three {Dense, ReLU} blocks of 128 units on frozen sentence vectors.

    The paper's input is the concatenation of context, query and response. A small network learns
    poorly from that alone whether two vectors match, so the first block is also given their
    cosines, and the product of a projection of each.
    """

    batch_size = 64

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        size = encoder.size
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

    def loss(self, examples: Sequence[Example]) -> Tensor:
        reading = self.read(text for each in examples for text in each.texts())
        histories = table(reading, [each.history[-TURNS:] for each in examples], TURNS)
        golds = table(reading, [[each.gold] for each in examples])
        scores = self.score(histories, golds)

        def hinge(rows: list[int], rivals: Tensor) -> Tensor:
            # Equation 1, with its signs the right way round.
            meanings = rivals[:, :, 0]
            wrong = ~is_paraphrase(golds[rows, 0, 0], meanings) & meanings.any(dim=-1)
            losses = torch.relu(MARGIN - scores[rows] + self.score(histories[rows], rivals))
            return (losses * wrong).sum() / wrong.sum().clamp(min=self.batch_size)

        loss = (1 - _AGENTS_SHARE) * hinge(list(range(len(examples))), golds.transpose(0, 1))
        if answered := [row for row, each in enumerate(examples) if each.candidates]:
            candidates = table(reading, [examples[row].candidates for row in answered])
            loss = loss + _AGENTS_SHARE * hinge(answered, candidates)
        return loss

    def last_block(self) -> nn.Module:
        return self.rest[3:]

    def compare(self, history: Tensor, responses: Tensor) -> Tensor:
        cosines = torch.einsum("btls,brls->brtl", history, responses).flatten(2)
        turns, replies = (self.dropout(SCALE * each.flatten(2)) for each in (history, responses))
        h, h_factor = self.history(turns.flatten(1))[:, None].chunk(2, dim=-1)
        r, r_factor = self.response(replies).chunk(2, dim=-1)
        first = h + r + self.product(h_factor * r_factor) + self.cosines(5 * cosines)
        scores: Tensor = self.rest(first)
        return scores[..., 0]
