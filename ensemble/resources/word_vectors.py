"""word2vec vectors, and sentence vectors made of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..dialogue import Language
from ..storage.weights import load_weights, save_weights
from ..text import words
from .index import Vectors, unit

_SMOOTHING = 1e-3
_FEWEST_USES = 3
_MOST_NEW = 8_000


@dataclass(frozen=True)
class WordVectors:
    language: Language
    vocabulary: list[str]
    vectors: Vectors
    weights: NDArray[np.float32]
    """How much each word counts in a sentence: frequent words count less."""

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.vocabulary)}

    def embed(
        self, texts: Sequence[str], report: Callable[[int, int], None] | None = None
    ) -> Vectors:
        """(texts, size): weighted means at unit length, or zeros where no word is known."""
        sums = np.empty((len(texts), self.vectors.shape[1]), np.float32)
        for i, text in enumerate(texts):
            rows = [self._rows[word] for word in words(text, self.language) if word in self._rows]
            sums[i] = self.weights[rows] @ self.vectors[rows]
            if report and i % 1000 == 0:
                report(i, len(texts))
        return unit(sums)

    @classmethod
    def train(cls, texts: Sequence[str], language: Language, seed: int) -> Self:
        from gensim.models import Word2Vec

        model = Word2Vec(
            [words(text, language) for text in texts],
            vector_size=96,
            sg=1,
            epochs=8,
            min_count=5,
            max_final_vocab=16_000,
            seed=seed,
            workers=1,  # more would make the result depend on thread timing
        )
        vocabulary = list(model.wv.index_to_key)
        counts = np.array([model.wv.get_vecattr(word, "count") for word in vocabulary])
        # Smooth inverse frequency, on vectors that are centred so that unrelated words score 0.
        weights = (_SMOOTHING / (_SMOOTHING + counts / counts.sum())).astype(np.float32)
        return cls(language, vocabulary, model.wv.vectors - model.wv.vectors.mean(axis=0), weights)

    def extended(self, texts: Sequence[str]) -> Self:
        """With the texts' new words, each in the direction of the sentences that it stands in.

        The known words stay as they are, so that a little data cannot spoil them.
        """
        new = [[w for w in words(text, self.language) if w not in self._rows] for text in texts]
        counts = Counter(word for each in new for word in each)
        added = [word for word, count in counts.most_common(_MOST_NEW) if count >= _FEWEST_USES]
        rows = {word: row for row, word in enumerate(added)}
        sums = np.zeros((len(added), self.vectors.shape[1]), np.float32)
        for text, each in zip(texts, new, strict=True):
            if found := [rows[word] for word in each if word in rows]:
                sums[found] += self.embed([text])
        vectors = unit(sums) * np.linalg.norm(self.vectors, axis=1).mean()
        return type(self)(
            self.language,
            [*self.vocabulary, *added],
            np.vstack([self.vectors, vectors]),
            np.append(self.weights, np.ones(len(added), np.float32)),
        )

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def save(self, path: Path) -> None:
        about = {"language": self.language, "vocabulary": self.vocabulary}
        save_weights(path, {"vectors": self.vectors, "weights": self.weights}, about, int8=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, about = load_weights(path)
        return cls(about["language"], about["vocabulary"], arrays["vectors"], arrays["weights"])
