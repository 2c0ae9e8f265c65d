"""Hiding e-mail addresses, phone numbers and card numbers, so that no model learns them."""

import re

# A character for a character, unlike NFKC, so that a match's place holds in the original.
_PLAIN = (
    {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "‐‑‒–—―−ーｰ"), ord("-"))
    | dict.fromkeys(map(ord, "\t\u00a0\u2009\u202f\u3000"), ord(" "))
)
_LETTER = "0-9a-zÀ-ÖØ-öø-ɏ"  # not \w: Japanese has no spaces to end an address
_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"[0-3]?\d"
_MEASURE = rf"""
      (?: {_YEAR} [-/.] {_DAY} [-/.] {_DAY} | {_DAY} [-/.] {_DAY} [-/.] (?:{_YEAR}|\d\d) )
      (?! [-/.]?\d ) | {_YEAR} / {_DAY} / {_DAY} (?!\d)                     # dates
    | \d\d? (?: :\d\d ){{1,2}} (?: \.\d++ )? (?!\d)                         # times
    | [$£€¥￥] \ ? \d [\d,.]*+ (?: - \d [\d,.]*+ )?                         # prices
    | [1-9] \d*+ (?: [-.] \d++ )? \ ?
      (?: [円万億€%] | (?:dollars|euros|pounds|yen|usd|eur|jpy|points|people|[ap]m)\b )
"""
_GROUP = r"(?: \d++ | \( \+? \d{1,5} \) )"
_CANDIDATE = re.compile(
    rf"""
      (?P<email> (?<![{_LETTER}]) [{_LETTER}] [{_LETTER}_.%+'-]{{0,63}}+
                 @ [{_LETTER}-]++ (?: \. [{_LETTER}] [{_LETTER}-]*+ )+ (?<!-) )
    | {_MEASURE}
    | (?P<number> \+? {_GROUP}
                  (?: (?: [-./]? | (?: \ - \ ? | -\ | \ {{1,2}} ) (?!{_MEASURE}) ) {_GROUP} )*+ )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HARMLESS = re.compile(
    rf"""
      \(? {_YEAR} (?: [-/\ ()]+ (?: {_YEAR} | \d\d? (?!\d) ) )+ \)?        # years
    | \d\d? (?: [-/\ ]+ \d\d? )* [\ (]+ {_YEAR} \)? (?: \ \d\d? )?          # May 10 12 2024
    | {_YEAR} \ \d{{3}} | {_YEAR} [01]\d [0-3]\d                            # 2019 100, 20240501
    | [1-9]\d*0 \ ?-\ ? [1-9]\d*00 | [1-9]\d{{0,3}} 0{{4,}}                 # round figures
    | [1-9]\d? (?: [\ .] \d{{3}} ){{2}} | [1-9]\d{{0,2}} (?: [\ .] \d{{3}} )* [\ .] 000
    | \d{{1,3}} \. \d+ | \d+ \. \d\d? | \d+ \. \d\d? [-/\ ]+ \d+ \. \d\d?   # decimals
    | \d{{1,3}} [-/] \d{{1,3}} (?: \ \d{{1,3}} [-/] \d{{1,3}} )+            # scores
    | [1-9]\d? (?: [-/\ ] \d\d? ){{3}}
    """,
    re.VERBOSE,
)
_CARD = re.compile(r"[1-9]\d{3}(?:[- .]*\d){9,15}")
_CLUE = re.compile(r"[\d@＠]")


def mask(text: str) -> str:
    """The text with [EMAIL], [PHONE], [CARD] or [NUMBER] in place of each such detail."""
    if not _CLUE.search(text):
        return text
    pieces, done = [], 0
    for match in _CANDIDATE.finditer(text.translate(_PLAIN)):
        if label := "[EMAIL]" if match["email"] else _label(match["number"] or ""):
            pieces += [text[done : match.start()], label]
            done = match.end()
    return "".join([*pieces, text[done:]])


def _label(number: str) -> str | None:
    """The mask for a run of digits. A long one is private unless it is plainly something else."""
    digits = sum(map(str.isdigit, number))
    if digits < 7 or (digits < 40 and _HARMLESS.fullmatch(number)):
        return None
    if _CARD.fullmatch(number):
        return "[CARD]"
    dialled = number[0] in "+0(" or (digits <= 11 and not number.isdigit())
    return "[PHONE]" if dialled and digits <= 15 else "[NUMBER]"
