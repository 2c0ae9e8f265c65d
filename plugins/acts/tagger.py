"""The tagger as a part of a bot."""

from collections.abc import Sequence
from typing import cast

import ensemble
from ensemble.dialogue import ACTS, Threads
from ensemble.evaluation.acts import confusion
from ensemble.resources.adapters import merge
from ensemble.storage.corpus import Record
from ensemble.training.lesson import Lesson, Measure

from .model import Design, Sentence, Stored


class SpeechActs(ensemble.Tagger):
    Settings = Design

    def __init__(self) -> None:
        self.model = Stored.load(self.context.folder, self.context.resources).eval()
        merge(self.model)

    def tag(self, threads: Threads) -> list[list[list[ensemble.Act]]]:
        flat = [[Sentence(text, n) for n, texts in enumerate(t) for text in texts] for t in threads]
        chances, tags = self.model.chances(flat).max(dim=1)
        found = zip([ACTS[tag] for tag in tags.tolist()], chances.tolist(), strict=True)
        return [
            [[ensemble.Act(text, *next(found)) for text in comment] for comment in thread]
            for thread in threads
        ]

    @classmethod
    def train(cls, lesson: Lesson) -> None:
        from .training import train

        train(cast(Design, lesson.context.settings), lesson).save(lesson.folder)

    def measure(self, records: Sequence[Record]) -> Measure | None:
        return Measure("macro-F1", 100 * confusion(self.tag, records).macro_f1) if records else None
