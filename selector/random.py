"""Choosing blindly: the floor that any selector should clear."""

from collections.abc import Sequence
from random import Random

import ensemble


class RandomChoice(ensemble.Selector):
    """A uniform draw for each text, seeded by the text and the history, so that runs repeat."""

    def score(self, dialogue: ensemble.Dialogue, texts: Sequence[str]) -> list[float]:
        history = [turn.text for turn in dialogue.turns]
        return [Random(ascii([*history, text])).random() for text in texts]
