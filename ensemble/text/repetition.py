"""Telling when two texts say the same thing in the same words."""

import re
from functools import lru_cache

from ..dialogue import BOT, Dialogue
from .sentences import is_question, normalise, sentences

# Marks that touch a digit on their right stay: "3.5" is not "35".
_IGNORED = re.compile(r"\s+|[.,:](?!\d)|[!?;'\"。、「」~〜]")
_TAG = 12  # characters; a question as short as "What's yours?" bears repeating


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

    def asks_again(self, text: str) -> bool:
        """Whether the text, new as it may be, has a question that the bot has asked before."""
        questions = map(fingerprint, filter(is_question, sentences(text)))
        return any(len(question) > _TAG and question in self._seen for question in questions)

    def is_stale(self, text: str) -> bool:
        return text in self or self.asks_again(text)

    def __contains__(self, text: str) -> bool:
        return fingerprint(text) in self._seen or all(
            fingerprint(sentence) in self._seen for sentence in sentences(text)
        )
