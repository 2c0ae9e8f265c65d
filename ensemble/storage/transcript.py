"""Saved conversations. A transcript is a corpus file, a conversation a line."""

from pathlib import Path

from ..errors import EnsembleError
from .corpus import Record, as_line, read_lines
from .files import write_text


def read_transcript(path: Path) -> Record:
    """The last conversation in a file."""
    records = [record for record, _ in read_lines(path)]
    if not records:
        raise EnsembleError(f"{path} holds no conversation.")
    return records[-1]


def write_transcript(path: Path, record: Record) -> None:
    """Add a conversation to the end of a file, in place of an earlier save of the same one."""
    try:
        lines = read_lines(path) if path.exists() else ()
        others = [line for other, line in lines if other.id != record.id]
    except EnsembleError:
        raise EnsembleError(f"{path} exists and is not a transcript: use another name.") from None
    write_text(path, "\n".join([*others, as_line(record), ""]))
