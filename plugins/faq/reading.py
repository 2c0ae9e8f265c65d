"""From corpus files to questions and answers, with no word of an answer lost."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby
from pathlib import Path

from ensemble import BotError, EnsembleError, Turn
from ensemble.dialogue import MAX_LENGTH
from ensemble.storage.corpus import corpus_files, is_bot
from ensemble.storage.corpus.omissions import Omissions
from ensemble.storage.corpus.plain_text import named_turns
from ensemble.storage.corpus.reader import is_plain_text, read_as_written
from ensemble.storage.corpus.source import Source, read_source
from ensemble.text import fingerprint

MAX_QUESTIONS = 50_000
_MEGABYTES = 50
_HEADING = re.compile(r"\n\s*\n([^\n:：]{0,40}[^\W\d])\Z")

Pairs = dict[str, tuple[str, str]]
"""Each question and its answer, by the question's fingerprint."""


def read_faq(groups: Sequence[Sequence[Path]]) -> Pairs:
    """A later group's answer to a question replaces the earlier one, for every paraphrase."""
    pairs: Pairs = {}
    for paths in groups:
        try:
            own = _read([file for path in paths for file in corpus_files(path)])
        except EnsembleError as error:
            raise BotError(str(error)) from None
        newer = {pairs[key][1]: own[key][1] for key in own if key in pairs}
        pairs = {key: (asked, newer.get(old, old)) for key, (asked, old) in pairs.items()} | own
    if len(pairs) > MAX_QUESTIONS:
        raise BotError(f"The FAQ has over {MAX_QUESTIONS:,} questions.")
    return pairs


def _read(files: Sequence[Path]) -> Pairs:
    pairs: Pairs = {}
    for file in files:
        source = read_source(file, _MEGABYTES, Omissions())
        dialogues = (
            [_labelled(source)]
            if is_plain_text(source)
            else [record.turns for record in read_as_written(source)]
        )
        found = [pair for turns in dialogues for pair in _exchanges(turns)]
        if not found:
            raise EnsembleError(f"{file} holds no question with an answer.")
        for question, answer in found:
            if not question:
                question, fault = answer, "gives no question for"
            elif not answer:
                fault = "gives no answer to"
            elif len(answer) > MAX_LENGTH:
                fault = f"has over {MAX_LENGTH:,} characters in the answer to"
            elif pairs.setdefault(fingerprint(question), (question, answer))[1] != answer:
                fault = "gives a second answer to"
            else:
                continue
            raise EnsembleError(f"{file} {fault}: {question[:80]}")
        source.omissions.warn(file)
    return pairs


def _exchanges(turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
    """Several questions in a row are paraphrases, and several answers are one."""
    turns = list(dropwhile(is_bot, turns))
    runs = groupby(turns, key=lambda turn: turn.speaker == turns[0].speaker)
    texts = [[turn.text.strip() for turn in run] for _, run in runs]
    for questions, answer in zip(texts[::2], [*texts[1::2], []], strict=False):
        said = "\n".join(answer).strip()
        yield from ((each, said) for each in questions if each or said)


def _labelled(source: Source) -> list[Turn]:
    """Only the first two labels, such as Q and A, are speakers: "Monday: closed" is text."""
    speakers = (turn.speaker.rstrip("0123456789 ") for turn in named_turns(source.tidy.split("\n")))
    labels = "|".join(map(re.escape, list(dict.fromkeys(speakers))[:2]))
    _, *pieces = re.split(rf"(?m)^[ \t]*({labels}) ?\d*[:：]", source.tidy) if labels else [""]
    turns = [Turn(a, b.strip()) for a, b in zip(pieces[::2], pieces[1::2], strict=True)]
    for turn in turns[:-1]:
        if heading := _HEADING.search(turn.text):
            cause = "may be a heading or the end of an answer: delete it, or add a full stop"
            raise EnsembleError(f'{source.path}: "{heading[1]}" {cause}.')
    return turns
