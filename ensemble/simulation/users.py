"""The simulated user: a script, and perhaps a bot that improvises on it."""

import logging
from dataclasses import dataclass, replace
from itertools import chain, cycle, dropwhile, islice, zip_longest
from pathlib import Path
from random import Random

from ..dialogue import BOT, MAX_LENGTH, USER, Turn
from ..engine.bot import Bot
from ..errors import EnsembleError
from ..storage.corpus import Record, as_chat, is_bot, read_corpus
from ..storage.files import read_text
from ..text import fingerprint, is_blank

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    true_reply: str | None = None
    """What came next in the corpus."""


@dataclass(frozen=True, slots=True)
class User:
    """The user of one conversation, who is the same under every selector."""

    script: tuple[Line, ...]
    """A line for each turn."""
    bot: Bot | None = None

    def line(self, turns: tuple[Turn, ...], seed: int) -> Line:
        """What the user says after these turns."""
        scripted = self.script[len(turns) // 2]
        if self.bot is None or not turns:
            return scripted
        chat = self.bot.conversation(seed=seed)
        chat.turns = tuple(  # the same history, seen from the other side
            replace(turn, speaker=USER if turn.speaker == BOT else BOT) for turn in turns[:-1]
        )
        # With nothing new to say it changes the subject, or two bots would trade fallback lines.
        said = {fingerprint(turn.text) for turn in turns}
        texts = (candidate.text for candidate in chat.say(turns[-1].text).candidates)
        return next((Line(text) for text in texts if fingerprint(text) not in said), scripted)


def bot_users(bot: Bot, count: int, turns: int, random: Random) -> list[User]:
    """Each opens with an everyday line, and none with the same until all have been used."""
    file = Path(__file__).with_name(f"openings-{bot.language}.txt")
    lines = list(map(Line, read_text(file).splitlines()))
    users = []
    for opening in islice(cycle(random.sample(lines, len(lines))), count):
        random.shuffle(lines)
        script = chain([opening], cycle(line for line in lines if line != opening))
        users.append(User(tuple(islice(script, turns)), bot))
    return users


def corpus_users(corpus: Path, count: int, turns: int, random: Random) -> list[User]:
    """Each says the user's side of a dialogue drawn from the corpus, whatever the bot replies."""
    scripts = [script[:turns] for script in map(_script, read_corpus(corpus)) if script]
    if not scripts:
        raise EnsembleError(f"{corpus} holds no dialogue to replay.")
    if len(scripts) < count:
        log.warning("%s has only %d of the %d dialogues wanted.", corpus, len(scripts), count)
    random.shuffle(scripts)
    return [User(script) for script in scripts[:count]]


def _script(record: Record) -> tuple[Line, ...]:
    chat = replace(record, turns=tuple(turn for turn in as_chat(record) if not is_blank(turn.text)))
    texts = [turn.text[:MAX_LENGTH] for turn in dropwhile(is_bot, chat.merged())]
    return tuple(Line(*pair) for pair in zip_longest(texts[::2], texts[1::2]))
