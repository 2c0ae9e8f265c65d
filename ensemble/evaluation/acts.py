"""How well a tagger's speech acts agree with a file's labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..dialogue import ACTS, Act, Threads
from ..storage.corpus import Record


class Score(NamedTuple):
    sentences: int
    precision: float
    recall: float
    f1: float


class Confusion(Counter[tuple[str, str]]):
    """The number of sentences with each pair of a true act and a given one."""

    @property
    def right(self) -> int:
        return sum(count for (true, given), count in self.items() if true == given)

    @property
    def accuracy(self) -> float:
        return self.right / self.total()

    @property
    def scores(self) -> dict[str, Score]:
        """For each act that the labels have."""
        scores = {}
        for act in ACTS:
            true, given = (sum(n for pair, n in self.items() if pair[i] == act) for i in (0, 1))
            if true:
                hits = self[act, act]
                precision = hits / given if given else 0
                scores[act] = Score(true, precision, hits / true, 2 * hits / (true + given))
        return scores

    @property
    def macro_f1(self) -> float:
        return fmean(score.f1 for score in self.scores.values())


def confusion(
    tag: Callable[[Threads], list[list[list[Act]]]], records: Sequence[Record]
) -> Confusion:
    tagged = tag([record.sentences() for record in records])
    true = (act.act for record in records for turn in record.turns for act in turn.acts)
    given = (act.act for thread in tagged for comment in thread for act in comment)
    return Confusion(zip(true, given, strict=True))
