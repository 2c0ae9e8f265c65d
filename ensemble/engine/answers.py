"""Checking what parts return. Anything else than the contract allows is that part's failure."""

from ..dialogue import MAX_LENGTH, Act, Threads
from ..errors import EnsembleError
from ..parts import Final
from ..text import is_blank, well_formed

MAX_CANDIDATES = 20
"""Taken from one agent in one turn, so that none can flood the selector."""


def as_texts(answer: object) -> list[str]:
    texts = [] if answer is None else [answer] if isinstance(answer, str) else answer
    if not isinstance(texts, list | tuple):
        raise EnsembleError(f"returned {type(answer).__name__}, not a string, a list or None")
    texts = [text for text in texts[:MAX_CANDIDATES] if text is not None]
    for text in texts:
        if not isinstance(text, str):
            raise EnsembleError(f"returned a list that holds {type(text).__name__}, not strings")
        if len(text) > MAX_LENGTH:
            raise EnsembleError(f"returned {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    texts = [text for text in texts if not is_blank(text)]
    if final := [Final(well_formed(text).strip()) for text in texts if isinstance(text, Final)]:
        return list(final)
    return [well_formed(text).strip() for text in texts]


def as_scores(answer: object, count: int) -> list[float]:
    try:
        scores = [float(score) for score in answer]  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        scores = []
    if len(scores) != count or not all(0 <= score <= 1 for score in scores):
        raise EnsembleError("did not return one score from 0 to 1 for each candidate")
    return scores


def as_acts(answer: object) -> tuple[Act, ...]:
    if not isinstance(answer, list | tuple) or not all(isinstance(act, Act) for act in answer):
        raise EnsembleError("did not return a list of ensemble.Act")
    return tuple(Act(str(act.text), str(act.act), float(act.probability)) for act in answer)


def as_tagged(answer: list[list[list[Act]]], threads: Threads) -> list[list[list[Act]]]:
    tagged = [[list(as_acts(comment)) for comment in thread] for thread in answer]
    if [list(map(len, each)) for each in tagged] != [list(map(len, each)) for each in threads]:
        raise EnsembleError("did not return one act for each sentence")
    return tagged
