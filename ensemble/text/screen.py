"""What a learned, retrieved or inherited reply must never carry."""

import re
from functools import cache
from pathlib import Path

from .masking import mask
from .sentences import normalise

# Traces of an address that are too slight to mask, and enough to pass a reply over.
_CONTACT = re.compile(
    r"""
      [\w.+-]\s?@\s?[\w-] | @\w
    | [\[(]\s*at\s*[\])] | \bdot\s+(?:com|net|org|edu)\b
    | \b(?:at|アット)\s*(?:gmail|hotmail|yahoo|outlook|icloud)
    | https?: | \bwww\. | \w\.(?:com|net|org|edu|gov|io|jp|co\.uk)(?![a-z])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MASK = re.compile(
    r"""
      <[^<>\s]{1,30}> | \*\* | [○〇●◯×■□△]{2} | \b[Xx]{3,}\b | __ | \{\{
    | \[(?:[A-Z][A-Z_\d ]+|(?i:name|redacted|removed|email|phone)|名前|氏名)\]
    """,
    re.VERBOSE,
)


def is_unsafe(text: str) -> bool:
    """Whether the text has contact details, a mask that hides a name, a slur or an obscenity."""
    text = normalise(text)
    patterns = _CONTACT, _MASK, _bad_language()
    return mask(text) != text or any(pattern.search(text) for pattern in patterns)


def read_list(name: str) -> list[str]:
    """The entries of one of this package's word lists."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [entry for line in lines if not line.startswith("#") for entry in line.split()]


@cache
def _bad_language() -> re.Pattern[str]:
    entries = read_list("bad-language.txt")
    english = "|".join(entry for entry in entries if entry.isascii())
    japanese = "|".join(entry for entry in entries if not entry.isascii())
    return re.compile(rf"(?<![a-z])(?:{english})(?:e?s)?(?![a-z])|{japanese}", re.IGNORECASE)
