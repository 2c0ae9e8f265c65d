"""Neural Response Selection (section 3)."""

from collections.abc import Sequence
from typing import cast

from pydantic import Field

import ensemble
from ensemble.evaluation.next_turn import next_turn_cases
from ensemble.storage.corpus import Record
from ensemble.training.lesson import Lesson, Measure

from .model import ADDED, Model
from .scorer import TURNS, Contest

_FLOOR = 0.1
_MEASURED = 500


class Nrs(ensemble.Selector):
    class Settings(ensemble.Settings):
        floor: float | None = Field(None, ge=0, le=1)
        reader: bool = True

        @property
        def added(self) -> tuple[str, ...]:
            return ADDED if self.reader else ()

    settings: Settings
    effort = 8

    def __init__(self) -> None:
        folder, resources = self.context.folder, self.context.resources
        self.model = Model.load(folder, resources, self.settings.added).for_scoring()
        usual = _FLOOR if self.model.reader else 0  # the network alone cannot tell a poor reply
        self.floor = usual if self.settings.floor is None else self.settings.floor

    def score(self, dialogue: ensemble.Dialogue, texts: Sequence[str]) -> Sequence[float]:
        return self.score_all([(dialogue, texts)])[0]

    def score_all(
        self, cases: Sequence[tuple[ensemble.Dialogue, Sequence[str]]]
    ) -> list[Sequence[float]]:
        contests = [
            Contest([turn.text for turn in dialogue.turns[-TURNS:]], texts)
            for dialogue, texts in cases
            if texts
        ]
        chances = iter(self.model.chances(contests))
        return [next(chances) if texts else [] for _, texts in cases]

    @classmethod
    def train(cls, lesson: Lesson) -> None:
        from .training import train

        settings = cast(Nrs.Settings, lesson.context.settings)
        train(lesson, settings.added)

    def measure(self, records: Sequence[Record]) -> Measure | None:
        cases = list(next_turn_cases(records, _MEASURED))
        won = []
        with self.context.resources.task("Measuring the selector") as report:
            for start in range(0, len(cases), 64):
                scores = self.model.chances([Contest(*each) for each in cases[start : start + 64]])
                won += [gold > max(others) for gold, *others in scores]
                report(len(won), len(cases))
        return Measure("% right of ten", 100 * sum(won) / len(won)) if won else None
