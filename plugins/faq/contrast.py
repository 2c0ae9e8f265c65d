"""Telling apart questions that differ in one word, which a sentence vector hardly notices."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from importlib.resources import files

from ensemble.resources.shared import Resources
from ensemble.text import normalise, words

_OPPOSITES = [
    [re.compile(rf"(?<![a-z])(?:{side.strip()})(?![a-z])") for side in line.split(";")]
    for line in (files(__package__) / "opposites.txt").read_text(encoding="utf-8").splitlines()[1:]
]
_SPELLING = 0.8  # the likeness of a word and its misspelling
_MOST_WORDS = 40  # in a longer message, no one word is a swap


def is_opposite(query: str, questions: Collection[str]) -> bool:
    """Whether the query names an action, and the questions name only its opposite.

    A question that names both, as "Cancel my registration" does, tells nothing.
    """
    texts = [normalise(text).lower() for text in (query, *questions)]
    for sides in _OPPOSITES:
        if asked := {side for side in sides if side.search(texts[0])}:
            named = ({side for side in sides if side.search(text)} for text in texts[1:])
            answered = {side for each in named if len(each) == 1 for side in each}
            if answered and not asked & answered:
                return True
    return False


class Swaps:
    def __init__(self, resources: Resources) -> None:
        vectors = resources.word_vectors()
        self._weights = dict(zip(vectors.vocabulary, vectors.weights.tolist(), strict=True))
        self._language = resources.language
        self._encoder = resources.encoder()

    def degree(self, query: str, question: str, related: Collection[str]) -> float:
        """From 0 to 1: how far the query is the question with a telling word replaced.

        A word that stands in the `related` texts is no stranger.
        """
        asked, stored, known = map(self._words, (query, question, " ".join(related)))
        if len(asked) > _MOST_WORDS or not asked & stored:
            return 0
        frame = len(asked & stored) / len(asked | stored)
        return frame * min(self._stranger(asked - known, stored), self._stranger(stored, asked))

    def _words(self, text: str) -> set[str]:
        return set(words(text, self._language)) - {"?", "!"}

    def _stranger(self, own: set[str], others: set[str]) -> float:
        """How telling a word is, times how far it is from all the others, at most."""
        new = [word for word in own if not get_close_matches(word, others, 1, _SPELLING)]
        if not new:
            return 0
        vectors = self._encoder.meanings([*new, *others])
        nearness = (vectors[: len(new)] @ vectors[len(new) :].T).max(axis=1).clip(min=0)
        weights = [self._weights.get(word, 1) for word in new]
        return float(((1 - nearness) * weights).max())
