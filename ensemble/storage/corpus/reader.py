"""From a file or a folder to its dialogues."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from ...errors import EnsembleError
from .chatterbot import read_chatterbot
from .json_dialogues import read_json
from .omissions import Omissions
from .plain_text import read_plain_text
from .record import BOT_SPEAKERS, Record
from .sides import with_sides
from .source import MAX_MEGABYTES, NotACorpusError, Source, read_source
from .table import is_table, read_table

_MAX_YAML_MEGABYTES = 5  # parsing YAML takes a hundred times as long as JSON
_PAPERWORK = {"readme", "license", "licence", "copying", "notice", "changelog"}


def read_corpus(path: Path) -> Iterator[Record]:
    """The dialogues in a file or below a folder. One warning at the end counts what is left out."""
    files, omissions = corpus_files(path), Omissions()
    is_folder = path.is_dir()
    strangers = {}
    for file in files:
        try:
            yield from _read_file(file, omissions)
        except NotACorpusError as error:
            strangers[file] = error
    if len(strangers) == len(files):
        raise strangers[files[0]]
    if is_folder:
        skipped = [*strangers, *sorted(set(_walk(path)) - set(files))]
        omissions.skipped = [str(file.relative_to(path)) for file in skipped]
    omissions.warn(path)


def corpus_files(path: Path) -> list[Path]:
    """The file itself, or the files below a folder that may hold dialogues."""
    if not path.exists():
        raise EnsembleError(f"There is no corpus at {path}.")
    if not path.is_dir():
        return [path]
    if files := sorted(filter(_may_hold_dialogues, _walk(path))):
        return files
    raise EnsembleError(f"{path} holds no .jsonl, .json, .csv, .tsv, .yml or .txt file.")


def _walk(folder: Path) -> Iterator[Path]:
    """Everything below a folder. A hidden or linked folder counts as one file."""
    try:
        for entry in folder.iterdir():
            if entry.is_dir() and not entry.is_symlink() and not entry.name.startswith("."):
                yield from _walk(entry)
            else:
                yield entry
    except OSError as error:
        raise EnsembleError(f"Cannot read {folder}: {error.strerror}.") from None


def _may_hold_dialogues(file: Path) -> bool:
    stem = file.name.lower().partition(".")[0]
    return bool(stem) and stem not in _PAPERWORK and suffix(file) in _READERS


def suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def read_as_written(source: Source) -> Iterator[Record]:
    """With its speakers' own names, and dialogues that have no reply."""
    return _READERS.get(suffix(source.path), _read_by_content)(source)


def _read_file(file: Path, omissions: Omissions) -> Iterator[Record]:
    is_yaml = _READERS.get(suffix(file)) is read_chatterbot
    megabytes = _MAX_YAML_MEGABYTES if is_yaml else MAX_MEGABYTES
    for written in read_as_written(read_source(file, megabytes, omissions)):
        record = with_sides(written, omissions)
        speakers = [turn.speaker for turn in record.turns if turn.text.strip()]
        omissions.add("empty turn(s)", len(record.turns) - len(speakers))
        if _has_reply(speakers):
            yield record
        else:
            omissions.add("dialogue(s) with no reply")


def _has_reply(speakers: list[str]) -> bool:
    """Whether `Record.replies` would yield anything, without the cost of merging texts."""
    bots = {speaker for speaker in set(speakers) if speaker.casefold() in BOT_SPEAKERS}
    return any(a != b and (b in bots or not bots) for a, b in pairwise(speakers))


def is_plain_text(source: Source) -> bool:
    """A .txt file may also be a saved conversation, or what Excel calls Unicode text."""
    by_content = _READERS.get(suffix(source.path), _read_by_content) is _read_by_content
    return by_content and not source.text.lstrip().startswith("{") and not is_table(source)


def _read_by_content(source: Source) -> Iterator[Record]:
    if is_plain_text(source):
        return read_plain_text(source)
    return read_json(source) if source.text.lstrip().startswith("{") else read_table(source)


_READERS: dict[str, Callable[[Source], Iterator[Record]]] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".csv", ".tsv"], read_table),
    **dict.fromkeys([".yml", ".yaml"], read_chatterbot),
    **dict.fromkeys([".txt", ".log"], _read_by_content),
}
