"""The test on cases whose candidates someone has judged."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..dialogue import MAX_LENGTH
from ..storage.cases import Case, Judged
from ..text import is_blank


def usable(cases: Iterable[Case]) -> tuple[list[Case], dict[str, int]]:
    """The cases in which a pick can be right, and the count of what is left out."""
    kept: list[Case] = []
    left_out: Counter[str] = Counter()
    for case in cases:
        context = tuple(filter(None, map(tidy, case.context)))
        candidates = tuple(map(_candidate, case.candidates))
        if not context:
            left_out["cases with no context"] += 1
        elif not any(each.good for each in candidates):
            left_out["cases with no good candidate"] += 1
        else:
            left_out["empty candidates"] += sum(not each.text for each in candidates)
            kept.append(replace(case, context=context, candidates=candidates))
    return kept, dict(+left_out)


def tidy(text: str) -> str:
    """The text as a chat would hold it."""
    return "" if is_blank(text) else text.strip()[:MAX_LENGTH]


def _candidate(judged: Judged) -> Judged:
    text = tidy(judged.text)
    return replace(judged, text=text, good=judged.good and bool(text))
