"""From files to their tables."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Literal, get_args

from ..engine.bot import Bot
from ..errors import EnsembleError
from ..storage.cases import Case, Judged, holds_cases, read_cases
from ..storage.corpus import corpus_files, read_corpus
from ..training.splits import split
from .agents import answered
from .contest import contest
from .judged import tidy, usable
from .next_turn import first_replies, next_turn_cases
from .results import Row, Table, Test, in_order, mean

log = logging.getLogger(__name__)

DIALOGUE_CASES = 500
_POOL = 3_000  # replies to draw from, so that a few cases are not all from one dialogue


@dataclass(frozen=True, slots=True)
class Options:
    cases: int | None = None
    """The most from each file. By default, every judged case and `DIALOGUE_CASES` replies."""
    part: Literal["all", "test"] = "all"
    agents: bool = True
    seed: int = 0


@dataclass(frozen=True, slots=True)
class _Trial:
    test: Test
    path: Path
    cases: list[Case]
    left_out: dict[str, int] = field(default_factory=dict)


def evaluate(bot: Bot, paths: Iterable[Path], options: Options) -> list[Table]:
    """A table for each file and test, and the mean of each test that several files took."""
    # All is read first, so that a mistake in the last file does not waste a long run.
    trials = [trial for path in _sources(paths) for trial in _trials(bot, path, options)]
    tables = []
    for test in get_args(Test):
        its = [_table(bot, trial, options.seed) for trial in trials if trial.test == test]
        tables += [*its, mean(its)] if len(its) > 1 else its
    return tables


def _sources(paths: Iterable[Path]) -> list[Path]:
    """A folder of dialogues is one corpus. In a folder of judged cases, each file counts."""
    sources: dict[Path, Path] = {}
    for path in map(Path.expanduser, paths):
        if not path.exists():
            raise EnsembleError(f"There is no file or folder at {path}.")
        files = corpus_files(path)
        judged = list(filter(holds_cases, files))
        if judged and (others := len(files) - len(judged)):
            log.warning("%s: took its judged cases, and left out other files (%d).", path, others)
        for source in judged or [path]:
            sources.setdefault(source.resolve(), source)
    return list(sources.values())


def _trials(bot: Bot, path: Path, options: Options) -> Iterator[_Trial]:
    if holds_cases(path):
        cases, left_out = usable(read_cases(path))
        if not cases:
            raise EnsembleError(f"{path} has no case with both a context and a good candidate.")
        drawn = _sample(cases, options.cases or len(cases), options.seed)
        if len(drawn) < len(cases):
            left_out["cases beyond --cases"] = len(cases) - len(drawn)
        yield _Trial("judged", path, drawn, left_out)
    else:
        yield from _dialogue_trials(path, options, options.agents and bool(bot.agents))


def _dialogue_trials(path: Path, options: Options, agents: bool) -> Iterator[_Trial]:
    records = list(read_corpus(path))
    if options.part == "test":
        records = split(records).test
    else:
        Random(str(options.seed)).shuffle(records)
    most = options.cases or DIALOGUE_CASES
    pool = max(most, _POOL)
    replies = [
        Case(str(number), tuple(map(tidy, history)), (), tidy(gold))
        for number, (_, history, gold) in enumerate(first_replies(records, pool))
    ]
    tens = [_ten(n, *case) for n, case in enumerate(next_turn_cases(records, pool))]
    where = f"The test part of {path}" if options.part == "test" else str(path)
    if not replies:
        raise EnsembleError(f"{where} has no reply to measure on.")
    if tens:
        short = len(replies) - len(tens)
        left_out = {"replies without nine others to stand among": short} if short else {}
        yield _Trial("next-turn", path, _sample(tens, most, options.seed), left_out)
    elif agents:
        log.warning("%s has too few dialogues to hide a true turn among ten.", where)
    else:
        raise EnsembleError(f"{where} has too few dialogues to hide a true turn among ten.")
    if agents:
        yield _Trial("agents", path, _sample(replies, most, options.seed))


def _ten(number: int, history: Sequence[str], texts: Sequence[str]) -> Case:
    candidates = tuple(Judged(tidy(text), good=i == 0) for i, text in enumerate(texts))
    return Case(str(number), tuple(map(tidy, history)), candidates)


def _sample(cases: list[Case], most: int, seed: int) -> list[Case]:
    return cases if len(cases) <= most else Random(str(seed)).sample(cases, most)


def _table(bot: Bot, trial: _Trial, seed: int) -> Table:
    name, files = trial.path.name, (str(trial.path),)
    if trial.test != "agents":
        rows = contest(bot, trial.cases, f"Scoring {name}")
        return Table(trial.test, files, in_order(rows), trial.left_out)
    cases, warnings = answered(bot, trial.cases, seed, f"Answering {name}")
    rows = contest(bot, cases, f"Scoring the answers to {name}")
    reach = fmean(any(each.good for each in case.candidates) for case in cases)
    ceiling = Row("a perfect choice", "ceiling", len(cases), reach, 0, reach - rows[0].accuracy)
    return Table(trial.test, files, in_order([*rows, ceiling]), warnings=warnings)
