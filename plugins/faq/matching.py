"""Which answer a message asks for, and how sure that is."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensemble.resources.index import Index, Vectors, unit
from ensemble.text import normalise

_SHORTLIST = 64
_MEANING, _FORM, _SPELLING = 0.45, 0.35, 0.2
_RIDGE = 0.3


class Match(NamedTuple):
    answer: int
    question: int
    """The nearest of that answer's."""
    nearness: float
    """The cosine with that question."""
    cosine: float
    """With the mean of its questions."""
    lead: float
    """Over the next best answer."""


class Matcher:
    """A kernel ridge regression, fitted for each message to its nearest questions.

    Unlike a nearest neighbour, it discounts what several answers' questions have in common.
    """

    def __init__(self, questions: Sequence[str], answers: Sequence[int], vectors: Vectors) -> None:
        """`answers` has the number of each question's, and `vectors` is (questions, 2, size)."""
        self._questions = questions
        self._answers = np.array(answers)
        self._vectors = vectors
        self._index = Index(np.ascontiguousarray(vectors[:, 0]), list(range(len(questions))))
        self._counts = Counter(gram for question in questions for gram in _grams(question))

    def match(self, query: str, vector: Vectors) -> Match:
        rows = [row for row, _ in self._index.nearest(vector[0], _SHORTLIST)]
        layers = np.concatenate([vector[None], self._vectors[rows]])
        spellings = self._spellings([query, *(self._questions[row] for row in rows)])
        parts = (_MEANING, layers[:, 0]), (_FORM, layers[:, 1]), (_SPELLING, spellings)
        features = np.hstack([weight**0.5 * each for weight, each in parts])
        kernel = np.einsum("af,bf->ab", features, features).clip(min=0) ** 2
        votes = np.linalg.solve(kernel[1:, 1:] + _RIDGE * np.eye(len(rows)), kernel[0, 1:])
        answers, places = np.unique(self._answers[rows], return_inverse=True)
        totals = np.bincount(places, votes)
        best = int(totals.argmax())
        mean = unit(self._vectors[self._answers == answers[best], 0].sum(axis=0))
        nearest = rows[int((kernel[0, 1:] * (places == best)).argmax())]
        lead = totals[best] - np.delete(totals, best).max(initial=0)
        nearness, cosine = (float(each @ vector[0]) for each in (self._vectors[nearest, 0], mean))
        return Match(int(answers[best]), nearest, nearness, cosine, max(float(lead), 0))

    def _spellings(self, texts: Sequence[str]) -> Vectors:
        """Unit rows, with a column for each run of letters. A rare run counts more."""
        grams = list(map(_grams, texts))
        columns = {gram: n for n, gram in enumerate(set().union(*grams))}
        table = np.zeros((len(texts), len(columns)), np.float32)
        for row, own in zip(table, grams, strict=True):
            row[[columns[gram] for gram in own]] = 1
        total = len(self._questions) + 2
        rarity = [math.log(total / (self._counts[gram] + 1)) for gram in columns]
        return unit(table * np.array(rarity, np.float32))


def _grams(text: str) -> set[str]:
    """Runs of three and four letters, or of one and two kana or kanji."""
    plain = " " + re.sub(r"\W+", " ", normalise(text[:500]).lower()).strip() + " "
    sizes = (3, 4) if 2 * len(plain.encode()) < 3 * len(plain) else (1, 2)
    return {plain[at : at + size] for size in sizes for at in range(len(plain) - size + 1)}
