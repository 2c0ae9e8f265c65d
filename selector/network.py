"""The paper's scoring function M (section 3)."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from ensemble.resources.encoder import Encoder, Reading
from ensemble.training.examples import Example

from .critic import is_paraphrase
from .scorer import TURNS, Contest, Scorer

MARGIN = 1.0
_HIDDEN = 128
_AGENTS_SHARE = 0.25
"""Of the loss. The rest is against the other gold replies in the batch."""


class Network(Scorer):
    """Three {Dense, ReLU} blocks of 128 units on frozen sentence vectors.

    The paper's input is the concatenation of context, query and response. A small network learns
    poorly from that alone whether two vectors match, so the first block is also given their
    cosines, and the product of a projection of each.
    """

    centre: Tensor
    batch_size = 64

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        size = encoder.size
        self.register_buffer("centre", torch.zeros(2, size))  # the mean of the training texts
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

    def read(self, texts: Iterable[str]) -> Reading:
        return self.encoder.skim(texts)

    def forward(self, reading: Reading, contests: Sequence[Contest]) -> list[Tensor]:
        histories = _table(reading, [history[-TURNS:] for history, _ in contests], TURNS)
        scores = self._score(histories, _table(reading, [texts for _, texts in contests]))
        return [
            row[len(row) - len(texts) :] for row, (_, texts) in zip(scores, contests, strict=True)
        ]

    def loss(self, examples: Sequence[Example]) -> Tensor:
        reading = self.read(text for each in examples for text in each.texts())
        histories = _table(reading, [each.history[-TURNS:] for each in examples], TURNS)
        golds = _table(reading, [[each.gold] for each in examples])
        scores = self._score(histories, golds)

        def hinge(rows: list[int], rivals: Tensor) -> Tensor:
            # Equation 1, with its signs the right way round.
            meanings = rivals[:, :, 0]
            wrong = ~is_paraphrase(golds[rows, 0, 0], meanings) & meanings.any(dim=-1)
            losses = torch.relu(MARGIN - scores[rows] + self._score(histories[rows], rivals))
            return (losses * wrong).sum() / wrong.sum().clamp(min=self.batch_size)

        loss = (1 - _AGENTS_SHARE) * hinge(list(range(len(examples))), golds.transpose(0, 1))
        if answered := [row for row, each in enumerate(examples) if each.candidates]:
            candidates = _table(reading, [examples[row].candidates for row in answered])
            loss = loss + _AGENTS_SHARE * hinge(answered, candidates)
        return loss

    def last_block(self) -> nn.Module:
        return self.rest[3:]

    def _score(self, history: Tensor, responses: Tensor) -> Tensor:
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

    def _centred(self, vectors: Tensor) -> Tensor:
        present = vectors.any(dim=-1, keepdim=True)
        return nn.functional.normalize(vectors - self.centre, dim=-1) * present


def _table(reading: Reading, lists: Sequence[Sequence[str]], width: int = 0) -> Tensor:
    """The texts' vectors, (lists, width, 2, size), with zeros before a short list."""
    width = max(width, *map(len, lists))
    rows = [[-1] * (width - len(texts)) + reading.rows(texts) for texts in lists]
    return nn.functional.pad(reading.vectors, (0, 0, 0, 0, 0, 1))[torch.tensor(rows)]
