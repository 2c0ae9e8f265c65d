"""The paper's two baselines (section 6.1), which need no training."""

from collections.abc import Sequence

import numpy as np

import ensemble


class Cosine(ensemble.Selector):
    """Cosine-Similarity(Query, Response), moved from -1..1 to 0..1."""

    turns = 1

    def __init__(self) -> None:
        self.encoder = self.context.resources.encoder()

    def score(self, dialogue: ensemble.Dialogue, texts: Sequence[str]) -> list[float]:
        history = [turn.text for turn in dialogue.turns[-self.turns :]]
        vectors = self.encoder.meanings([*history, *texts])
        mean = vectors[: len(history)].mean(axis=0)
        cosines = vectors[len(history) :] @ mean / max(float(np.linalg.norm(mean)), 1e-8)
        return [float(score) for score in ((1 + cosines) / 2).clip(0, 1)]


class ContextCosine(Cosine):
    """Cosine-Similarity(Context, Query, Response): the query averaged with two turns before it."""

    turns = 3
