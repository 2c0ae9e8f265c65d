"""A simulation as a terminal shows it."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table as Grid

from ..cli import output
from ..cli.output import plain
from .run import Exchange, Simulation
from .summary import Table, summarise

_ERRORS_SHOWN = 10


def show(simulation: Simulation, console: Console = output.console) -> None:
    """Print the conversations, the first of them under the other selectors, and the summary."""

    def heading(text: str) -> None:
        console.print()
        console.print(plain(text, "bold"))

    own, *others = simulation.runs
    summary = summarise(simulation)
    console.print(plain(summary.headline))
    for number, conversation in enumerate(own.conversations, 1):
        heading(f"Conversation {number} under {own.selector}")
        console.print(_conversation(conversation))
    for run in others:
        heading(f"Conversation 1 again, under {run.selector}")
        console.print(_conversation(run.conversations[0]))
    for table in (summary.agents, summary.selectors, *([summary.wins] if others else [])):
        heading(table.title)
        console.print(_grid(table))
        if table.note:
            console.print(plain(table.note, "dim"))
    if summary.errors:
        heading("Errors")
        for error in summary.errors[:_ERRORS_SHOWN]:
            console.print(plain(error, "yellow"), soft_wrap=True)
        if rest := summary.errors[_ERRORS_SHOWN:]:
            console.print(plain(f"and {len(rest):,} more, which the report lists", "dim"))


def _conversation(exchanges: Sequence[Exchange]) -> Grid:
    grid = output.table("", "")
    grid.show_header = False
    grid.columns[0].min_width = 13  # so that most conversations line up
    for each in exchanges:
        grid.add_row(plain("user", "green"), plain(each.message.text))
        grid.add_row(plain(each.reply.agent or "(fallback)", "bold cyan"), plain(each.reply.text))
        if each.true_reply is not None:
            grid.add_row(plain("(true reply)"), plain(each.true_reply), style="dim")
    return grid


def _grid(table: Table) -> Grid:
    grid = output.table("")
    for column in table.columns:
        grid.add_column(plain(column), justify="right", overflow="fold")
    for row in table.rows:
        meaning = [plain(row.meaning, "dim")] if row.meaning else []
        grid.add_row(plain(row.label), *map(str, row.cells), *meaning)
    return grid
