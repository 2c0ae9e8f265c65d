"""The test in which a bot's own agents answer, and the critic judges them by the true reply."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ..dialogue import Dialogue
from ..engine.answers import as_texts
from ..engine.bot import Bot
from ..engine.member import Member
from ..parts import Agent
from ..reply import Failure
from ..storage.cases import Case, Judged
from ..text import fingerprint
from .critic import are_paraphrases

_AT_ONCE = 16
_STOCK_PHRASE = 12  # characters; a reply as short as "You're welcome" is matched by chance
_RECITED_SHARE = 0.1
_RECITED_CASES = 3


def answered(
    bot: Bot, cases: Sequence[Case], seed: int, description: str
) -> tuple[list[Case], list[str]]:
    """The cases with the agents' replies as their candidates, and what to warn of."""
    bot.prepare()
    done: list[Case] = []
    failures: list[Failure] = []
    with bot.resources.task(description) as report:
        for start in range(0, len(cases), _AT_ONCE):
            some = cases[start : start + _AT_ONCE]
            answers = [_ask(bot, agent, some, seed, failures) for agent in bot.agents]
            for case, *replies in zip(some, *answers, strict=True):
                done.append(_judged(bot, case, replies))
            report(len(done), len(cases))
    return done, [*_recitals(done), *_failed(failures, len(cases))]


def _ask(
    bot: Bot, agent: Member[Agent], cases: Sequence[Case], seed: int, failures: list[Failure]
) -> list[list[str]]:
    """The agent's replies to each case. A failure is silence, as it is in a chat."""
    dialogues = [
        replace(Dialogue.of(c.context, bot.language), random=Random(f"{seed}/{c.id}/{agent.name}"))
        for c in cases
    ]

    def respond(part: Agent) -> list[list[str]]:
        answers = zip(dialogues, part.respond_all(dialogues), strict=True)
        return [as_texts(answer) for _, answer in answers]

    call = agent.start(respond)
    call.wait(bot.settings.deadline * len(cases))
    if not (failure := agent.finish(call)):
        return call.result()
    if len(cases) > 1 and call.done:  # so that one bad history does not cost the others
        return [texts for case in cases for texts in _ask(bot, agent, [case], seed, failures)]
    failures += [failure] * len(cases)
    return [[] for _ in cases]


def _judged(bot: Bot, case: Case, replies: Sequence[Sequence[str]]) -> Case:
    named = list(zip((agent.name for agent in bot.agents), replies, strict=True))
    texts = [text for _, its in named for text in its]
    pairs = [(text, case.gold or "") for text in texts]
    good = dict(zip(texts, are_paraphrases(bot.resources.encoder(), pairs), strict=True))
    candidates = (Judged(t, good.get(t, False), name) for name, its in named for t in its or [""])
    return replace(case, candidates=tuple(candidates))


def _recitals(cases: Sequence[Case]) -> list[str]:
    telling = [(c, gold) for c in cases if len(gold := fingerprint(c.gold or "")) > _STOCK_PHRASE]
    counts = Counter(
        name
        for case, gold in telling
        for name in dict.fromkeys(e.system for e in case.candidates if fingerprint(e.text) == gold)
    )
    return [
        f"{name} gave the true reply word for word in {count:,} of {len(cases):,} cases, so it has"
        " evidently indexed or learned these dialogues: measure on ones that it has not seen."
        for name, count in counts.most_common()
        if count >= max(_RECITED_CASES, _RECITED_SHARE * len(telling))
    ]


def _failed(failures: Sequence[Failure], cases: int) -> list[str]:
    first = {failure.agent: failure.error for failure in reversed(failures)}
    return [
        f"{name} failed on {count:,} of {cases:,} cases, which count as wrong: {first[name]}"
        for name, count in Counter(failure.agent for failure in failures).most_common()
    ]
