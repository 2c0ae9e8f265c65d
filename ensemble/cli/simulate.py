"""`ensemble simulate`."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from os.path import realpath

from ..engine.bot import load
from ..errors import EnsembleError
from ..simulation import as_json, show, simulate, write_report, write_transcripts
from ..simulation.export import check_output
from .bots import chosen_bot
from .output import errors, json_line, plain, progress, write_utf8


def main(options: Namespace) -> int:
    _check_outputs(options)
    bot = user = chosen_bot(options, warn=False)
    altered = options.plugin or options.only or options.selector
    if options.user and (options.user != (options.bot or "en") or altered):
        with redirect_stdout(sys.stderr):  # what a plugin prints is not a result
            user = load(options.user, device=options.device)
    given = {
        key: value
        for key in ("dialogues", "turns", "seed", "compare")
        if (value := getattr(options, key)) is not None
    }
    if options.compare == ["none"]:
        given["compare"] = []
    with progress(bot, user):
        simulation = simulate(bot, options.replay or user, **given)

    write_utf8()
    try:
        if options.json:
            print(json_line(as_json(simulation)), flush=True)
        else:
            show(simulation)
    finally:  # a reader that stops early, as `| head` does, still gets the files
        for file, write in (options.transcripts, write_transcripts), (options.report, write_report):
            if file:
                write(simulation, file, force=options.force)
                errors.print(plain(f"Wrote {file}.", "dim"))
    return 0


def _check_outputs(options: Namespace) -> None:
    """Before the long run, so that a wrong name does not waste it."""
    if options.transcripts and not options.transcripts.name.endswith((".jsonl", ".jsonl.gz")):
        raise EnsembleError(f"{options.transcripts}: a transcript's name ends in .jsonl.")
    taken = {realpath(options.replay.expanduser())} if options.replay else set()
    for file in filter(None, (options.transcripts, options.report)):
        if (real := realpath(file.expanduser())) in taken:
            raise EnsembleError(f"{file} is named twice: give each file a name of its own.")
        taken.add(real)
        check_output(file, options.force)
