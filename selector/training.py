"""Training a selector: each of its scorers in turn, through the same curriculum."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from time import monotonic

import torch

from ensemble.storage.weights import load_weights
from ensemble.training.examples import Example
from ensemble.training.lesson import Lesson, TooLittle
from ensemble.training.talks import Talks

from .curriculum import PAPER, Curriculum, Stage
from .model import FILE, Model
from .scorer import Scorer
from .validation import Trial, by_group, calibration, trials

_SHORT_ENDING = (
    Stage("conversation", 1, 1e-4, most=96, frozen=True),
    Stage("conversation", 1, 2e-5, most=192),
    Stage("scheduled sampling", 2, 2e-5, most=96),
)
_POOLED_SHARE = 0.13  # of the time that is left, when a reader follows
_FEWEST_JUDGED = 50
_ADAPTING = 0.3  # of the first learning rate, for weights that are trained already


def train(lesson: Lesson, added: Collection[str]) -> None:
    examples = lesson.examples()
    if min(map(len, examples)) < 2:
        raise TooLittle(f"{sum(map(len, examples))} examples are too few")
    talks = lesson.talks() if lesson.talks else Talks([], [])
    folder, resources = lesson.context.folder, lesson.context.resources
    encoder = resources.encoder_name
    adapts = not lesson.fresh and load_weights(folder / FILE)[1]["encoder"] == encoder
    torch.manual_seed(lesson.seed)
    model = Model.load(folder, resources, added) if adapts else Model(resources, encoder, added)
    pace = _ADAPTING if adapts else 1

    texts = [text for part in examples for each in part for text in each.texts()]
    steps = (step for part in talks for talk in part for step in talk.steps)
    texts += [text for query, gold, replies in steps for text in (query, gold, *replies) if text]
    with resources.task("Encoding the candidates") as report:
        model.encoder.keep(texts, report)
    if not adapts:
        centre = model.network.read(texts[:: len(texts) // 20_000 + 1]).vectors.mean(dim=0)
        for pooled in filter(None, (model.network, model.matcher)):
            pooled.centre.copy_(centre)

    def teach(scorer: Scorer, stages: Sequence[Stage], share: float, checked: int) -> None:
        name, end = type(scorer).__name__.lower(), lesson.deadline
        own = replace(
            lesson,
            name=f"the {name}",
            scratch=lesson.scratch / name,
            deadline=monotonic() + (end - monotonic()) * share,
        )
        first = replace(stages[0], learning_rate=stages[0].learning_rate * pace)
        Curriculum(scorer, examples, talks, checked).follow((first, *stages[1:]), own)

    paper = (replace(PAPER[0], epochs=lesson.epochs or PAPER[0].epochs), *PAPER[1:])
    teach(model.network, paper, _POOLED_SHARE if model.reader else 1, checked=1_000)
    if not adapts:
        line = calibration(model.network.scores, _trials(examples.validation), even=True)
        model.network.calibration.copy_(line)
    if model.matcher:
        first = Stage("utterance", lesson.epochs or 4, 2e-3, weight_decay=0.2)
        teach(model.matcher, (first, *_SHORT_ENDING), _POOLED_SHARE, checked=1_000)
    if model.reader:
        epochs = min(max(20_000 // len(examples.train), 1), 3)
        first = Stage("utterance", epochs, 1e-3, most=36_000)
        teach(model.reader, (first, *_SHORT_ENDING), 0.97, checked=150)
        calibrate(model, examples.validation, adapts)
    model.save(lesson.folder)


def calibrate(model: Model, validation: list[Example], adapts: bool) -> None:
    """Judged cases tell best what a score means. Without them, an inherited meaning is kept."""
    judged = [each for each in validation if each.grades]
    is_judged = len(judged) >= _FEWEST_JUDGED
    if is_judged or not adapts:
        given = _trials(judged if is_judged else validation)
        model.last.calibration.copy_(calibration(model.scores, given, even=not is_judged))


def _trials(examples: list[Example]) -> list[Trial]:
    return [trial for group in by_group(examples) for trial in trials(group, 300)]
