"""Typed transcripts: `Name: text`, with a blank line between dialogues."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from ...dialogue import Turn
from .record import Record
from .source import Source

_WORD = r"[^\s:：,!?、。！？「」\"=]{1,24}"
_TURN = re.compile(
    rf"""
    (?: [\[(]? (?: [\d/.-]{{6,10}} [,\sT]{{1,2}} )? \d\d?:\d\d (?::\d\d)? (?:\s?[AP]M)? [\])]?
        [\s-]*+ )?+                                             # a time stamp
    (?P<speaker> (?=[^\W\d]) {_WORD} (?: \s{_WORD} ){{0,2}} ) \s?
    (?! (?<=[\s\W\u3040-\u9fff]\d) [:：]\d\d | (?<=[\s\W\u3040-\u9fff]\d\d) [:：]\d\d | :[/)] )
    [:：] \s* (?P<text> .* )                                    # but not "at 10:30" or a URL
    """,
    re.VERBOSE,
)
_HEADING = re.compile(r"(?i)(?:date|title|subject|topic|exported|日付|日時|件名|タイトル)\s?[:：]")
_LABEL = re.compile(r"(?i:note|tip|p\.?s\.?|(?:step|option) \d+|注意?|備考|例)|.* [a-z]+")
_RULE = re.compile(r"([-=*_])\1{2,}")


def read_plain_text(source: Source) -> Iterator[Record]:
    lines = [line.strip() for line in source.tidy.split("\n")]
    paragraphs = [list(run) for filled, run in groupby(lines, _says_something) if filled]
    dialogues = [turns for turns in map(named_turns, paragraphs) if turns]
    total = sum(map(len, paragraphs))
    spoken = sum(turn.text.count("\n") + 1 for turn in chain(*dialogues))
    if total > 2 * spoken:
        line = next(n for n, line in enumerate(lines, 1) if line and not named_turns([line]))
        raise source.foreign(line, 'expected a transcript, with lines like "Name: text"')
    source.omissions.add("line(s) with no speaker", total - spoken)
    if dialogues and all(len({turn.speaker for turn in turns}) == 1 for turns in dialogues):
        dialogues = [list(chain(*dialogues))]  # the blank lines are between turns
    for number, turns in enumerate(dialogues, 1):
        trimmed = tuple(Turn(turn.speaker, turn.text.strip()) for turn in turns)
        yield Record(f"{source.path.name}:{number}", trimmed)


def _says_something(line: str) -> bool:
    return bool(line) and not _RULE.fullmatch(line)


def named_turns(paragraph: list[str]) -> list[Turn]:
    """A line without a name continues the turn above it. Before any turn, it is a heading."""
    turns: list[tuple[str, list[str]]] = []
    speakers: set[str] = set()
    for line in paragraph:
        if (match := _TURN.match(line)) and _starts_turn(match, speakers):
            speakers.add(match["speaker"])
            turns.append((match["speaker"], [match["text"]]))
        elif turns:
            turns[-1][1].append(line)
    return [Turn(speaker, "\n".join(lines)) for speaker, lines in turns]


def _starts_turn(line: re.Match[str], speakers: set[str]) -> bool:
    """Once two people speak, "Step 1:" or "Try this:" is likelier their text than a third."""
    if not speakers:
        return not _HEADING.match(line.string)
    if len(speakers) == 1 or line["speaker"] in speakers:
        return True
    return bool(line["text"]) and not _LABEL.fullmatch(line["speaker"])
