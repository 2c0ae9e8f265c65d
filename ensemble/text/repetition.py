"""Telling when two texts say the same thing in the same words."""

import re
from functools import lru_cache

from ..dialogue import BOT, Dialogue
from .sentences import normalise, sentences

# Marks that touch a digit on their right stay: "3.5" is not "35".
_IGNORED = re.compile(r"\s+|[.,:](?!\d)|[!?;'\"。、「」~〜]")


def fingerprint(text: str) -> str:
    """The text without case, spaces and sentence punctuation."""
    return _IGNORED.sub("", normalise(text).casefold()) or text


@lru_cache(maxsize=4096)
def _fingerprints(text: str) -> frozenset[str]:
    return frozenset(map(fingerprint, [text, *sentences(text)]))


class Said:
    """What a reply should not say again: the user's last message, and all the bot's own lines."""

    def __init__(self, dialogue: Dialogue) -> None:
        own = (turn.text for turn in dialogue.turns if turn.speaker == BOT)
        self._seen = frozenset().union(*map(_fingerprints, (dialogue.query, *own)))

    def __contains__(self, text: str) -> bool:
        return fingerprint(text) in self._seen or all(
            fingerprint(sentence) in self._seen for sentence in sentences(text)
        )
