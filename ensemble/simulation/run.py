"""Holding the conversations, once under each selector."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ..dialogue import Dialogue, Language, Turn
from ..engine.answers import as_scores
from ..engine.bot import Bot
from ..errors import EnsembleError
from ..reply import Reply
from .users import User, bot_users, corpus_users


@dataclass(frozen=True, slots=True)
class Exchange:
    """A message and its reply, each as it joined the history, with its speech acts."""

    message: Turn
    answer: Turn
    reply: Reply
    true_reply: str | None = None
    """What came next in the corpus, where one is replayed."""
    prefers_true: bool | None = None
    """Whether the selector would have said the true reply, had it been a candidate."""


@dataclass(frozen=True, slots=True)
class Run:
    """The conversations under one selector."""

    selector: str
    conversations: list[list[Exchange]]

    @property
    def exchanges(self) -> list[Exchange]:
        return [exchange for conversation in self.conversations for exchange in conversation]


@dataclass(frozen=True, slots=True)
class Simulation:
    language: Language
    seed: int
    agents: tuple[str, ...]
    corpus: Path | None
    """What the user replayed, unless a bot played the user."""
    runs: list[Run]
    """The first is under the bot's own selector."""


def simulate(
    bot: Bot,
    user: Bot | str | Path | None = None,
    *,
    dialogues: int = 4,
    turns: int = 5,
    seed: int | None = None,
    compare: Iterable[str] = ("cosine", "random"),
) -> Simulation:
    """Let the bot talk with `user`: another bot, the path of a corpus to replay, or else itself.

    Each selector in `compare` then holds the conversations anew, with the same users and seeds.
    Rescoring the first run's candidates would be quicker, but a selector whose choices never
    join the history can neither steer a conversation nor be kept from repeating itself.
    """
    if dialogues < 1 or turns < 1:
        raise EnsembleError("A simulation needs at least one dialogue of one turn.")
    seed = secrets.randbelow(1_000_000) if seed is None else seed  # short enough to type again
    random = Random(str(seed))  # as a number, -1 would be the same seed as 1
    rivals = [bot.with_selector(name) for name in dict.fromkeys([bot.selector.name, *compare])]
    corpus = None
    if isinstance(user, str | Path):
        corpus = Path(user).expanduser()
        users = corpus_users(corpus, dialogues, turns, random)
    else:
        partner = user or bot
        if partner.language != bot.language:
            raise EnsembleError(
                f"The bot speaks '{bot.language}', but its user speaks '{partner.language}'."
            )
        users = bot_users(partner, dialogues, turns, random)
        partner.prepare()
    for rival in rivals:
        rival.prepare()

    seeds = [random.getrandbits(64) for _ in users]
    runs = [Run(rival.selector.name, [[] for _ in users]) for rival in rivals]
    done, total = 0, len(rivals) * sum(len(each.script) for each in users)
    with bot.resources.task("Simulating") as report:
        for rival, run in zip(rivals, runs, strict=True):
            for each, its_seed, conversation in zip(users, seeds, run.conversations, strict=True):
                for exchange in _converse(rival, each, its_seed):
                    conversation.append(exchange)
                    report(done := done + 1, total)
    return Simulation(bot.language, seed, tuple(agent.name for agent in bot.agents), corpus, runs)


def _converse(bot: Bot, user: User, seed: int) -> Iterator[Exchange]:
    chat = bot.conversation(seed=seed)
    for _ in user.script:
        line = user.line(chat.turns, seed)
        reply = chat.say(line.text)
        prefers_true = _prefers(line.true_reply, reply, bot, chat.turns[:-1])
        yield Exchange(chat.turns[-2], chat.turns[-1], reply, line.true_reply, prefers_true)


def _prefers(text: str | None, reply: Reply, bot: Bot, history: tuple[Turn, ...]) -> bool | None:
    """Whether `text` would have won the turn. None if there is no contest, or scoring fails."""
    if text is None or not reply.candidates:
        return None
    dialogue = Dialogue(history, bot.language)
    call = bot.selector.start(lambda selector: as_scores(selector.score(dialogue, [text]), 1))
    call.wait(bot.settings.deadline)
    if bot.selector.finish(call):
        return None
    bar = reply.candidates[0].score if reply.agent else bot.selector.load().result().floor
    return text == reply.text or call.result()[0] > bar
