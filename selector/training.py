"""Training a selector: the paper's network, and then the reader, through the same curriculum."""

from dataclasses import replace
from time import monotonic

import torch

from ensemble.storage.weights import load_weights
from ensemble.training.examples import Example, Examples
from ensemble.training.lesson import Lesson, TooLittle
from ensemble.training.talks import Talks

from .curriculum import PAPER, Curriculum, Stage
from .model import FILE, Model
from .validation import Trial, by_group, calibration, trials

_NETWORK_SHARE = 0.15  # of a limited time, when a reader follows
_FEWEST_JUDGED = 50
_ADAPTING = 0.3  # of the first learning rate, for weights that are trained already


def train(lesson: Lesson, with_reader: bool) -> None:
    examples = lesson.examples()
    if min(map(len, examples)) < 2:
        raise TooLittle(f"{sum(map(len, examples))} examples are too few")
    talks = lesson.talks() if lesson.talks else Talks([], [])
    folder, resources = lesson.context.folder, lesson.context.resources
    encoder = resources.encoder_name
    adapts = not lesson.fresh and load_weights(folder / FILE)[1]["encoder"] == encoder
    torch.manual_seed(lesson.seed)
    if adapts:
        model = Model.load(folder, resources, with_reader)
    else:
        model = Model(resources, encoder, with_reader)
    rate = PAPER[0].learning_rate * (_ADAPTING if adapts else 1)

    texts = [text for part in examples for each in part for text in each.texts()]
    steps = (step for part in talks for talk in part for step in talk.steps)
    texts += [text for query, gold, replies in steps for text in (query, gold, *replies) if text]
    with resources.task("Encoding the candidates") as report:
        model.encoder.keep(texts, report)
    if not adapts:
        sample = texts[:: len(texts) // 20_000 + 1]
        model.network.centre.copy_(model.network.read(sample).vectors.mean(dim=0))

    first = replace(PAPER[0], epochs=lesson.epochs or PAPER[0].epochs, learning_rate=rate)
    share = _NETWORK_SHARE if model.reader else 1
    # The network has more epochs than the reader, and would learn repeated cases by heart.
    cases = {id(each): each for each in examples.train if each.grades}.values()
    once = [*(each for each in examples.train if not each.grades), *cases]
    curriculum = Curriculum(model.network, examples._replace(train=once), talks, checked=1_000)
    curriculum.follow((first, *PAPER[1:]), _part_of(lesson, "network", share))
    if not adapts:
        line = calibration(model.network.scores, _trials(examples.validation), even=True)
        model.network.calibration.copy_(line)
    if model.reader:
        curriculum = Curriculum(model.reader, examples, talks, checked=150)
        curriculum.follow(_reader_stages(examples, rate), _part_of(lesson, "reader", 0.97))
        calibrate(model, examples.validation, adapts)
    model.save(lesson.folder)


def calibrate(model: Model, validation: list[Example], adapts: bool) -> None:
    """Judged cases tell best what a score means. Without them, an inherited meaning is kept."""
    judged = [each for each in validation if each.grades]
    is_judged = len(judged) >= _FEWEST_JUDGED
    if is_judged or not adapts:
        given = _trials(judged if is_judged else validation)
        model.last.calibration.copy_(calibration(model.scores, given, even=not is_judged))


def _reader_stages(examples: Examples, rate: float) -> list[Stage]:
    """The paper's stages, shortened: an example costs the reader far more."""
    epochs = min(max(20_000 // len(examples.train), 1), 3)
    return [
        Stage("utterance", epochs, rate, most=36_000),
        Stage("conversation", 1, 1e-4, most=96, frozen=True),
        Stage("conversation", 1, 2e-5, most=192),
        Stage("scheduled sampling", 2, 2e-5, most=96),
    ]


def _part_of(lesson: Lesson, name: str, share: float) -> Lesson:
    deadline = monotonic() + (lesson.deadline - monotonic()) * share
    return replace(lesson, name=f"the {name}", scratch=lesson.scratch / name, deadline=deadline)


def _trials(examples: list[Example]) -> list[Trial]:
    return [trial for group in by_group(examples) for trial in trials(group, 300)]
