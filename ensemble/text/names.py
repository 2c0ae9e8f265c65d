"""Spotting the names of people, so that a line from someone's chat does not give one away."""

import re
from collections.abc import Iterable
from functools import cache

from ..dialogue import Language, Turn
from .screen import read_list
from .sentences import CJK, normalise
from .words import morphemes

_NAME = r"([A-Z][^\W\d_]+)"
_KANJI_OR_KATAKANA = r"[\u3005\u30a1-\u30fc\u3400-\u9fffA-Za-z]"
_NAMING = re.compile(
    rf"""
      \b(?i:my\sname(?:\sis|'?s)|call\sme|i\sgo\sby)\s+([^\W\d_]+)(?:\s{_NAME})?
    | \b(?i:i\sam|i'?m|this\sis|named|hi|hello|hey|dear|thanks|thank\syou|bye|morning|meet\syou
          |mrs?\.?|ms\.?|dr\.?|tell|ask|told|asked|my\s(?:friend|roommate|boss|colleague|coworker
          |wife|husband|son|daughter|brother|sister|girlfriend|boyfriend)),?\s+{_NAME}(?:\s{_NAME})?
    | 名前は、?([{CJK}A-Za-z]{{1,10}}?)(?:です|だよ|と|って)
    | ([{CJK}A-Za-z]{{1,10}}?)(?:と申します|って呼んで|と呼んで)
    | ({_KANJI_OR_KATAKANA}{{2,10}})(?:さん|くん|ちゃん|様|さま)
    """,
    re.VERBOSE,
)
_WORD = re.compile(rf"[^\W\d_{CJK}]+")
# What stands in those places, or labels a speaker, and is nobody's name.
_NOT_NAMES = re.compile(
    r"""user|bot|assistant|system|agent|customer|client|human|speaker|staff|support|operator|guest
    |me|you|the|a|an|at|on|in|if|when|not|so|it|back|later|sorry|good|fine|ok|okay|there|how|what
    |and|but|that|do|are|is|we|my|i|no|yes|just|hi|hello|hey|well|have|can|for
    |客|お客|店員|担当者?|ユーザー?|ボット|何|秘密|.*(?:屋|皆|母|父|兄|姉|奥|旦那|息子|娘|孫|医者|疲れ?|苦労|馳走|日)
    |.*(?:師|士|家|者|手|員|生|主|供|赤)|サンタ|ワン|ネコ""",
    re.VERBOSE,
)


def names_in(turns: Iterable[Turn]) -> frozenset[str]:
    """Who speaks, is introduced or is addressed in one dialogue, in lower case."""
    found: set[str] = set()
    for turn in turns:
        if not any(character.isdigit() for character in turn.speaker):  # else an id
            found.update(re.split(r"[\s_.]+", normalise(turn.speaker)))
        found.update(name for groups in _NAMING.findall(normalise(turn.text)) for name in groups)
    names = {name.casefold() for name in found if len(name) > 1}
    return frozenset(name for name in names if not _NOT_NAMES.fullmatch(name))


def names_someone(text: str, language: Language, known: frozenset[str]) -> bool:
    """Whether the text has one of the `known` names, or what looks like anybody's.

    A famous person cannot be told from a private one, so both count.
    """
    folded = normalise(text).casefold()
    latin = set(_WORD.findall(folded))
    if latin & known or latin & _given_names():
        return True
    if any(name in folded for name in known if not _WORD.fullmatch(name)):
        return True
    return language == "ja" and any(morpheme.is_name for morpheme in morphemes(text))


@cache
def _given_names() -> frozenset[str]:
    return frozenset(read_list("given-names.txt"))
