"""Exact cosine search."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
T = TypeVar("T")


def unit(vectors: Vectors) -> Vectors:
    """Each row at length 1. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths.clip(min=1e-8), np.float32)


@dataclass(frozen=True)
class Index(Generic[T]):
    keys: Vectors
    """(entries, size), at unit length."""
    entries: list[T]

    def nearest(self, vector: Vectors, count: int) -> list[tuple[T, float]]:
        """The entries of the nearest keys with their cosines, the nearest first."""
        # Not `@`: the threads of numpy's BLAS would spin on the cores that torch needs next.
        cosines = np.einsum("es,s->e", self.keys, vector)
        best = np.argpartition(-cosines, count)[:count] if count < len(cosines) else None
        rows = range(len(cosines)) if best is None else best
        ranked = sorted(rows, key=lambda row: -cosines[row])
        return [(self.entries[row], float(cosines[row])) for row in ranked]
