"""A simulation as JSON, as transcripts and as a web page."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ..cli.output import reply_fields, visible
from ..errors import EnsembleError
from ..storage.corpus import Record, as_line
from ..storage.files import read_text, write_text
from ..text import well_formed
from .measures import OUTCOMES, measure, measure_corpus, tally
from .run import Exchange, Run, Simulation
from .summary import summarise


def as_json(simulation: Simulation) -> dict[str, Any]:
    """Plain values. With the same seed, only those whose keys end in "ms" differ between runs."""
    language, corpus = simulation.language, simulation.corpus

    def run_fields(run: Run) -> dict[str, Any]:
        tallies = {agent: asdict(tally(run, agent)) for agent in simulation.agents}
        return {
            "selector": run.selector,
            "agents": {agent: fared.pop("shares") | fared for agent, fared in tallies.items()},
            "measures": measure(run, language),
            "conversations": [list(map(_exchange_fields, talk)) for talk in run.conversations],
        }

    return {
        "language": language,
        "seed": simulation.seed,
        "corpus": measure_corpus(simulation.runs[0], language) if corpus else None,
        "runs": list(map(run_fields, simulation.runs)),
    }


def _exchange_fields(exchange: Exchange) -> dict[str, Any]:
    return {
        "user": exchange.message.text,
        **reply_fields(exchange.reply),
        "unasked": list(exchange.reply.unasked),
        "true_reply": exchange.true_reply,
    }


def write_transcripts(simulation: Simulation, path: str | Path, *, force: bool = False) -> None:
    """Write the conversations under the bot's own selector as a corpus."""
    records = (
        Record(
            f"simulation-{simulation.seed}-{number}",
            tuple(turn for each in conversation for turn in (each.message, each.answer)),
            language=simulation.language,
        )
        for number, conversation in enumerate(simulation.runs[0].conversations, 1)
    )
    _write(path, "".join(as_line(record) + "\n" for record in records), force)


def write_report(simulation: Simulation, path: str | Path, *, force: bool = False) -> None:
    """Write one HTML file that needs no network and runs no script."""
    pages = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Exactly `str`, since what a macro returns is a subclass that is already escaped.
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    template = pages.from_string(read_text(Path(__file__).with_name("report.html")))
    page = template.render(simulation=simulation, summary=summarise(simulation), outcomes=OUTCOMES)
    _write(path, page, force)


def check_output(path: str | Path, force: bool) -> Path:
    """The file to write, unless writing would fail or, without `force`, replace something."""
    file = Path(path).expanduser()
    try:
        if file.exists() and not file.is_file():
            raise EnsembleError(f"{path} is not a file: give a file's name.")
        if file.exists() and not force:
            raise EnsembleError(f"{path} exists: use another name, or --force to replace it.")
        folder = next(each for each in Path(os.path.realpath(file)).parents if each.exists())
    except OSError as error:
        raise EnsembleError(f"Cannot write {path}: {error.strerror}.") from None
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise EnsembleError(f"Cannot write {path}: {folder} is not a folder open to writing.")
    return file


def _write(path: str | Path, text: str, force: bool) -> None:
    write_text(check_output(path, force), well_formed(text))
