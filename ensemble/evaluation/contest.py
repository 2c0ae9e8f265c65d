"""Letting the selector, its baselines and each agent choose among the same candidates."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from ..dialogue import Dialogue
from ..engine.answers import as_scores
from ..engine.bot import Bot
from ..engine.member import Member
from ..errors import EnsembleError
from ..parts import Selector
from ..storage.cases import Case, Judged
from .next_turn import HISTORY
from .results import Row, paired

BASELINES = ("cosine", "cosine-context")
_AT_ONCE = 64

Scores = Mapping[str, float]
"""A case's scores, by text."""


def contest(bot: Bot, cases: Sequence[Case], description: str) -> list[Row]:
    """A candidate with no text is its agent's silence: never picked, and never right."""
    scores = _scores(bot, cases, description)
    credits = {
        name: [_credit(case.candidates, each) for case, each in zip(cases, its, strict=True)]
        for name, its in scores.items()
    }
    selector = credits.pop(bot.selector.name)
    credits["random choice"] = [_credit(case.candidates, {}) for case in cases]
    alone: dict[str, dict[int, float]] = {}
    for number, case in enumerate(cases):
        for name in {each.system for each in case.candidates if each.system}:
            own = [each for each in case.candidates if each.system == name]
            alone.setdefault(name, {})[number] = _credit(own, scores[bot.selector.name][number])
    return [
        paired(bot.selector.name, "selector", dict(enumerate(selector)), selector),
        *(paired(name, "baseline", dict(enumerate(c)), selector) for name, c in credits.items()),
        *(paired(name, "agent", own, selector) for name, own in alone.items()),
    ]


def _credit(candidates: Sequence[Judged], scores: Scores) -> float:
    """The chance that a pick is good, when it is drawn from the candidates that score highest."""
    scored = [(scores.get(each.text, 0), each.good) for each in candidates if each.text]
    if not scored:
        return 0
    top, _ = max(scored)
    return fmean(good for score, good in scored if score == top)


def _scores(bot: Bot, cases: Sequence[Case], description: str) -> dict[str, list[Scores]]:
    selectors = {name: bot.with_selector(name).selector for name in (bot.selector.name, *BASELINES)}
    scores: dict[str, list[Scores]] = {name: [] for name in selectors}
    with bot.resources.task(description) as report:
        for start in range(0, len(cases), _AT_ONCE):
            some = cases[start : start + _AT_ONCE]
            # In one batch now, so that the selectors find the vectors remembered.
            texts = {text for case in some for text in (*case.context[-HISTORY:], *_texts(case))}
            bot.resources.encoder().meanings(sorted(texts, key=lambda text: (len(text), text)))
            for name, selector in selectors.items():
                scores[name] += _score(bot, selector, some)
            report(start + len(some), len(cases))
    return scores


def _score(bot: Bot, selector: Member[Selector], cases: Sequence[Case]) -> list[Scores]:
    asked = [(Dialogue.of(case.context, bot.language), _texts(case)) for case in cases]

    def score(part: Selector) -> list[Scores]:
        answers = iter(part.score_all([(dialogue, texts) for dialogue, texts in asked if texts]))
        return [
            dict(zip(texts, as_scores(next(answers, None), len(texts)), strict=True))
            if texts
            else {}
            for _, texts in asked
        ]

    selector.load().wait()
    call = selector.start(score)
    call.wait()
    if failure := selector.finish(call):
        raise EnsembleError(f"The selector '{selector.name}' failed: {failure.error.rstrip('.')}.")
    return call.result()


def _texts(case: Case) -> list[str]:
    """Each once, so that equal texts tie, and sorted, so that their order tells nothing."""
    return sorted({each.text for each in case.candidates if each.text})
