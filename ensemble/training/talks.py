"""The paper's conversation-level data: each agent answers a dialogue after its own replies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from ..engine.answers import as_texts
from ..engine.bot import Bot
from ..parts import Agent
from ..storage.corpus import Record
from ..storage.corpus.record import as_chat
from .data import Data, Share
from .examples import AT_ONCE, as_dialogue, made_once, rivals, without

EXCHANGES = 6  # as in the paper's dialogues
_MOST = 64, 16  # of a corpus, to train on and to validate


class Step(NamedTuple):
    query: str
    gold: str
    replies: Sequence[str | None]
    """Each agent's first, or None where it had nothing to say."""


class Talk(NamedTuple):
    steps: Sequence[Step]
    group: str


class Talks(NamedTuple):
    train: list[Talk]
    validation: list[Talk]


def selector_talks(bot: Bot, data: Data, scratch: Path, deadline: float) -> Talks:
    """Making them may take a sixth of the time that is left."""
    talks = Talks([], [])
    end = monotonic() + (deadline - monotonic()) / 6
    for share, made in made_once(_talks, bot, data, scratch / "talks", end):
        for part, found in zip(talks, made, strict=True):
            part += [Talk([Step(*step) for step in steps], share.corpus.style) for steps in found]
    return talks


def _talks(bot: Bot, share: Share, end: float) -> list[list[list[Step]]]:
    if not share.reserved:
        return [[], []]
    train, validation = (
        [record for record in records if len(_exchanges(record)) > 1][:most]
        for records, most in zip((share.reserved, share.validation), _MOST, strict=True)
    )
    agents = [without(agent, share.corpus.path, [*train, *validation]) for agent in rivals(bot)]
    return [list(_answered(bot, agents, records, end)) for records in (train, validation)]


def _answered(
    bot: Bot, agents: Sequence[Agent], records: Sequence[Record], end: float
) -> Iterator[list[Step]]:
    with bot.resources.task("Conversations with each agent") as report:
        for start in range(0, len(records), AT_ONCE):
            if monotonic() > end:
                return
            some = [_exchanges(record) for record in records[start : start + AT_ONCE]]
            replies = [_replies(bot, agent, some) for agent in agents]
            for n, exchanges in enumerate(some):
                yield [
                    Step(*exchange, [own[n][turn] for own in replies])
                    for turn, exchange in enumerate(exchanges)
                ]
            report(start + len(some), len(records))


def _replies(
    bot: Bot, agent: Agent, dialogues: Sequence[Sequence[tuple[str, str]]]
) -> list[list[str | None]]:
    """Where the agent is silent, the gold reply keeps the dialogue going."""
    replies: list[list[str | None]] = [[] for _ in dialogues]
    histories: list[list[str]] = [[] for _ in dialogues]
    for turn in range(max(map(len, dialogues))):
        going = [n for n, exchanges in enumerate(dialogues) if turn < len(exchanges)]
        asked = [as_dialogue([*histories[n], dialogues[n][turn][0]], bot) for n in going]
        for n, answer in zip(going, agent.respond_all(asked), strict=True):
            query, gold = dialogues[n][turn]
            replies[n].append(reply := next(iter(as_texts(answer)), None))
            histories[n] += [query, reply or gold]
    return replies


def _exchanges(record: Record) -> list[tuple[str, str]]:
    return list(replace(record, turns=as_chat(record)).exchanges())[:EXCHANGES]
