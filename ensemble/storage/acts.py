"""Conversations cut into sentences, with their speech acts. See docs/speech-acts.md."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..dialogue import ACTS, Act, Turn
from ..errors import EnsembleError
from ..text import join, sentences, well_formed
from .corpus import Record, corpus_files
from .corpus.json_dialogues import conversations
from .corpus.omissions import Omissions
from .corpus.source import MAX_MEGABYTES, Source, glance, read_source
from .settings import Settings

UNSPLIT = ""
_SAMPLED = 100  # of a folder's files
_SPLITS = {"train": "train", "dev": "validation", "validation": "validation", "test": "test"}
_JSON = re.compile(rb'\W{0,99}?\{\s*"')
_COMMENTS = re.compile(rb'"comments"\s*:\s*\[\s*\{')
_OTHER_KINDS = re.compile(rb'"(turns|messages|utterances|candidates)"\s*:\s*\[')


class Relabel(Settings):
    """A new act for the sentences with one of these tags, if their whole text matches."""

    tags: list[str]
    text: re.Pattern[str] = re.compile(".*", re.DOTALL)
    act: str


def holds_comments(path: Path) -> bool:
    start = glance(path)
    return bool(_JSON.match(start) and _COMMENTS.search(start)) and not _OTHER_KINDS.search(start)


def is_labelled(path: Path) -> bool:
    """Whether a file, or most of a folder, is meant as act-labelled conversations."""
    files = corpus_files(path) if path.exists() else []
    return 2 * sum(map(holds_comments, files[:_SAMPLED])) > len(files[:_SAMPLED])


def read_labelled(path: Path, rules: Sequence[Relabel] = ()) -> dict[str, list[Record]]:
    """Of a file or folder: the conversations of each split, and the rest under `UNSPLIT`."""

    def label(sentence: dict[str, Any]) -> str:
        act, tags = sentence.get("act"), (sentence.get("act"), sentence.get("source_tag"))
        for rule in rules:
            if any(tag in rule.tags for tag in tags) and rule.text.fullmatch(sentence["text"]):
                act = rule.act
                break
        if not isinstance(act, str) or (act := act.strip().lower()) not in ACTS:
            raise EnsembleError(f'each sentence needs an "act", one of {", ".join(ACTS)}')
        return act

    omissions, every = Omissions(), corpus_files(path)
    files = list(filter(holds_comments, every)) if path.is_dir() else every
    omissions.skipped = sorted(each.name for each in {*every}.difference(files))
    found: dict[str, list[Record]] = {}
    for file in files:
        for split, record in read_comments(read_source(file, MAX_MEGABYTES, omissions), label):
            if any(turn.acts for turn in record.turns):
                found.setdefault(split, []).append(record)
    if not found:
        raise EnsembleError(f"{path} holds no labelled sentence.")
    omissions.warn(path)
    return found


def read_comments(
    source: Source, label: Callable[[dict[str, Any]], str] = lambda _: ""
) -> Iterator[tuple[str, Record]]:
    """Each conversation after its split. A turn's `acts` are its sentences."""
    for number, place, values in conversations(source):
        try:
            if not (isinstance(values, dict) and isinstance(values.get("comments"), list)):
                raise EnsembleError('a conversation needs a list of "comments"')
            if (split := values.get("split")) and str(split) not in _SPLITS:
                raise EnsembleError('"split" must be "train", "dev" or "test"')
            turns = tuple(_comment(each, label) for each in values["comments"])
        except EnsembleError as error:
            raise EnsembleError(f"{source.path}, {place}: {error}.") from None
        name = well_formed(str(values.get("id", f"{source.path.name}:{number}")))
        yield _SPLITS.get(str(split), UNSPLIT), Record(name, turns)


def _comment(values: Any, label: Callable[[dict[str, Any]], str]) -> Turn:
    match values:
        case {"sentences": list(given)}:
            pass
        case {"text": str(text)}:
            given = sentences(text)
        case _:
            raise EnsembleError('each comment needs a list of "sentences", or a "text"')
    acts = []
    for each in given:
        sentence = each if isinstance(each, dict) else {"text": each}
        if not isinstance(said := sentence.get("text"), str):
            raise EnsembleError('each sentence needs a "text" in quotes')
        if said.strip():
            acts.append(Act(well_formed(said).strip(), label(sentence)))
    speaker = "" if values.get("speaker") is None else well_formed(str(values["speaker"]))
    return Turn(speaker, join(act.text for act in acts), tuple(acts))
