"""Training a tagger: in the slides' two steps, or both at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from time import monotonic

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils import parametrize

from ensemble.dialogue import ACTS
from ensemble.evaluation.acts import Confusion
from ensemble.resources.vocabulary import Vocabulary
from ensemble.storage.corpus import Record
from ensemble.text.styles import restyled
from ensemble.training.lesson import Lesson, Measure, TooLittle
from ensemble.training.loop import Schedule, fit

from .encoders import Lstm, tokens
from .graphs import WINDOW, windows
from .model import Design, Model, Sentence, Stored, Window

_BATCH = 96  # sentences
_WORDS = 8_000
_EPOCHS = {"transformer": 3, "lstm": 6}
_RATES = {"transformer": 1e-3, "lstm": 4e-3}
_ADAPTING = 0.3  # of the learning rate
_FEWEST = 50  # sentences

Loss = Callable[[Sequence[Window], Tensor], Tensor]


def train(design: Design, lesson: Lesson, *, varied: bool = True) -> Stored:
    """If `varied`, case, punctuation and the windows' lengths are, as they will be in a chat."""
    count = sum(map(len, threads_of(lesson.train)))
    if count < _FEWEST or not lesson.validation:
        raise TooLittle(f"it needs {_FEWEST} labelled sentences, in 10 conversations")
    folder, resources = lesson.context.folder, lesson.context.resources
    adapts = not lesson.fresh and Stored.is_of(folder, design, resources.encoder_name)
    model = Stored.load(folder, resources) if adapts else _untrained(design, lesson)
    rate = _RATES[design.encoder] * (_ADAPTING if adapts else 1)
    schedule = Schedule(lesson.epochs or _EPOCHS[design.encoder], rate, weight_decay=0.01)
    if design.joint:
        train_jointly(model, schedule, lesson, varied)
    else:
        halfway = (monotonic() + lesson.deadline) / 2
        train_encoder(model, schedule, replace(lesson, deadline=halfway), varied)
        train_crf(model, replace(lesson, scratch=lesson.scratch / "crf"), varied)
    return model


def train_jointly(model: Model, schedule: Schedule, lesson: Lesson, varied: bool) -> None:
    def loss(some: Sequence[Window], tags: Tensor) -> Tensor:
        return model.crf.marginal_loss(*model.read(some), tags)

    _fit(model, model, loss, schedule, lesson, varied)


def train_encoder(model: Model, schedule: Schedule, lesson: Lesson, varied: bool) -> None:
    """Step 1: each sentence is classified alone."""

    def loss(some: Sequence[Window], tags: Tensor) -> Tensor:
        return cross_entropy(model.crf.factors(*model.read(some)).nodes, tags)

    structure, model.structure = model.structure, "NO-NO"
    _fit(model, model, loss, schedule, lesson, varied)
    model.structure = structure


def train_crf(model: Model, lesson: Lesson, varied: bool) -> None:
    """Step 2: the encoder stays as it is."""

    def loss(some: Sequence[Window], tags: Tensor) -> Tensor:
        with torch.no_grad():
            vectors, graph = model.read(some)
        return model.crf.likelihood_loss(vectors, graph, tags)

    _fit(model, model.crf, loss, Schedule(3, 1e-3, weight_decay=0.01), lesson, varied)


def threads_of(records: Sequence[Record]) -> list[list[Sentence]]:
    return [
        [
            Sentence(act.text, comment, ACTS.index(act.act))
            for comment, turn in enumerate(record.turns)
            for act in turn.acts
        ]
        for record in records
    ]


def confusion(model: Model, threads: Sequence[Sequence[Sentence]]) -> Confusion:
    found = model.chances(threads).argmax(dim=1).tolist()
    true = (sentence.tag for thread in threads for sentence in thread)
    return Confusion((ACTS[a], ACTS[b]) for a, b in zip(true, found, strict=True))


def vocabulary_of(lesson: Lesson) -> Vocabulary:
    language = lesson.context.resources.language
    threads = threads_of(list(dict.fromkeys(lesson.train)))
    return Vocabulary().extended(([tokens(s.text, language) for s in t] for t in threads), _WORDS)


def _untrained(design: Design, lesson: Lesson) -> Stored:
    resources = lesson.context.resources
    is_lstm = design.encoder == "lstm"
    source = vocabulary_of(lesson).words if is_lstm else resources.encoder_name
    model = Stored(design, source, resources)
    if isinstance(model.encoder, Lstm) and design.word2vec:
        model.encoder.start_from(resources.word_vectors())
    return model


def _fit(
    model: Model, learner: nn.Module, loss: Loss, schedule: Schedule, lesson: Lesson, varied: bool
) -> None:
    threads, held_out = threads_of(lesson.train), threads_of(lesson.validation)

    @parametrize.cached()  # an adapter is added to its matrix once a step
    def batch_loss(some: Sequence[Window]) -> Tensor:
        tags = [sentence.tag for window in some for sentence in window]
        return loss(some, torch.tensor(tags, device=model.crf.node.weight.device))

    @parametrize.cached()
    def validate() -> Measure:
        return Measure("macro-F1", 100 * confusion(model, held_out).macro_f1)

    model.eval()
    fit(learner, lambda: _batches(threads, varied), batch_loss, validate, schedule, lesson)
    model.eval()


def _batches(threads: Sequence[Sequence[Sentence]], varied: bool) -> list[list[Window]]:
    random = Random(int(torch.randint(2**62, ())))
    every = []
    for thread in threads:
        if varied:
            thread = [each._replace(text=restyled(each.text, random)) for each in thread]
        size = random.choice([3, 5, 8, WINDOW]) if varied else WINDOW
        every += [thread[cut] for cut in windows(len(thread), size)]
    random.shuffle(every)
    batches: list[list[Window]] = []
    for window in every:
        if not batches or sum(map(len, batches[-1])) >= _BATCH:
            batches.append([])
        batches[-1].append(window)
    return batches
