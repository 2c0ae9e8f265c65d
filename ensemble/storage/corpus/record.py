"""A dialogue, and which of its turns are replies."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ...dialogue import BOT, USER, Turn
from ...text import join

BOT_SPEAKERS = {BOT, "assistant", "system"}


@dataclass(frozen=True, slots=True)
class Record:
    """One dialogue of a corpus."""

    id: str
    turns: tuple[Turn, ...]
    topic: str | None = None
    language: str | None = None
    public_names: bool = False
    """The writer's word that everyone named in it is famous or fictional."""

    def replies(self, turns_before: int) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each reply, after the texts that led to it. If a bot speaks, only its turns count."""
        turns = self.merged()
        has_bot = any(map(is_bot, turns))
        for i, turn in enumerate(turns[1:], 1):
            if is_bot(turn) or not has_bot:
                yield tuple(each.text for each in turns[max(0, i - turns_before) : i]), turn.text

    def exchanges(self) -> Iterator[tuple[str, str]]:
        """Each query with its reply."""
        return ((history[0], reply) for history, reply in self.replies(1))

    def sentences(self) -> list[list[str]]:
        """Of each turn, where a file has cut them into `acts`."""
        return [[act.text for act in turn.acts] for turn in self.turns]

    def merged(self) -> list[Turn]:
        """The turns that say something, with a speaker's consecutive messages made one."""
        spoken = (turn for turn in self.turns if turn.text.strip())
        runs = groupby(spoken, key=lambda turn: turn.speaker)
        return [Turn(speaker, join(turn.text for turn in run)) for speaker, run in runs]


def is_bot(turn: Turn) -> bool:
    return turn.speaker.casefold() in BOT_SPEAKERS


def as_chat(record: Record) -> tuple[Turn, ...]:
    """The turns as the user's and the bot's. Unless a speaker is a bot, the user speaks first."""
    has_bot = any(is_bot(turn) for turn in record.turns)

    def role(turn: Turn) -> str:
        by_bot = is_bot(turn) if has_bot else turn.speaker != record.turns[0].speaker
        return BOT if by_bot else USER

    return tuple(Turn(role(turn), turn.text) for turn in record.turns)
