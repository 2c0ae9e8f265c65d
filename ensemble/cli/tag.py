"""`ensemble tag`."""

import sys
from argparse import Namespace
from typing import Any

from ..dialogue import Act
from ..errors import EnsembleError
from ..storage.corpus import Record
from ..storage.threads import read_threads
from .bots import chosen_bot
from .output import json_line, progress, visible, write_utf8

_AT_ONCE = 64  # threads


def main(options: Namespace) -> int:
    threads = read_threads(options.file.expanduser())
    bot = chosen_bot(options, warn=False)
    if failures := bot.registry.failures:  # it may be the tagger that was wanted
        raise EnsembleError(failures[0].error)
    write_utf8()
    for start in range(0, len(threads), _AT_ONCE):
        some = threads[start : start + _AT_ONCE]
        with progress(bot):
            tagged = bot.acts([each.sentences() for each in some])
        for thread, acts in zip(some, tagged, strict=True):
            print(json_line(_fields(thread, acts)) if options.json else _text(thread, acts))
    sys.stdout.flush()
    return 0


def _fields(thread: Record, tagged: list[list[Act]]) -> dict[str, Any]:
    """As `ensemble train` reads it."""
    comments = [
        {
            "speaker": turn.speaker or None,
            "sentences": [
                {"text": each.text, "act": each.act, "probability": round(each.probability, 4)}
                for each in acts
            ],
        }
        for turn, acts in zip(thread.turns, tagged, strict=True)
    ]
    return {"id": thread.id, "comments": comments}


def _text(thread: Record, tagged: list[list[Act]]) -> str:
    lines = [f"# {thread.id}"]
    for number, (turn, acts) in enumerate(zip(thread.turns, tagged, strict=True), 1):
        lines.append(f"{turn.speaker or number}:")
        lines += [f"  {each.act:10} {each.probability:.2f}  {each.text}" for each in acts]
    return "".join(visible(" ".join(line.splitlines())) + "\n" for line in lines)
