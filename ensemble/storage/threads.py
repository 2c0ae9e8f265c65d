"""Reading any file of conversation, to be tagged."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..dialogue import Act, Turn
from ..errors import EnsembleError
from ..text import sentences
from .acts import holds_comments, read_comments
from .corpus import Record
from .corpus.omissions import Omissions
from .corpus.plain_text import named_turns
from .corpus.reader import is_plain_text, read_as_written, suffix
from .corpus.source import Source, read_source
from .mail import read_mail
from .quoting import chain, is_chain, unwrapped

MAX_MEGABYTES = 20
_HEADING_LINES = 2
_SENDER = ("From", "差出人")


def read_threads(path: Path) -> list[Record]:
    """Each turn is a comment, and its `acts` are its sentences, with no act yet."""
    omissions = Omissions()
    if suffix(path) in (".eml", ".mbox"):
        records = read_mail(path, MAX_MEGABYTES, omissions)
    else:
        records = list(_records(read_source(path, MAX_MEGABYTES, omissions)))
    threads = [
        replace(record, turns=turns)
        for record in records
        if (turns := tuple(cut for turn in record.turns if (cut := _cut(turn)).acts))
    ]
    omissions.warn(path)
    if not threads:
        raise EnsembleError(f"{path} holds no sentence to tag.")
    return threads


def _records(source: Source) -> Iterator[Record]:
    if holds_comments(source.path):
        yield from (record for _, record in read_comments(source))
    elif not is_plain_text(source):
        yield from read_as_written(source)
    else:
        yield Record(source.path.name, tuple(_posts(source)))


def _posts(source: Source) -> list[Turn]:
    """Comments under their writers' names, or else the messages of a chain, or else paragraphs."""
    text = source.tidy.strip()
    lines = text.split("\n")
    named = named_turns(lines)
    heading = lines[: len(lines) - sum(turn.text.count("\n") + 1 for turn in named)]
    quotes = is_chain(text)
    opens_a_chain = quotes and (heading or not named or named[0].speaker in _SENDER)
    if len(named) > 1 and len(heading) <= _HEADING_LINES and not opens_a_chain:
        turns = [Turn("", "\n".join(heading)), *named]
        return [replace(turn, text=unwrapped(turn.text)) for turn in turns]
    if quotes:
        return [Turn("", message) for message in chain(text, source.omissions)]
    return [Turn("", unwrapped(each)) for each in re.split(r"\n\s*\n", text)]


def _cut(turn: Turn) -> Turn:
    return replace(turn, acts=turn.acts or tuple(Act(text, "") for text in sentences(turn.text)))
