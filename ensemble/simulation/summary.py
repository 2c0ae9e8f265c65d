"""The summary's tables and wording, which the terminal and the report share."""

from dataclasses import dataclass

from .measures import OUTCOMES, failures, measure, measure_corpus, tally
from .run import Simulation

_OUTCOME_LABELS = {"failed": "errors", "unasked": "not asked"}
_MEASURES = {
    "overlap": ("word overlap", ".1%", "F1 against the true reply"),
    "prefers_true": ("picks true reply", ".0%", "when it joins the candidates"),
    "repeats": ("repeats", ".0%", "said before in that dialogue"),
    "reused": ("reused", ".0%", "said before in any dialogue"),
    "echo": ("echo", ".0%", "words taken from the user"),
    "distinct_1": ("distinct-1", ".0%", "different words among all"),
    "distinct_2": ("distinct-2", ".0%", "the same for word pairs"),
    "words": ("length", ".1f", "words in a reply"),
    "questions": ("questions", ".0%", "replies that end with one"),
    "fallback": ("fallback", ".0%", "turns that no agent answered"),
}


@dataclass(frozen=True, slots=True)
class Cell:
    value: float | None
    form: str = ".0%"

    def __str__(self) -> str:
        return "–" if self.value is None else format(self.value, self.form)


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    cells: list[Cell]
    meaning: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    note: str
    columns: list[str]
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class Summary:
    headline: str
    agents: Table
    selectors: Table
    wins: Table
    errors: list[str]


def summarise(simulation: Simulation) -> Summary:
    own = simulation.runs[0]
    user = f"replaying {simulation.corpus.name}" if simulation.corpus else "played by a second bot"
    headline = (
        f"{_count(len(own.conversations), 'conversation')} and "
        f"{_count(len(own.exchanges), 'turn')}, with the user {user}. Seed {simulation.seed}."
    )
    turns = sum(len(run.exchanges) for run in simulation.runs)
    errors = [
        f"{failure.agent}, on {count:,} of all {turns:,} turns: {failure.error}"
        for failure, count in failures(simulation.runs).most_common()
    ]
    return Summary(headline, _agents(simulation), _selectors(simulation), _wins(simulation), errors)


def _agents(simulation: Simulation) -> Table:
    own, rows = simulation.runs[0], []
    reached: dict[str, list[str]] = {}
    for agent in simulation.agents:
        fared = tally(own, agent)
        times = Cell(fared.median_ms, ",.0f"), Cell(fared.max_ms, ",.0f")
        rows.append(Row(agent, [*map(Cell, fared.shares.values()), *times]))
        if unasked := fared.shares["unasked"]:
            reached.setdefault(f"{1 - unasked:.0%}", []).append(agent)
    reach = "".join(f" {share} reached {', '.join(names)}." for share, names in reached.items())
    return Table(
        f"Agents under {own.selector}",
        "Shares of the bot's turns. An agent loses when it answers and another is chosen." + reach,
        [*(_OUTCOME_LABELS.get(name, name) for name in OUTCOMES), "median ms", "max ms"],
        rows,
    )


def _selectors(simulation: Simulation) -> Table:
    runs, language = simulation.runs, simulation.language
    columns = [(run.selector, measure(run, language)) for run in runs]
    if simulation.corpus:
        columns.append(("corpus", measure_corpus(runs[0], language)))
    rows = [
        Row(label, [Cell(measures.get(key), form) for _, measures in columns], meaning)
        for key, (label, form, meaning) in _MEASURES.items()
        if any(measures.get(key) is not None for _, measures in columns)
    ]
    if simulation.corpus:
        note = (
            "Each selector held the conversations itself, with the same agents and the same user's"
            " lines. The true replies are an independent measure, unless the bot learned from"
            " this corpus, but telling them from others is what a trained selector practises."
            " 'corpus' describes the true replies themselves."
        )
    else:
        note = (
            "Each selector held the conversations itself, with the same agents, openings and"
            " simulated user, so they part at the first reply that differs. These figures show"
            " habits, not quality: only a replayed corpus has true replies to compare with."
        )
    # Two standard errors of a share near a half.
    replies = len(runs[0].exchanges)
    note += f" Over {_count(replies, 'turn')}, a share of turns may be off by"
    note += f" {100 / replies**0.5:.0f} points."
    return Table("Replies under each selector", note, [name for name, _ in columns], rows)


def _wins(simulation: Simulation) -> Table:
    rows = [
        Row(agent, [Cell(tally(run, agent).shares["won"]) for run in simulation.runs])
        for agent in simulation.agents
    ]
    return Table("Wins under each selector", "", [run.selector for run in simulation.runs], rows)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
