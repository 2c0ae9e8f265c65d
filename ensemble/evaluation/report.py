"""The tables in words, for a terminal and as JSON."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table as Grid

from ..cli import output
from ..cli.output import plain
from .critic import PARAPHRASE
from .results import FEWEST_CASES, Row, Table

_TITLES = {
    "judged": "a good reply among those judged",
    "next-turn": "the true next turn out of ten",
    "agents": "a reply close to the true one",
}
_LABELS = {"selector": "selector ({})", "agent": "{} alone"}
_PROXY = (
    f"A reply is right when its meaning has a cosine over {PARAPHRASE} with the true reply's. This"
    " is a strict proxy: most good replies differ from the one that was said, and count as wrong."
    " So does an agent's silence."
)
_UNEVEN = (
    "Some agents are in only some of the cases. Each is compared with the selector on its own"
    " cases (the last column), and the best is the one that does best against it."
)


def show(tables: Sequence[Table], console: Console = output.console) -> None:
    for number, table in enumerate(tables):
        if number:
            console.print()
        console.print(plain(_title(table), "bold"), soft_wrap=True)
        console.print(_grid(table))
        for note in _notes(table):
            console.print(plain(note, "dim"))
        for warning in table.warnings:
            console.print(plain(f"Warning: {warning}", "yellow"), soft_wrap=True)
        if line := verdict(table):
            console.print(plain(line, "bold"), soft_wrap=True)


def as_json(tables: Sequence[Table]) -> list[dict[str, Any]]:
    return [
        {
            "test": table.test,
            "files": list(table.files),
            "rows": [_fields(row) for row in table.rows],
            "verdict": (best := table.best_agent)
            and {"agent": best.name, "outcome": best.outcome, "p": best.p, "text": verdict(table)},
            "left_out": dict(table.left_out),
            "notes": _notes(table),
            "warnings": list(table.warnings),
        }
        for table in tables
    ]


def verdict(table: Table) -> str | None:
    if not (best := table.best_agent):
        return None
    p = "p < 0.001" if best.p < 0.001 else f"p = {best.p:.3f}"
    rival = f"the best agent alone ({best.name})"
    figures = f"{best.selector_accuracy:.1%} against {best.accuracy:.1%}"
    if best.cases < table.rows[0].cases and len(table.files) == 1:
        figures += f" on that agent's {best.cases:,} cases"
    return {
        "better": f"The selector beats {rival}: {figures}, {p}.",
        "worse": f"The selector does not beat {rival}: {figures}, {p}.",
        "within chance": f"The selector is not shown to beat {rival}: {figures} is within"
        f" chance, {p}.",
    }[best.outcome]


def _title(table: Table) -> str:
    if len(table.files) > 1:
        return f"Mean of {len(table.files)} files: {_TITLES[table.test]}"
    cases = table.rows[0].cases
    return f"{table.files[0]}: {_TITLES[table.test]}, {cases:,} case{'s' * (cases != 1)}"


def _is_uneven(table: Table) -> bool:
    return any(row.cases != table.rows[0].cases for row in table.rows)


def _grid(table: Table) -> Grid:
    uneven = _is_uneven(table)
    grid = output.table("")
    for column in ("right", "95% interval", *["cases", "selector"] * uneven):
        grid.add_column(column, justify="right", overflow="fold")
    for row in table.rows:
        cells = [f"{row.accuracy:.1%}", "{:.1%} to {:.1%}".format(*row.interval)]
        cells += [f"{row.cases:,.0f}", f"{row.selector_accuracy:.1%}"] * uneven
        label = _LABELS.get(row.kind, "{}").format(row.name)
        grid.add_row(plain(label), *cells, style="bold" if row.kind == "selector" else "")
    return grid


def _notes(table: Table) -> list[str]:
    notes = []
    if table.left_out:
        counts = ", ".join(f"{what} ({count:,})" for what, count in table.left_out.items())
        notes.append(f"Left out: {counts}.")
    if len(table.files) > 1:
        notes.append("Each file weighs the same, whatever its size.")
        if _is_uneven(table):
            notes.append("A row covers only its own cases, and 'cases' is their effective number.")
    elif _is_uneven(table):
        notes.append(_UNEVEN)
    if table.test == "agents":
        notes.append(_PROXY)
        if not any(row.accuracy for row in table.rows):
            notes.append("No reply came that close, so this table tells nothing: try more cases.")
    if rare := len(table.agents) - len(table.rivals):
        notes.append(
            f"The verdict passes over agents in under {FEWEST_CASES} cases and under half of"
            f" them ({rare:,})."
        )
    if table.test == "judged" and not table.agents:
        notes.append('No "system" is named, so there is no best agent to compare with.')
    return notes


def _fields(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "kind": row.kind,
        "cases": round(row.cases, 1),
        "accuracy": round(row.accuracy, 6),
        "interval": [round(end, 6) for end in row.interval],
        "selector_accuracy": round(row.selector_accuracy, 6),
        "p": row.p,
    }
