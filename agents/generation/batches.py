"""Texts as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ensemble.resources.vocabulary import END, PAD, UNKNOWN, Tokens, Vocabulary

Numbers = Sequence[int]

LONGEST_TURN = 32
"""Tokens that are read of a turn: its last, which the reply most often takes up."""


class Pair(NamedTuple):
    history: Sequence[Numbers]
    """Ends with the query."""
    target: Numbers


class Numbering:
    """Numbers for the words of one exchange.

    With copying, a word of the query that the vocabulary lacks is numbered for this exchange
    alone: the vocabulary's size, plus its place in the query.
    """

    def __init__(self, vocabulary: Vocabulary, query: Tokens, copies: bool) -> None:
        self._vocabulary = vocabulary
        self._query = query[-LONGEST_TURN:] if copies else []
        self._places = {word.casefold(): place for place, word in enumerate(self._query)}

    def encode(self, tokens: Tokens) -> list[int]:
        numbers = self._vocabulary.encode(tokens)
        for i, token in enumerate(tokens):
            if numbers[i] == UNKNOWN and token.casefold() in self._places:
                numbers[i] = len(self._vocabulary) + self._places[token.casefold()]
        return numbers

    def decode(self, numbers: Numbers) -> list[str]:
        words, size = self._vocabulary.words, len(self._vocabulary)
        return [words[n] if n < size else self._query[n - size] for n in numbers if n > END]

    def pair(self, turns: Sequence[Tokens], target: Tokens = ()) -> Pair:
        history = [[*self.encode(turn)[-LONGEST_TURN:], END] for turn in turns]
        return Pair(history, [*self.encode(target), END])


@dataclass(frozen=True)
class Batch:
    history: Tensor  # (batch, turns, tokens); a short history is followed by empty turns
    target: Tensor  # (batch, tokens)

    @classmethod
    def of(cls, pairs: Sequence[Pair], device: torch.device) -> Self:
        turns = max(len(pair.history) for pair in pairs)
        rows = [turn for h, _ in pairs for turn in (*h, *[()] * (turns - len(h)))]
        history = _padded(rows).unflatten(0, (-1, turns))
        return cls(history.to(device), _padded([pair.target for pair in pairs]).to(device))


def _padded(rows: Sequence[Numbers]) -> Tensor:
    array = np.full((len(rows), max(map(len, rows))), PAD)
    for i, row in enumerate(rows):
        array[i, : len(row)] = row
    return torch.from_numpy(array)
