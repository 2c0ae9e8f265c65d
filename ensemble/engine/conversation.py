"""One conversation with a bot: its history, and nothing that another can see."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from ..dialogue import BOT, MAX_LENGTH, USER, Turn
from ..errors import MessageError
from ..reply import Reply
from ..storage.corpus import Record, as_chat
from ..storage.transcript import read_transcript, write_transcript
from ..text import is_blank, sentences, well_formed

if TYPE_CHECKING:
    from .bot import Bot

_ID_PREFIX = "chat-"


def accept(text: str) -> str:
    """The text as it joins a history, unless it is too long."""
    if len(text) > MAX_LENGTH:
        raise MessageError(
            f"That message is too long: {len(text):,} characters, and the limit is {MAX_LENGTH:,}."
        )
    return well_formed(text).strip()


def accept_message(text: str) -> str:
    if is_blank(text := accept(text)):
        raise MessageError("That message is empty.")
    return text


def accept_thread(comments: object) -> list[list[str]]:
    if isinstance(comments, list | tuple):
        thread = [sentences(each) if isinstance(each, str) else each for each in comments]
        if all(isinstance(c, list | tuple) and all(isinstance(s, str) for s in c) for c in thread):
            return [list(map(well_formed, comment)) for comment in thread]
    raise MessageError("tag takes a list of comments, each a list of sentences or a text.")


class Conversation:
    """For one thread at a time."""

    def __init__(self, bot: "Bot", seed: int | None = None) -> None:
        self.bot = bot
        self._seed = secrets.randbits(64) if seed is None else seed
        self.reset()

    def reset(self) -> None:
        """Start again, as a new conversation."""
        self.turns: tuple[Turn, ...] = ()
        self._id = _ID_PREFIX + secrets.token_hex(8)
        self._annotated = 0

    def say(self, text: str) -> Reply:
        """The bot's reply. Both join the history."""
        message = Turn(USER, accept_message(text))
        self.bot.prepare()
        start = perf_counter()
        turns = list(self.turns[: self._annotated])
        errors = []

        def add(turn: Turn) -> None:
            turn, failures = self.bot.annotated(turns, turn)
            turns.append(turn)
            errors.extend(failures)

        for turn in (*self.turns[self._annotated :], message):
            add(turn)
        reply = self.bot.reply(turns, self._seed)
        add(Turn(BOT, reply.text))
        self.turns, self._annotated = tuple(turns), len(turns)
        return replace(
            reply,
            errors=tuple(dict.fromkeys((*reply.errors, *errors))),
            acts=turns[-2].acts,
            ms=(perf_counter() - start) * 1000,
        )

    def undo(self) -> bool:
        """Take back the user's last message and its reply. False if there is none."""
        messages = [i for i, turn in enumerate(self.turns) if turn.speaker == USER]
        if messages:
            self.turns = self.turns[: messages[-1]]
            self._annotated = min(self._annotated, len(self.turns))
        return bool(messages)

    def save(self, path: str | Path) -> None:
        """Write the conversation to a transcript. Others in that file are kept."""
        record = Record(self._id, self.turns, language=self.bot.language)
        write_transcript(Path(path).expanduser(), record)

    def restore(self, turns: Sequence[Turn], *, annotated: bool = False) -> None:
        """Start again from these turns. Unless they are `annotated`, the next `say` does that."""
        self.reset()
        self.turns = tuple(turns)
        self._annotated = len(turns) if annotated else 0

    def resume(self, path: str | Path) -> None:
        """Go on from the last conversation in a transcript or corpus file."""
        record = read_transcript(Path(path).expanduser())
        turns = as_chat(record)
        for turn in turns:
            if len(turn.text) > MAX_LENGTH:
                raise MessageError(f"{path} holds a turn of over {MAX_LENGTH:,} characters.")
        self.restore(turns)
        if record.id.startswith(_ID_PREFIX):  # a corpus's own dialogue is never saved over
            self._id = record.id
