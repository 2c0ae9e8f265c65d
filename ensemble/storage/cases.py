"""Judged cases: several replies to one context, each marked good or not. See docs/evaluation.md."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import EnsembleError
from ..text import well_formed
from .corpus.omissions import Omissions
from .corpus.source import MAX_MEGABYTES, glance, read_source

_KEYS = re.compile(rb'"(context|candidates|good)"\s*:')


@dataclass(frozen=True, slots=True)
class Judged:
    text: str
    good: bool
    system: str | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    context: tuple[str, ...]
    """The turns so far, ending with the query."""
    candidates: tuple[Judged, ...]
    gold: str | None = None


def read_cases(path: Path) -> list[Case]:
    """Every case as it is written, even one with blank texts or with no good candidate."""
    omissions, cases = Omissions(), []
    source = read_source(path, MAX_MEGABYTES, omissions)
    for number, line in enumerate(source.text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            cases.append(_case(json.loads(line), f"{path.name}:{number}"))
        except json.JSONDecodeError as error:
            raise source.fault(number, f"expected one JSON object a line ({error.msg})") from None
        except (RecursionError, ValueError, OverflowError):
            raise source.fault(number, "the JSON is too deep or has a huge number") from None
        except EnsembleError as error:
            raise source.fault(number, str(error)) from None
    if not cases:
        raise EnsembleError(f"{path} holds no cases.")
    omissions.warn(path)
    return cases


def holds_cases(path: Path) -> bool:
    """Whether a file is meant as judged cases, well formed or not, rather than as dialogues."""
    return len(set(_KEYS.findall(glance(path)))) > 1


def _case(values: Any, default_id: str) -> Case:
    if not isinstance(values, dict):
        raise EnsembleError("expected one JSON object a line")
    context, candidates = values.get("context"), values.get("candidates")
    if isinstance(context, str):
        context = [context]
    if not isinstance(context, list) or not all(isinstance(text, str) for text in context):
        raise EnsembleError('a case needs a "context", which is a list of texts in quotes')
    if not isinstance(candidates, list):
        raise EnsembleError('a case needs a list of "candidates"')
    if not isinstance(gold := values.get("gold"), str | None):
        raise EnsembleError('"gold" must be text in quotes, or null')
    return Case(
        default_id if values.get("id") is None else well_formed(str(values["id"])),
        tuple(map(well_formed, context)),
        tuple(_judged(each, f"candidate {n}") for n, each in enumerate(candidates, 1)),
        gold and well_formed(gold),
    )


def _judged(values: Any, which: str) -> Judged:
    if not isinstance(values, dict) or not isinstance(values.get("text", 0), str | None):
        raise EnsembleError(f'{which} needs a "text" in quotes')
    if values.get("good") not in (True, False):  # 1 and 0 are equal to these
        raise EnsembleError(f'{which} needs "good": true or false, without quotes')
    if not isinstance(system := values.get("system"), str | int | None):
        raise EnsembleError(f'the "system" of {which} must be a name in quotes, or null')
    if not isinstance(score := values.get("score"), int | float | None):
        raise EnsembleError(f'the "score" of {which} must be a number without quotes, or null')
    return Judged(
        well_formed(values["text"] or ""),
        bool(values["good"]),
        None if system is None else well_formed(str(system)).strip() or None,
        None if score is None or math.isnan(score) else float(score),
    )
