"""A scorer that learns from hundreds of wrong replies at once.

A history and a reply each become one vector, and the score is their product. So every reply in a
batch is a rival for every history at almost no cost, which the other scorers cannot afford.
"""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn

from ensemble.resources.encoder import Encoder
from ensemble.training.examples import BEST, WRONG, Example

from .critic import is_paraphrase
from .grades import ABSENT, graded_loss
from .negatives import refusal, shortened
from .pooled import SCALE, Pooled, table
from .scorer import TURNS

_HIDDEN = 384
_MATCHED = 128
_COSINE = 4.0  # the weight that each cosine starts with
_ECHO = 0.6  # a reply whose form is nearer than this to a turn's starts to lose for it
_MADE_UP = 16  # refusals in a batch, and as many echoes
_OWN_WEIGHT = 0.5
"""Of the loss among an example's own candidates, which the rest of the batch would drown."""


class Matcher(Pooled):
    batch_size = 256

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self.text = nn.Sequential(nn.Linear(2 * encoder.size, _HIDDEN), nn.GELU(), nn.Dropout(0.2))
        self.history = _block(TURNS * _HIDDEN, _MATCHED + 2 * TURNS)
        self.response = _block(_HIDDEN, _MATCHED)
        self.relevance = nn.Parameter(torch.ones(2, encoder.size))
        self.echo = nn.Parameter(torch.ones(TURNS))

    def compare(self, history: Tensor, responses: Tensor) -> Tensor:
        turns, replies = (self.text(SCALE * each.flatten(2)) for each in (history, responses))
        wanted, trust = self.history(turns.flatten(1)).split([_MATCHED, 2 * TURNS], dim=1)
        # The frozen cosines know subjects that no training dialogue had.
        subject = (_COSINE * (1 + trust.view(-1, TURNS, 2, 1)) * history).sum(dim=1)
        query = torch.cat([wanted, (self.relevance * subject).flatten(1)], dim=1)
        keys = torch.cat([self.response(replies), responses.flatten(2)], dim=2)
        forms = torch.einsum("bts,brs->brt", history[:, :, 1], responses[:, :, 1]).float()
        echoes = self.echo * (SCALE * torch.relu(forms - _ECHO)) ** 2
        return torch.einsum("bs,brs->br", query, keys) - echoes.sum(dim=2)

    def loss(self, examples: Sequence[Example]) -> Tensor:
        random = Random(int(torch.randint(2**62, ())))
        shared = [each.gold for each in examples]
        for each in examples[:_MADE_UP]:
            shared += [each.history[-1], refusal(each, random)]
        own = [
            each.grades or dict.fromkeys(each.candidates, WRONG) | {each.gold: BEST}
            for each in examples
        ]
        texts = list(dict.fromkeys([*shared, *(text for each in own for text in each)]))
        histories = [shortened(each.history, random) for each in examples]
        reading = self.read([*texts, *(text for each in histories for text in each)])
        replies = table(reading, [texts])
        scores = self.score(table(reading, histories, TURNS), replies)

        given = torch.full_like(scores, ABSENT, dtype=torch.long)
        places = [(n, reading.numbers[t], each[t]) for n, each in enumerate(own) for t in each]
        rows, columns, values = torch.tensor(places, device=scores.device).T
        given[rows, columns] = values
        grades = given.clone()
        grades[:, : len(set(shared))].clamp_(min=WRONG)
        meanings = replies[:, :, 0]
        alike = is_paraphrase(meanings[0, reading.rows(e.gold for e in examples)], meanings)
        judged = torch.tensor([[bool(each.grades)] for each in examples], device=scores.device)
        spared = alike & (grades == WRONG) & ~(judged & (given == WRONG))
        among_all, among_own = (each.masked_fill(spared, ABSENT) for each in (grades, given))
        return graded_loss(scores, among_all) + _OWN_WEIGHT * graded_loss(scores, among_own)

    def last_block(self) -> nn.Module:
        return self.response


def _block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, outputs))
