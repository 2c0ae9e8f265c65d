"""Stock reactions, found by a message's mood or intent rather than by its subject.

The nearest query to "My oven died" is likely to be about ovens, and its reply is then wrong. A
ridge regression from examples finds instead the few directions that tell bad news from good.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import ensemble
from ensemble.resources.index import Vectors
from ensemble.resources.shared import Resources
from ensemble.storage.cache import cached
from ensemble.storage.files import read_toml
from ensemble.storage.settings import Line, check
from ensemble.storage.weights import Arrays
from ensemble.text import Said, asks

_RIDGE = 2.0


class Reaction(ensemble.Settings):
    say: list[Line]
    """Wordings of one reaction. With none, messages like these get no reaction."""
    to: list[Line]


class _File(ensemble.Settings):
    reactions: dict[str, Reaction]


class Reactions:
    def __init__(self, files: Sequence[Path], resources: Resources) -> None:
        tables = (
            check(_File, read_toml(file, ensemble.BotError), str(file)).reactions for file in files
        )
        self._reactions = [each for table in tables for each in table.values() if each.to]
        self._resources = resources
        self._encoder = resources.encoder()
        inputs: list[Path | str] = [*files, Path(__file__)]
        arrays, _ = cached("reactions", f"{files} {resources.encoder_name}", inputs, self._fit)
        self._weights = arrays["weights"]

    def to(self, dialogue: ensemble.Dialogue, count: int) -> list[str]:
        """A new wording of each of the likeliest reactions."""
        query, said = [dialogue.query], Said(dialogue)
        features = _features(query, self._encoder.encode(query))[0]
        likeliest = np.argsort(-np.einsum("f,fr->r", features, self._weights))[:count]
        wordings = [self._reactions[each].say for each in likeliest]
        if not all(wordings[:1]):
            return []
        fresh = ([text for text in each if not said.is_stale(text)] for each in wordings)
        return [dialogue.random.choice(each) for each in fresh if each]

    def _fit(self) -> tuple[Arrays, None]:
        texts = [text for each in self._reactions for text in each.to]
        with self._resources.task("Indexing the reactions") as report:
            x = _features(texts, self._encoder.encode_corpus(texts, report))
        y = np.eye(len(self._reactions)).repeat([len(each.to) for each in self._reactions], axis=0)
        weights = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y)
        return {"weights": weights.astype(np.float32)}, None


def _features(texts: Sequence[str], vectors: Vectors) -> Vectors:
    forms = np.array([(asks(text), 1) for text in texts], np.float32).reshape(-1, 2)
    return np.hstack([vectors[:, 0], vectors[:, 1], forms])
