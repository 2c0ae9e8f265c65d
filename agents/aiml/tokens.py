"""Cutting patterns, input, <that> and <srai> text into the same tokens.

Japanese is cut into single characters. A word segmenter cuts a fragment such as a pattern
differently from the sentence around it, and the rule would then silently never match.
"""

import re
from dataclasses import dataclass

from aiml import DefaultSubs

from ensemble.text import CJK, normalise, sentences

_LETTER = rf"[^\W_{CJK}]"
_TOKEN = rf"([ぁ-ゖ])ー*|([{CJK}]|{_LETTER}+)"  # the ー of はーい only draws the sound out
_TEXT = re.compile(_TOKEN)
_PATTERN = re.compile(rf"{_TOKEN}|(\*|(?<!{_LETTER})[_#^](?!{_LETTER}))")
_WORD = re.compile(r"(?<![\w.@/-])[A-Za-z']+(?![\w@/-]|\.\w)")
_QUOTED = re.compile(r'^[「『"]([^」』"]+)[」』"]$')
_EDGES = " \t\n,.!?:;'、。~〜…"

_CONTRACTIONS = {short.lower(): full for short, full in DefaultSubs.defaultNormal.items()} | {
    "that's": "that is",
    "there's": "there is",
    "here's": "here is",
    "how's": "how is",
    "let's": "let us",
    "doesn't": "does not",
}
_WORDS_ALREADY = {"id", "ill", "hell", "shed", "shell", "were", "wed", "well", "its", "lets"}
_EXPANSIONS = _CONTRACTIONS | {
    bare: full
    for short, full in _CONTRACTIONS.items()
    if (bare := short.replace("'", "")) not in _WORDS_ALREADY
}


def _expand(text: str) -> str:
    return _WORD.sub(lambda word: _EXPANSIONS.get(word[0].lower(), word[0]), normalise(text))


def pattern_tokens(pattern: str) -> list[str]:
    if pattern.replace(" ", "").replace("*", "").isalnum() and pattern.isascii():
        words = pattern.upper().replace("*", " * ").split()  # nearly all of ALICE, at speed
        if _UNEXPANDED.isdisjoint(words):
            return words
    return ["".join(groups).upper() for groups in _PATTERN.findall(_expand(pattern))]


_UNEXPANDED = {short.upper() for short in _EXPANSIONS}


def last_sentence(text: str) -> str:
    """The last sentence that has words: what <that> is compared with."""
    return next((each for each in reversed(sentences(text)) if _PATTERN.search(each)), "")


@dataclass(frozen=True)
class Tokens:
    text: str
    words: list[str]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> "Tokens":
        """A text without words has one empty token, which only a wildcard matches."""
        found = list(_TEXT.finditer(text := _expand(text)))
        words = [(match[1] or match[2]).upper() for match in found]
        return cls(text, words or [""], [match.span() for match in found] or [(0, 0)])

    def between(self, start: int, end: int) -> str:
        """What a wildcard took, as it was typed: "notes.txt", "$5" and "C++" stay whole."""
        if start == end:
            return ""
        left = self.spans[start - 1][1] if start else 0
        right = self.spans[end][0] if end < len(self.spans) else len(self.text)
        return _QUOTED.sub(r"\1", self.text[left:right].strip(_EDGES))
