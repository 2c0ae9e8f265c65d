"""Tokens for a model that writes: they keep case and punctuation, and join up into text again."""

import re
from collections.abc import Sequence

from ..dialogue import Language
from .sentences import CJK, normalise
from .words import morphemes

STOPS = frozenset(".!?。")
MARKS = STOPS | frozenset(",:;、")

# Quotes, brackets and emoticons are left out: a small model opens them and never closes them.
_ENGLISH = re.compile(r"\$?\d+(?:[.,:]\d+)+%?|\$?\w+(?:['-]\w+)*%?|&|[.,!?]|[:;](?=\s)")
_JAPANESE = re.compile(r"\w|^[。、!?%]$")
_GAP = re.compile(rf"(?<=[{CJK}])\s+(?=[{CJK}])")
_FULL_WIDTH = str.maketrans("!?", "！？")


def tokenise(text: str, language: Language) -> list[str]:
    """Words and marks. Of several marks in a row, one stays."""
    if language == "en":
        pieces = _ENGLISH.findall(normalise(text))
    else:
        surfaces = (morpheme.surface for morpheme in morphemes(_GAP.sub("。", text)))
        pieces = [surface for surface in surfaces if _JAPANESE.search(surface)]
    tokens: list[str] = []
    for piece in pieces:
        if piece not in MARKS or (tokens and tokens[-1] not in MARKS):
            tokens.append(piece)
        elif piece == "?" and tokens:
            tokens[-1] = piece
    return tokens


def detokenise(tokens: Sequence[str], language: Language) -> str:
    text = ""
    for previous, token in zip([".", *tokens], tokens, strict=False):
        if language == "en":
            spaced = token not in MARKS
            token = token[0].upper() + token[1:] if previous in STOPS else token
        else:
            spaced = all(word.isascii() and word.isalpha() for word in (previous, token))
            token = token.translate(_FULL_WIDTH)
        text += " " * spaced + token
    return text.lstrip()
