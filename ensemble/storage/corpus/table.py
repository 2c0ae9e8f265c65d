"""CSV and TSV: a row a message, or a row a question with its answer."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from io import StringIO

from ...dialogue import BOT, USER, Turn
from .columns import meanings
from .record import Record
from .source import Source

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 30  # lines
_MESSAGES = {"speaker", "text"}
_PAIRS = {"question", "answer"}

Row = dict[str, str]
"""A row's cells by their meaning."""


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    columns: dict[str, list[int]]


def is_table(source: Source) -> bool:
    return _find_header(source) is not None


def read_table(source: Source) -> Iterator[Record]:
    if not (header := _find_header(source)):
        cause = 'expected a header such as "dialogue_id,speaker,text" or "question,answer"'
        raise source.foreign(1, cause)
    columns = _choose_columns(header, source)
    rows = [
        (line, {meaning: cells[i] for meaning, i in columns.items()})
        for line, cells in _cells(header, source)
    ]
    if "speaker" in columns:
        for line, row in rows:
            if row["text"] and not row["speaker"]:
                raise source.fault(line, "the message has no speaker")
    for name, group in _dialogues([row for _, row in rows], header, source).items():
        turns = tuple(turn for row in _in_order(group) for turn in _turns(row))
        yield Record(name, turns, group[0].get("topic") or None)


def _find_header(source: Source) -> Header | None:
    """The first line that names a layout. It gives away the separator, so none is guessed."""
    for number, line in enumerate(source.tidy[:100_000].split("\n")[:_HEADER_WITHIN], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            columns = meanings(cells)
            if columns.keys() >= _MESSAGES or columns.keys() >= _PAIRS:
                return Header(number, separator, [cell.strip() for cell in cells], columns)
    return None


def _choose_columns(header: Header, source: Source) -> dict[str, int]:
    found = header.columns
    if found.keys() >= _MESSAGES | _PAIRS:
        cause = "a row could be one message or a question and answer, so rename the unused columns"
        raise source.fault(header.line, cause)
    layout = _MESSAGES if found.keys() >= _MESSAGES else _PAIRS
    for meaning in sorted(found.keys() & {*layout, "dialogue"}):
        if len(found[meaning]) > 1:
            names = " and ".join(f'"{header.names[i]}"' for i in found[meaning])
            raise source.fault(header.line, f"{names} could each be the {meaning}, so rename one")
    unused = (_MESSAGES | _PAIRS) - layout
    return {meaning: columns[0] for meaning, columns in found.items() if meaning not in unused}


def _cells(header: Header, source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, as wide as the header, after the line on which it starts."""
    width = len(header.names)
    for line, written in _parse(header, source):
        cells = [cell.strip() for cell in written] + [""] * (width - len(written))
        if any(cells[width:]):
            cause = f'there are more cells than headings, so quote text with "{header.separator}"'
            raise source.fault(line, cause.replace("\t", "a tab"))
        if any(cells) and cells != header.names:  # joined exports repeat the header
            yield line, cells


def _parse(header: Header, source: Source) -> list[tuple[int, list[str]]]:
    *titles, _, body = (source.tidy + "\n").split("\n", header.line)
    source.omissions.add("title row(s)", sum(any(map(str.isalnum, line)) for line in titles))
    reader = csv.reader(
        StringIO(body), delimiter=header.separator, skipinitialspace=True, strict=True
    )
    rows, line = [], header.line + 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        # Many programs write TSV with no quoting at all, and then every line is a whole row.
        split = [(n, text.split("\t")) for n, text in enumerate(body.split("\n"), header.line + 1)]
        if all(len(cells) == len(header.names) or cells == [""] for _, cells in split):
            return split
        raise source.fault(line, f"a quote is not closed or not doubled ({error})") from None
    return rows


def _dialogues(rows: list[Row], header: Header, source: Source) -> dict[str, list[Row]]:
    """The rows by dialogue. Those of several dialogues may be interleaved."""
    if "dialogue" in header.columns:
        names = [row["dialogue"] for row in rows]
    elif header.columns.keys() >= _PAIRS:
        names = [f"{source.path.name}:{number}" for number in range(1, len(rows) + 1)]
    else:
        names = [row.get("id", "") for row in rows]
        if len(set(names)) == len(names) or not any(names):  # an id for each message, or none
            _refuse_unknown_columns(header, source)
            names = [""] * len(rows)
    dialogues: dict[str, list[Row]] = {}
    current = source.path.name
    for name, row in zip(names, rows, strict=True):
        current = name or current  # a merged cell is saved on its first row alone
        dialogues.setdefault(current, []).append(row)
    return dialogues


def _refuse_unknown_columns(header: Header, source: Source) -> None:
    """A table is one dialogue only if no column could be dividing it into several."""
    known = {i for columns in header.columns.values() for i in columns}
    if unknown := [name for i, name in enumerate(header.names) if name and i not in known]:
        cause = f'no column is called "dialogue_id", so rename or remove "{unknown[0]}"'
        raise source.fault(header.line, cause)


def _in_order(rows: list[Row]) -> list[Row]:
    """By number or else by time, where every row has one: exports often put the newest first."""
    with suppress(KeyError, ValueError):
        return sorted(rows, key=lambda row: int(row["position"]))
    with suppress(KeyError, ValueError, TypeError):
        times = [datetime.fromisoformat(row["time"].replace("/", "-")) for row in rows]
        if times[0] > times[-1]:  # so that messages of the same minute are turned round too
            rows, times = rows[::-1], times[::-1]
        return [rows[i] for i in sorted(range(len(rows)), key=times.__getitem__)]
    return rows


def _turns(row: Row) -> list[Turn]:
    if "speaker" in row:
        return [Turn(row["speaker"], row["text"])]
    return [Turn(USER, row["question"]), Turn(BOT, row["answer"])]
