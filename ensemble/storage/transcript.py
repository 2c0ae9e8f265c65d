"""Saved conversations. A transcript is a corpus file, a conversation a line."""

import gzip
import json
from pathlib import Path

from ..errors import EnsembleError
from .corpus import FORMAT, Record, read_lines
from .files import write_atomically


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
    values = {
        "format": FORMAT,
        "id": record.id,
        "topic": record.topic,
        "language": record.language,
        "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in record.turns],
    }
    data = "\n".join([*others, json.dumps(values, ensure_ascii=False), ""]).encode()
    try:
        write_atomically(path, gzip.compress(data) if path.suffix == ".gz" else data)
    except OSError as error:
        raise EnsembleError(f"Cannot write {path}: {error.strerror}.") from None
