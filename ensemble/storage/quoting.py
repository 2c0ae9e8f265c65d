"""The text of an e-mail: the earlier messages that it quotes, and its wrapped lines."""

import re
from itertools import groupby

from ..text import CJK
from .corpus.omissions import Omissions

_NAMES = "Sent|Date|To|Cc|Subject|Importance|Reply-To|Message-ID|送信日時|日付|宛先|件名"
_BOUNDARY = re.compile(
    rf"""
      ^On\ (?=.*\d) .{{0,200}} (?:\n(?!On\ ).{{0,100}})? wrote:[ \t]*$
    | ^\d{{4}}[年/] .{{0,200}} (?:>|wrote|書きました|のメール)[:：][ \t]*$
    | ^-+\ ?(?:Original|Forwarded)\ message\ ?-+$
    | ^(?:_{{8,}}\n)? (?:From|差出人)[:：].*\n
      (?= (?:.+\n){{0,3}} (?:Sent|Date|Subject|送信日時|日付|件名)[:：] )
      (?: (?:{_NAMES})[:：].*\n (?:[ \t]+\S.*\n)* )+
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_MARKS = re.compile(r"^(?:[ \t]*+>)++ ?", re.MULTILINE)
_SIGNATURE = re.compile(r"^-- ?$", re.MULTILINE)
_WRAPPED = re.compile(rf"(?:(?<=[^\n]{{55}})|(?<=[^\n]{{24}}[{CJK}、]))\n(?![\s*•・-]|\d+[.)])")


def is_chain(text: str) -> bool:
    return bool(_BOUNDARY.search(_MARKS.sub("", text)))


def chain(text: str, omissions: Omissions) -> list[str]:
    """The oldest message first: the one deepest in quotes, or furthest down under a header.

    The last is the sender's own, and may be empty.
    """
    depths: dict[int, list[str]] = {0: []}
    for depth, lines in groupby(text.split("\n"), _depth):
        depths.setdefault(depth, []).extend([*(_MARKS.sub("", line) for line in lines), ""])
    messages = []
    for _, own in sorted(depths.items()):
        for message in _BOUNDARY.split("\n".join(own)):
            said, *signature = _SIGNATURE.split(message, maxsplit=1)
            omissions.add("signature(s)", len(signature))
            messages.append(unwrapped(said))
    return messages[::-1]


def unwrapped(text: str) -> str:
    """A line that is nearly full goes on in the next."""
    text = "\n".join(map(str.rstrip, text.split("\n")))
    return _WRAPPED.sub(lambda end: " " * text[end.start() - 1].isascii(), text).strip()


def _depth(line: str) -> int:
    return marks[0].count(">") if (marks := _MARKS.match(line)) else 0
