"""The one word tokeniser of each language."""

import re
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from ..dialogue import MAX_LENGTH, Language
from .sentences import normalise

_ENGLISH_WORD = re.compile(r"\w+(?:'\w+)*|[?!]")
_tagger_lock = Lock()


class Morpheme(NamedTuple):
    surface: str
    is_name: bool
    """Whether the dictionary takes it for a person's name."""


def words(text: str, language: Language) -> list[str]:
    """Lower-case words, and the marks ? and !, which say much about a line of chat."""
    if language == "en":
        return _ENGLISH_WORD.findall(normalise(text).lower())
    surfaces = (morpheme.surface.lower() for morpheme in morphemes(text))
    return [surface for surface in surfaces if _ENGLISH_WORD.search(surface)]


def morphemes(text: str) -> list[Morpheme]:
    text = normalise(text)
    # A node is valid only until the next parse, and MeCab crashes on a very long input.
    with _tagger_lock:
        return [
            Morpheme(node.surface, node.feature_raw.startswith("名詞,固有名詞,人名"))
            for start in range(0, len(text), MAX_LENGTH)
            for node in _tagger()(text[start : start + MAX_LENGTH])
        ]


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    # Named outright: left alone, fugashi prefers a full UniDic, which cuts words differently.
    return fugashi.Tagger(f'-d "{unidic_lite.DICDIR}" -r "{unidic_lite.DICDIR}/mecabrc"')
