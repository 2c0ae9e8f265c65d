"""JSON and JSON Lines: our own `turns`, OpenAI's `messages` and RealPersonaChat's `utterances`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...dialogue import BOT, USER, Turn
from ...errors import EnsembleError
from ...text import well_formed
from .omissions import Omissions
from .record import Record
from .source import NotACorpusError, Source, opened

FORMAT = 1

_NOT_SPOKEN = {"system", "developer", "tool", "function"}
_VALUE_START = re.compile(r"\S")
_NO_TURNS = 'a dialogue needs a list of "turns" or "messages"'


def read_json(source: Source) -> Iterator[Record]:
    for count, (number, place, values) in enumerate(conversations(source)):
        where = f"{source.path}, {place}"
        if record := _record(values, f"{source.path.name}:{number}", where, source.omissions):
            yield record
        else:
            raise (EnsembleError if count else NotACorpusError)(f"{where}: {_NO_TURNS}.")


def read_lines(file: Path) -> Iterator[tuple[Record, str]]:
    """Each dialogue of a transcript with its line. Lines are written back, so none is mended."""
    with opened(file) as data:
        try:
            lines = [line.decode("utf-8-sig") for line in data.read().splitlines()]
        except UnicodeDecodeError:
            raise EnsembleError(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        try:
            values = json.loads(line)
        except json.JSONDecodeError as error:
            raise EnsembleError(f"{where}: expected one whole JSON object ({error.msg}).") from None
        record = _record(values, f"{file.name}:{number}", where, Omissions())
        if not record or "turns" not in values:
            raise EnsembleError(f'{where}: a dialogue needs a list of "turns".')
        yield record, line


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


def conversations(source: Source) -> Iterator[tuple[int, str, Any]]:
    """Each dialogue's values, after its number and its place in the file."""
    for line, values in _values(source):
        match values:
            case [{"role": _} | {"speaker": _}, *_]:
                yield line, f"line {line}", {"messages": values}
            case ([_, *_] as many) | {"dialogues": list(many)} | {"conversations": list(many)}:
                for number, each in enumerate(many, 1):
                    yield number, f"dialogue {number} of the list on line {line}", each
            case _:
                yield line, f"line {line}", values


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each top-level value after its first line, whether it fills a line or the whole file."""
    text, decoder = source.text, json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            values, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A line that is cut short shows only on the next.
            place = line if ".jsonl" in source.path.suffixes else error.lineno
            raise source.fault(place, f"expected whole JSON ({error.msg})") from None
        except (RecursionError, ValueError):
            raise source.fault(line, "the JSON is nested too deeply or has a huge number") from None
        yield line, values


def _record(values: Any, default_id: str, where: str, omissions: Omissions) -> Record | None:
    match values:
        case {"format": int(version)} if version > FORMAT:
            raise EnsembleError(f"{where} has format {version}: upgrade dialogue-ensemble.")
        case (
            {"turns": list(messages)}
            | {"messages": list(messages)}
            | {"utterances": list(messages), "interlocutors": _}
        ):
            turns = [turn for message in messages if (turn := _turn(message, where, omissions))]
            return Record(
                str(values.get("id", values.get("dialogue_id", default_id))),
                tuple(turns),
                None if values.get("topic") is None else str(values["topic"]),
                values.get("language"),
                values.get("public_names") is True,
            )
        case {"question": str(question), "answer": str(answer)}:
            pair = Turn(USER, well_formed(question)), Turn(BOT, well_formed(answer))
            return Record(default_id, pair)
    return None


def _turn(message: Any, where: str, omissions: Omissions) -> Turn | None:
    # No `match` here: on a corpus of 400,000 turns its mapping patterns double the time.
    if isinstance(message, dict):
        speaker = message.get("speaker", message.get("interlocutor_id"))
        text = message.get("text")
        if isinstance(text, str) and isinstance(speaker, (str, int)):
            return Turn(str(speaker).strip(), well_formed(text))
        if isinstance(message.get("role"), str):
            return _chat_turn(message, where, omissions)
    raise EnsembleError(
        f'{where}: each turn needs a "speaker" and a "text" in quotes, or a "role" and "content".'
    )


def _chat_turn(message: dict[str, Any], where: str, omissions: Omissions) -> Turn | None:
    role = message["role"].strip().casefold()
    content = message.get("content", message.get("text"))
    calls_tool = message.get("tool_calls") or message.get("function_call")
    if role in _NOT_SPOKEN or (calls_tool and not content):
        omissions.add("system or tool message(s)")
        return None
    if not isinstance(content, str | list | None):
        raise EnsembleError(f'{where}: "content" must be text in quotes or a list of parts.')
    parts = [content] if isinstance(content, str) else content or []
    found = (part.get("text") if isinstance(part, dict) else part for part in parts)
    texts = [text for text in found if isinstance(text, str)]
    omissions.add("attachment(s)", len(parts) - len(texts))
    return Turn(role, well_formed("\n".join(texts)))
