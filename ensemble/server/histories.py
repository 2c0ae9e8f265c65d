"""Answering a request that brings its own history."""

import hashlib
import logging
from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

from ..dialogue import Turn
from ..engine.bot import Bot
from ..reply import Reply

log = logging.getLogger(__name__)

_REMEMBERED = 256
_KEPT = 40
"""The fewest turns of a long history. It is cut so many at a time, so that it is seldom new."""


class Histories:
    """Recent ones are kept with their speech acts. That saves time, and changes no reply."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._annotated: OrderedDict[bytes, tuple[Turn, ...]] = OrderedDict()
        self._lock = Lock()

    def reply(self, history: Sequence[Turn], message: str, seed: int | None) -> Reply:
        history = history[max(len(history) // _KEPT - 1, 0) * _KEPT :]
        chat = self._bot.conversation(seed=seed)
        with self._lock:
            known = self._annotated.get(_key(history))
        chat.restore(known or history, annotated=bool(known))
        reply = chat.say(message)
        with self._lock:
            self._annotated[_key(chat.turns)] = chat.turns
            if len(self._annotated) > _REMEMBERED:
                self._annotated.popitem(last=False)
        for failure in reply.errors:
            log.warning("%s: %s", failure.agent, failure.error)
        return reply


def _key(turns: Sequence[Turn]) -> bytes:
    return hashlib.sha256(repr([(turn.speaker, turn.text) for turn in turns]).encode()).digest()
