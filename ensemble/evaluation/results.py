"""Accuracies, the verdict that follows from them, and their mean over several files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal, get_args

from .chance import ALPHA, clopper_pearson, effective_cases, mcnemar

Test = Literal["judged", "next-turn", "agents"]
Kind = Literal["selector", "baseline", "ceiling", "agent"]
Outcome = Literal["better", "worse", "within chance"]

FEWEST_CASES = 20
"""An agent that is in fewer cases, and in under half of them, cannot be called the best."""


@dataclass(frozen=True, slots=True)
class Row:
    """One way of choosing, on the cases that it took part in."""

    name: str
    kind: Kind
    cases: float
    """In a mean, the effective number."""
    accuracy: float
    ahead: float
    """The share of those cases that the selector got right and this did not."""
    behind: float

    @property
    def interval(self) -> tuple[float, float]:
        return clopper_pearson(self.accuracy * self.cases, self.cases)

    @property
    def lead(self) -> float:
        """The selector's accuracy less this one, on the same cases."""
        return self.ahead - self.behind

    @property
    def selector_accuracy(self) -> float:
        return min(max(self.accuracy + self.lead, 0), 1)

    @property
    def p(self) -> float:
        return mcnemar(self.ahead * self.cases, self.behind * self.cases)

    @property
    def outcome(self) -> Outcome:
        """How the selector does against this row."""
        return "within chance" if self.p >= ALPHA else "better" if self.lead > 0 else "worse"


@dataclass(frozen=True, slots=True)
class Table:
    test: Test
    files: tuple[str, ...]
    """More than one in a mean."""
    rows: Sequence[Row]
    """The first is the selector's, which has every case."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    @property
    def agents(self) -> list[Row]:
        return [row for row in self.rows if row.kind == "agent"]

    @property
    def rivals(self) -> list[Row]:
        """The agents that are in enough cases to be called the best."""
        enough = min(FEWEST_CASES, self.rows[0].cases / 2)
        return [row for row in self.agents if row.cases >= enough or len(self.files) > 1]

    @property
    def best_agent(self) -> Row | None:
        """The one that does best against the selector, since their cases may differ."""
        return min(self.rivals, key=lambda row: (round(row.lead, 9), -row.p), default=None)


def paired(name: str, kind: Kind, own: Mapping[int, float], selector: Sequence[float]) -> Row:
    """A row from its credit for each case that it is in, and the selector's for all of them."""
    leads = [selector[number] - credit for number, credit in own.items()]
    ahead, behind = fmean(max(x, 0) for x in leads), fmean(max(-x, 0) for x in leads)
    return Row(name, kind, len(own), fmean(own.values()), ahead, behind)


def mean(tables: Sequence[Table]) -> Table:
    """Each file weighs the same. Where their agents differ, each file's best stands for them."""
    groups: dict[tuple[str, Kind], list[Row]] = {}
    same_agents = len({frozenset(row.name for row in table.agents) for table in tables}) == 1
    for table in tables:
        rows = [row for row in table.rows if same_agents or row.kind != "agent"]
        if not same_agents and (best := table.best_agent):
            rows.append(replace(best, name="each file's best"))
        for row in rows:
            groups.setdefault((row.name, row.kind), []).append(row)
    files = tuple(file for table in tables for file in table.files)
    warnings = [f"see the warning on {table.files[0]}." for table in tables if table.warnings]
    means = in_order(map(_mean_row, groups.values()))
    return Table(tables[0].test, files, means, warnings=warnings)


def in_order(rows: Iterable[Row]) -> list[Row]:
    """By kind, and the agents from the most accurate down."""

    def place(row: Row) -> tuple[int, float, str]:
        return get_args(Kind).index(row.kind), -row.accuracy * (row.kind == "agent"), row.name

    return sorted(rows, key=place)


def _mean_row(rows: Sequence[Row]) -> Row:
    return replace(
        rows[0],
        cases=effective_cases([row.cases for row in rows]),
        accuracy=fmean(row.accuracy for row in rows),
        ahead=fmean(row.ahead for row in rows),
        behind=fmean(row.behind for row in rows),
    )
