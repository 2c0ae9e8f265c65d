"""The paper's three phases (sections 3.3 to 3.5 and 4.3), for any scorer."""

import logging
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Literal, TypeVar

import torch

from ensemble.resources.device import has_fast_bfloat16
from ensemble.training.examples import Example, Examples
from ensemble.training.lesson import Lesson, Measure
from ensemble.training.loop import Schedule, fit
from ensemble.training.talks import EXCHANGES, Talk, Talks
from ensemble.training.team import agreed, team

from .histories import after_own_replies, after_picks
from .scorer import Scorer
from .validation import accuracy, by_group, trials

log = logging.getLogger("ensemble.selector")
T = TypeVar("T")
Batch = Callable[[], Sequence[Example]]
"""Made when its turn comes, since the scorer's picks change as it learns."""

_UTTERANCE_SHARE = 0.88  # of a limited time


@dataclass(frozen=True)
class Stage:
    phase: Literal["utterance", "conversation", "scheduled sampling"]
    epochs: int
    learning_rate: float
    most: int | None = None
    """Examples from each group in an epoch."""
    frozen: bool = False
    """Whether only the last block learns."""
    weight_decay: float = 0.05


PAPER = (
    Stage("utterance", 10, 1e-3),
    Stage("conversation", 3, 1e-3, frozen=True),
    Stage("conversation", 7, 1e-4),
    Stage("scheduled sampling", 10, 1e-4),
)


class Curriculum:
    def __init__(self, scorer: Scorer, examples: Examples, talks: Talks, checked: int) -> None:
        """`checked` is how many validation examples of each group are scored after an epoch."""
        self.scorer = scorer
        self.examples = examples
        self.talks = talks
        self._checked = checked
        self._picking = 0.0

    def follow(self, stages: Sequence[Stage], lesson: Lesson) -> None:
        """A stage after the first is undone if it does not help."""
        crew, best, weights = team(lesson.context.resources.device), -1.0, {}
        for number, stage in enumerate(stages):
            if number and (not self.talks.train or agreed(crew, lesson.deadline - monotonic()) < 0):
                log.info("No time or no reserved dialogues are left for the %s phase.", stage.phase)
                return
            left = len(stages) - number
            share = 1 / left if number else _UTTERANCE_SHARE
            own = replace(
                lesson,
                name=f"{lesson.name}, {stage.phase} phase",
                scratch=lesson.scratch / f"stage-{number}",
                deadline=monotonic() + (lesson.deadline - monotonic()) * share,
            )
            if (score := self._learn(stage, own)) > best:
                best, weights = score, deepcopy(self.scorer.state_dict())
            else:
                log.info("That stage did not help, and is undone.")
                self.scorer.load_state_dict(weights)

    def _learn(self, stage: Stage, lesson: Lesson) -> float:
        def on_step(done: float) -> None:
            self._picking = done

        schedule = Schedule(stage.epochs, stage.learning_rate, stage.weight_decay)
        if stage.phase == "scheduled sampling":  # it is not over until every history is of picks
            schedule = replace(schedule, patience=stage.epochs)
        self.scorer.requires_grad_(not stage.frozen).last_block().requires_grad_(True)
        return fit(
            self.scorer,
            partial(self._batches, stage),
            lambda batch: self.scorer.loss(batch()),
            self._validate,
            schedule,
            lesson,
            on_step,
        )

    def _batches(self, stage: Stage) -> list[Batch]:
        """Each is from one group, so that style does not give the gold reply away."""
        size, talks = self.scorer.batch_size, self.talks.train
        if stage.phase == "scheduled sampling":
            most = stage.most and stage.most // EXCHANGES
            chunks = _chunks(by_group(talks), -(-size // EXCHANGES), most)
            return [partial(self._sampled, chunk) for chunk in chunks]
        examples = self.examples.train
        if stage.phase == "conversation":
            examples = [
                example for talk in talks for example in after_own_replies(talk)
            ] or examples
        return [partial(list, chunk) for chunk in _chunks(by_group(examples), size, stage.most)]

    def _sampled(self, talks: Sequence[Talk]) -> list[Example]:
        self.scorer.eval()
        examples = after_picks(
            self.scorer, talks, (torch.rand(len(talks)) < self._picking).tolist()
        )
        self.scorer.train()
        torch.clear_autocast_cache()  # it holds weights that were cast without their gradients
        return examples

    def _validate(self) -> Measure:
        """On gold histories, and as one more group on histories of the scorer's own picks."""
        device, talks = self.scorer.encoder.device, self.talks.validation
        with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
            own = after_picks(self.scorer, talks, [True] * len(talks))
            groups = [*by_group(self.examples.validation), own]
            given = [trial for group in groups for trial in trials(group, self._checked)]
            return Measure("% right", accuracy(self.scorer, given))


def _chunks(groups: Sequence[Sequence[T]], size: int, most: int | None) -> list[list[T]]:
    """Shuffled, within each group and among them."""
    chunks = [
        [group[i] for i in chunk.tolist()]
        for group in groups
        for chunk in torch.randperm(len(group))[:most].split(size)
    ]
    return [chunks[i] for i in torch.randperm(len(chunks))]
