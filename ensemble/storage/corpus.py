"""The corpus format: JSON Lines, a dialogue a line, `{"id", "topic", "turns"}`."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from ..dialogue import BOT, USER, Turn
from ..errors import EnsembleError
from ..text import join, well_formed

FORMAT = 1
_BOT_SPEAKERS = {BOT, "assistant", "system"}


@dataclass(frozen=True, slots=True)
class Record:
    """One dialogue of a corpus."""

    id: str
    turns: tuple[Turn, ...]
    topic: str | None = None
    language: str | None = None
    public_names: bool = False
    """The writer's word that everyone named in it is famous or fictional."""

    def replies(self, turns_before: int) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each reply, after the texts that led to it. If a bot speaks, only its turns count."""
        turns = self.merged()
        has_bot = any(map(is_bot, turns))
        for i, turn in enumerate(turns[1:], 1):
            if is_bot(turn) or not has_bot:
                yield tuple(each.text for each in turns[max(0, i - turns_before) : i]), turn.text

    def exchanges(self) -> Iterator[tuple[str, str]]:
        """Each query with its reply."""
        return ((history[0], reply) for history, reply in self.replies(1))

    def merged(self) -> list[Turn]:
        """The turns that say something, with a speaker's consecutive messages made one."""
        spoken = (turn for turn in self.turns if turn.text.strip())
        runs = groupby(spoken, key=lambda turn: turn.speaker)
        return [Turn(speaker, join(turn.text for turn in run)) for speaker, run in runs]


def is_bot(turn: Turn) -> bool:
    return turn.speaker.casefold() in _BOT_SPEAKERS


def as_chat(record: Record) -> tuple[Turn, ...]:
    """The turns as the user's and the bot's. Unless a speaker is a bot, the user speaks first."""
    has_bot = any(is_bot(turn) for turn in record.turns)

    def role(turn: Turn) -> str:
        by_bot = is_bot(turn) if has_bot else turn.speaker != record.turns[0].speaker
        return BOT if by_bot else USER

    return tuple(Turn(role(turn), turn.text) for turn in record.turns)


def corpus_files(path: Path) -> list[Path]:
    """The file itself, or the corpus files below a folder."""
    if not path.exists():
        raise EnsembleError(f"There is no corpus at {path}.")
    if not path.is_dir():
        return [path]
    if files := sorted([*path.rglob("*.jsonl"), *path.rglob("*.jsonl.gz")]):
        return files
    raise EnsembleError(f"{path} holds no .jsonl or .jsonl.gz file.")


def read_corpus(path: Path) -> Iterator[Record]:
    """The dialogues in a .jsonl file, a gzipped one, or a folder of them."""
    for file in corpus_files(path):
        for record, _ in read_lines(file):
            yield record


def read_lines(file: Path) -> Iterator[tuple[Record, str]]:
    """Each dialogue with the line that it came from."""
    opener = gzip.open if file.suffix == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield _parse(line, file, number), line.rstrip("\n")
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise EnsembleError(f"Cannot read {file}: {cause}.") from None
    except UnicodeDecodeError:
        raise EnsembleError(f"{file} is not UTF-8 text: save it as UTF-8.") from None


def as_line(record: Record) -> str:
    values = {
        "format": FORMAT,
        "id": record.id,
        "topic": record.topic,
        "language": record.language,
        **({"public_names": True} if record.public_names else {}),
        "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in record.turns],
    }
    return json.dumps(values, ensure_ascii=False)


def _parse(line: str, file: Path, number: int) -> Record:
    where = f"{file}, line {number}"
    try:
        values = json.loads(line)
    except json.JSONDecodeError as error:
        raise EnsembleError(f"{where}: expected one whole JSON object ({error.msg}).") from None
    match values:
        case {"format": int(version)} if version > FORMAT:
            raise EnsembleError(f"{where} has format {version}: upgrade dialogue-ensemble.")
        case {"turns": list(turns)}:
            return Record(
                str(values.get("id", f"{file.name}:{number}")),
                tuple(_turn(turn, where) for turn in turns),
                values.get("topic"),
                values.get("language"),
                values.get("public_names") is True,
            )
    raise EnsembleError(f'{where}: a dialogue needs a list of "turns".')


def _turn(values: Any, where: str) -> Turn:
    match values:
        case {"speaker": str() | int() as speaker, "text": str(text)}:
            return Turn(str(speaker).strip(), well_formed(text))
    raise EnsembleError(f'{where}: each turn needs a "speaker" and a "text" in quotes.')
