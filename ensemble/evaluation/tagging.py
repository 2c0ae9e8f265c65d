"""The table of `ensemble evaluate` for act-labelled conversations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..cli import output
from ..cli.output import plain
from ..errors import EnsembleError
from ..storage.acts import read_labelled
from ..storage.corpus import Record
from ..training.splits import split_labelled
from .acts import Confusion
from .chance import clopper_pearson


@dataclass(frozen=True)
class Tagging:
    path: Path
    confusion: Confusion

    def as_json(self) -> dict[str, Any]:
        found = self.confusion
        return {
            "file": str(self.path),
            "sentences": found.total(),
            "accuracy": found.accuracy,
            "interval": clopper_pearson(found.right, found.total()),
            "macro_f1": found.macro_f1,
            "acts": {act: score._asdict() for act, score in found.scores.items()},
        }

    def show(self) -> None:
        found = self.confusion
        rows = output.table("act", "sentences", "precision", "recall", "F1")
        for column in rows.columns[1:]:
            column.justify = "right"
        for act, (count, *shares) in found.scores.items():
            rows.add_row(act, f"{count:,}", *(f"{100 * share:.1f}" for share in shares))
        low, high = clopper_pearson(found.right, found.total())
        commonest = max(score.sentences for score in found.scores.values()) / found.total()
        output.console.print(plain(f"{self.path.name}: speech acts", "bold"), soft_wrap=True)
        output.console.print(rows)
        output.console.print(
            f"Macro-F1 {100 * found.macro_f1:.1f}. Accuracy {found.accuracy:.1%} ({low:.1%} to "
            f"{high:.1%}); the commonest act alone gives {commonest:.1%}.",
            soft_wrap=True,
        )


def conversations_of(path: Path, only_test: bool) -> Sequence[Record]:
    named = read_labelled(path)
    if not only_test:
        return [record for records in named.values() for record in records]
    if records := split_labelled(named).test:
        return records
    raise EnsembleError(f"The test part of {path} has no conversation to measure on.")
