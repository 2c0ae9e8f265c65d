"""A cross-encoder, in which each candidate attends to the history.

The frozen lower half of the encoder reads each text alone. A history and its candidates are then
packed into one row for three tuned layers, with a mask that keeps the candidates apart. So the
history is read once, and no score depends on another candidate.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot
from torch.nn.utils.rnn import pad_sequence

from ensemble.resources.adapters import adapted, through
from ensemble.resources.encoder import Encoder, Reading
from ensemble.training.examples import WRONG, Example

from .critic import is_paraphrase
from .grades import ABSENT, graded_loss
from .negatives import Drill, drills
from .scorer import TURNS, Contest, Scorer, texts_of

_LAYERS = 3
_HIDDEN = 256
_CONTEXT_TOKENS = 32  # of each turn before the query
_ROW_TEXTS = 16  # attention is quadratic, so more candidates get another row
_ROW_TOKENS = 192  # in training, where each row is filled with as many candidates as fit
_COSINE = 8.0


class Reader(Scorer):
    batch_size = 16

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self.layers = adapted(encoder.upper_layers()[:_LAYERS])
        self.roles = nn.Parameter(0.03 * torch.randn(TURNS + 1, encoder.size))
        self.head = nn.Sequential(
            nn.Linear(4 * encoder.size, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 2)
        )

    def read(self, texts: Iterable[str]) -> Reading:
        return self.encoder.read(texts)

    def forward(self, reading: Reading, contests: Sequence[Contest]) -> Sequence[Tensor]:
        rows = [
            Contest(history[-TURNS:], texts[start : start + _ROW_TEXTS])
            for history, texts in contests
            for start in range(0, len(texts), _ROW_TEXTS)
        ]
        pooled = self._pooled(reading, rows)
        places = []  # of each candidate, its query and the turn before that
        for row, (history, texts) in enumerate(rows):
            last = (first := row * pooled.shape[1]) + len(history) - 1
            places += [(last + 1 + n, last, max(last - 1, first)) for n in range(len(texts))]
        reply, query, before = (10 * pooled.flatten(0, 1))[torch.tensor(places)].unbind(1)
        features = torch.cat([reply, query, reply * query, reply * before], dim=1)
        own, trust = self.head(features).float().unbind(1)
        # The frozen cosine knows subjects that no training dialogue had. The head says how far
        # to trust it: an echo has the highest cosine of all.
        scores = own + _COSINE * (1 + trust) * (query_cosines(reading, rows) - 0.25)
        return scores.split([len(texts) for _, texts in contests])  # type: ignore[no-any-return]

    def _pooled(self, reading: Reading, rows: Sequence[Contest]) -> Tensor:
        """A unit vector for each text of each row, history first: (rows, texts, size)."""
        device, tokens, owners = self.roles.device, [], []
        for history, texts in rows:
            states = [reading.states[row] for row in reading.rows([*history, *texts])]
            states[: len(history) - 1] = [s[:_CONTEXT_TOKENS] for s in states[: len(history) - 1]]
            tokens.append(torch.cat(states))
            owners.append(torch.repeat_interleave(torch.tensor([len(each) for each in states])))
        owner = pad_sequence(owners, batch_first=True, padding_value=-1).to(device)
        turns = torch.tensor([[len(history)] for history, _ in rows], device=device)
        role = (turns - owner).clamp(min=0) * (owner >= 0)  # a candidate is 0, and the query 1
        sees = (owner[:, :, None] == owner[:, None]) | (role[:, None] > 0)
        hidden = pad_sequence(tokens, batch_first=True)
        hidden = hidden + (one_hot(role, TURNS + 1).float() @ self.roles).to(hidden.dtype)
        hidden = through(self.layers, hidden, sees)
        return normalize((one_hot(owner + 1)[..., 1:].mT.float() @ hidden.float()).float(), dim=-1)

    def loss(self, examples: Sequence[Example]) -> Tensor:
        random = Random(int(torch.randint(2**62, ())))
        fitted = [self._fitted(drill) for drill in drills(examples, random)]
        contests = [Contest(drill.history, list(drill.grades)) for drill in fitted]
        reading = self.read(texts_of(contests))
        grades = []
        for drill in fitted:
            meanings = reading.vectors[reading.rows(drill.grades), 0]
            alike = is_paraphrase(meanings[:1], meanings[None])[0].tolist()
            row = [
                (ABSENT if is_alike else WRONG) if grade is None else grade
                for grade, is_alike in zip(drill.grades.values(), alike, strict=True)
            ]
            grades.append(torch.tensor(row, device=meanings.device))
        scores = pad_sequence(list(self(reading, contests)), batch_first=True)
        return graded_loss(scores, pad_sequence(grades, batch_first=True, padding_value=ABSENT))

    def last_block(self) -> nn.Module:
        return self.head

    def _fitted(self, drill: Drill) -> Drill:
        """With as many candidates as fit in a row, and less history if that would be under 4."""
        *context, query = self.encoder.lengths(drill.history)
        ends = list(accumulate(self.encoder.lengths(list(drill.grades)), initial=query))[1:]
        for start in range(len(drill.history)):
            room = _ROW_TOKENS - sum(min(length, _CONTEXT_TOKENS) for length in context[start:])
            if (count := sum(end <= room for end in ends)) >= 4:
                break
        return Drill(drill.history[start:], dict(list(drill.grades.items())[:count]))


def query_cosines(reading: Reading, contests: Sequence[Contest]) -> Tensor:
    """Of every contest's texts in a row, each with its query."""
    pairs = [reading.rows([history[-1], text]) for history, texts in contests for text in texts]
    return reading.vectors[torch.tensor(pairs), 0].prod(dim=1).sum(dim=1)
