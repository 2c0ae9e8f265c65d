"""Which sentences of a thread are joined by an edge.

A graph is named by its edges within a comment, and then by those across comments, as in "LC-FC1":
NO for none, LC for a linear chain, FC for every pair, and with a 1, from the first comment only.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple

import torch
from pydantic import StringConstraints
from torch import Tensor

Structure = Annotated[str, StringConstraints(pattern=r"^(NO|LC|FC)-(NO|LC1?|FC1?)$")]
WINDOW = 35
"""Sentences, as in a forum thread. A fully connected meeting would have half a million edges."""


class Graph(NamedTuple):
    pairs: Tensor
    """(2, edges): the earlier sentence and the later."""
    across: Tensor
    """Whether each edge joins two comments."""


def graph(threads: Sequence[Sequence[int]], structure: Structure) -> Graph:
    """Of threads in a row, each given as the number of each sentence's comment."""
    within, across = structure.split("-")
    pairs, crossing = [], []
    for thread, offset in zip(threads, accumulate(map(len, threads), initial=0), strict=False):
        comment = torch.tensor(thread)
        early, late = both = torch.triu_indices(len(thread), len(thread), 1)
        apart, adjacent = comment[early] != comment[late], late - early == 1
        from_first = comment[early] == comment[0]
        end_to_start = (comment[early] != comment[early + 1]) & (comment[late] != comment[late - 1])
        joined = {
            "NO": torch.zeros_like(apart),
            "LC": adjacent,
            "FC": torch.ones_like(apart),
            "LC1": from_first & end_to_start,
            "FC1": from_first,
        }
        kept = torch.where(apart, joined[across], joined[within])
        pairs.append(both[:, kept] + offset)
        crossing.append(apart[kept])
    return Graph(torch.cat(pairs, dim=1), torch.cat(crossing))


def windows(count: int, size: int = WINDOW) -> list[slice]:
    """Even cuts of so many sentences."""
    pieces = -(-count // size)
    ends = [count * piece // pieces for piece in range(1, pieces + 1)]
    return [slice(start, end) for start, end in pairwise([0, *ends])]
