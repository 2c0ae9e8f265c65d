"""Characters and sentences. One set of rules serves both languages, since people mix them."""

import re
import unicodedata
from collections.abc import Iterable

CJK = r"\u3005-\u3007\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe\u3400-\u9fff\uf900-\ufaff"
"""Kana and kanji, for use inside a character class."""

_STRAIGHT = str.maketrans("‘’“”\0", "''\"\" ")
_SENTENCE_END = re.compile(
    rf"""
      [。！？][。！？!?」』）]*+ (?!と|って)
    | (?<=[{CJK}]) [!?]++ (?![」』])
    | (?<![.!?]) [!?]++ (?=[{CJK}])
    | (?<![.!?]) (?<!\b[DM]r) (?<!\bMrs) (?<!\bMs) (?<!\bSt) (?<!\bvs) (?<!\.[A-Za-z])
      [.!?]++ ["')”’]*+ (?=\s)
    | \n
    """,
    re.VERBOSE,
)
_QUESTION = re.compile(
    r"""
      [?？][!！\s"'」)]*$
    | (?:(?:です|ます|ません|でした|ました|でしょう)か|かな)[。\s]*$(?<!そうですか)(?<!そうですか。)
    | ^(?:(?:what|who|where|when|why|how|which)(?:'?s|\s+(?:is|are|was|do|does|did|can|should))
       |(?:do|does|did|are|is|can|could|would|will|have|should)\s+(?:you|u|i|it|there))\b[^.!]*$
    """,
    re.VERBOSE | re.IGNORECASE,
)


def well_formed(text: str) -> str:
    """The text without lone surrogates, which no file or tokeniser accepts."""
    return text.encode(errors="replace").decode()


def is_blank(text: str) -> bool:
    """Whether there is nothing to see: only spaces, control codes and zero-width marks."""
    return all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in text)


def normalise(text: str) -> str:
    """NFKC with straight quotes and no NUL: the form in which texts are matched."""
    return unicodedata.normalize("NFKC", text).translate(_STRAIGHT)


def sentences(text: str) -> list[str]:
    """The sentences, with their end marks. The dot in "3.5" or "notes.txt" ends none."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [piece for piece in pieces if piece]


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence[-500:]))


def asks(text: str) -> bool:
    """Whether the text ends with a question."""
    return any(map(is_question, sentences(text)[-1:]))


def join(texts: Iterable[str]) -> str:
    """Texts in a row, with a space between two unless the first ends in a Japanese stop."""
    pieces = (text.strip() for text in texts)
    return "".join(p if p.endswith(("。", "！", "？")) else p + " " for p in pieces if p).rstrip()
