"""Following a recipe: each part in turn is measured, trained, measured again, and kept or not."""

import logging
import tempfile
from contextlib import nullcontext
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Self

import torch

from ..engine.bot import load
from ..errors import EnsembleError, describe
from ..storage.corpus import Record
from ..storage.folder import BotFolder
from .clock import Clock, OutOfTime
from .data import Data
from .examples import selector_examples
from .lesson import Lesson, Measure, TooLittle
from .plan import (
    SELECTOR,
    SELECTOR_REPLIES,
    WORDS,
    Learner,
    base_bot,
    chosen,
    learners,
    new_settings,
)
from .recipe import SCRATCH, Recipe
from .talks import selector_talks
from .team import agreed, team
from .workshop import Workshop, remove

log = logging.getLogger(__name__)

KEPT = "trained"


@dataclass(frozen=True)
class Result:
    """What became of a part, with its measures on the test part."""

    outcome: str
    before: Measure | None = None
    after: Measure | None = None

    @classmethod
    def of(cls, outcome: str, *measures: list[object] | None) -> Self:
        return cls(outcome, *(each and Measure(*each) for each in measures))  # type: ignore[arg-type]


def train(
    recipe: Recipe, out: Path, *, device: str | None = None, clock: Clock | None = None
) -> dict[str, Result]:
    """Write a new bot folder, or finish one. Of several processes, only the first has results."""
    try:
        return Run(recipe, Workshop(out), device, clock or Clock()).finish()
    except OSError as error:
        raise EnsembleError(f"Cannot write {error.filename or out}: {error.strerror}.") from error


class Run:
    def __init__(self, recipe: Recipe, shop: Workshop, device: str | None, clock: Clock) -> None:
        self.recipe = recipe
        self.shop = shop
        self.clock = clock
        self.data = Data(recipe.corpus, recipe.cases, recipe.acts)
        base = base_bot(recipe, self.data)
        start = load(base, device=device)
        if failures := start.registry.failures:
            raise EnsembleError(failures[0].error)
        self.device = start.settings.device
        self.team = team(self.device)
        able = learners(start, BotFolder.open(base))
        self.names = chosen(recipe, able)
        self.team.wait_for_everyone()
        if self.team.is_main_process:
            settings = new_settings(recipe, base, shop.out, [able[name] for name in self.names])
            shop.begin(recipe.model_dump_json() + self.data.digest(), settings)
        self.team.wait_for_everyone()
        self._open()

    def _open(self) -> None:
        self.bot = load(self.shop.draft, device=self.device)
        self.bot.resources.progress = self.clock
        self.folder = BotFolder.open(self.shop.draft)
        self.learners = learners(self.bot, self.folder)

    def finish(self) -> dict[str, Result]:
        done = self.shop.results()
        if done:
            log.info("Going on after %s.", ", ".join(done))
        waiting = [name for name in self.names if name not in done]
        while waiting:
            efforts = [self.learners[name].effort for name in waiting if self._is_wanted(name)]
            learner = self.learners[waiting.pop(0)]
            log.info(
                "Part %d of %d: %s.", len(self.names) - len(waiting), len(self.names), learner.name
            )
            try:
                result = self._teach(learner, learner.effort / max(sum(efforts), learner.effort))
            except (EnsembleError, OSError):
                raise
            except Exception as error:
                raise EnsembleError(f"{learner.name} failed to train: {describe(error)}") from error
            if self.team.is_main_process:
                self.shop.record(learner.name, astuple(result))
            self.team.wait_for_everyone()
            if learner.name == WORDS:
                self._open()  # the parts share the word vectors that they first find
        if not self.team.is_main_process:
            return {}
        results = {name: Result.of(*values) for name, values in self.shop.results().items()}
        for name, result in results.items():
            if result.outcome == KEPT:
                self._complete(self.learners[name])
        self.shop.finish()
        return results

    def _is_wanted(self, name: str) -> bool:
        enough = self.data.replies >= SELECTOR_REPLIES or bool(self.recipe.cases)
        return name != SELECTOR or enough or self.recipe.only is not None

    def _teach(self, learner: Learner, share_of_time: float) -> Result:
        if not self._is_wanted(learner.name):
            return Result(f"unchanged: under {SELECTOR_REPLIES:,} replies, and not asked for")
        now, folder = monotonic(), self.shop.out / learner.place
        if self.team.is_main_process:
            remove(folder)  # what a killed run may have left
        self.team.wait_for_everyone()
        if (seconds := agreed(self.team, self.clock.end - now)) <= 0:
            return Result("unchanged: no time left")
        with tempfile.TemporaryDirectory() as spare:
            # Every process trains the same part, and only the first one's is kept.
            own = folder if self.team.is_main_process else Path(spare, folder.name)
            lesson = self._lesson(learner, own, now + 0.9 * seconds * share_of_time)
            before = [None, None] if lesson.fresh else self._measures(learner)
            self.team.wait_for_everyone()
            torch.manual_seed(lesson.seed)
            try:
                learner.part.train(lesson)
            except TooLittle as reason:
                return Result(f"unchanged: {reason}", before[1])
        after = self._measures(learner)
        if before[0] and after[0] and after[0].is_worse_than(before[0]):
            remove(folder)
            return Result("unchanged: worse on the validation part", before[1], after[1])
        return Result(KEPT, before[1], after[1])

    def _records(self, learner: Learner, piece: str) -> list[Record]:
        return self.data.labelled(piece) if learner.tags else self.data.of(learner.name, piece)

    def _lesson(self, learner: Learner, folder: Path, deadline: float) -> Lesson:
        scratch = self.shop.scratch / learner.name
        return Lesson(
            name=learner.name,
            context=learner.context(),
            folder=folder,
            scratch=scratch,
            train=self._records(learner, "train"),
            validation=self._records(learner, "validation"),
            sibling=partial(self.folder.stored, "agents"),
            examples=partial(selector_examples, self.bot, self.data, scratch, deadline),
            fresh=self.recipe.start == SCRATCH,
            seed=self.recipe.seed,
            epochs=self.recipe.epochs.get(learner.name),
            avoid=self.recipe.avoid,
            deadline=deadline,
            talks=partial(selector_talks, self.bot, self.data, scratch, deadline),
        )

    def _measures(self, learner: Learner) -> list[Measure | None]:
        """On the validation part and the test part, with the part built as for a chat."""
        if not (self.team.is_main_process and hasattr(learner.part, "measure")):
            return [None, None]
        # An index can wait for the first chat, but no weights may be kept unmeasured.
        limit = self.clock.enforced if hasattr(learner.part, "complete") else nullcontext
        try:
            with limit():
                part = learner.part.build(learner.context())
                pieces = (self._records(learner, piece) for piece in ("validation", "test"))
                return [part.measure(records) for records in pieces]
        except OutOfTime:
            return [None, None]

    def _complete(self, learner: Learner) -> None:
        """A part that stores dialogues gets the held-out ones too, now that all is measured."""
        if hasattr(learner.part, "complete"):
            learner.part.complete(
                self.shop.out / learner.place, self.data.of(learner.name, "held_out")
            )
            try:
                with self.clock.enforced():
                    learner.part.build(learner.context())  # so that the first chat need not index
            except OutOfTime:
                log.info("%s will finish its index at the first chat.", learner.name)
