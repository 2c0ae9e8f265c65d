"""What the four generators share: from a dialogue to a few good, different texts."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar

from pydantic import Field

import ensemble
from ensemble.parts import Context
from ensemble.resources.device import pick_device
from ensemble.storage.corpus import Record
from ensemble.text import Said, words
from ensemble.text.screen import is_unsafe
from ensemble.training.lesson import Lesson, Measure

from .networks import Network, Sizes
from .scoring import as_pairs, perplexity
from .targets import Kind, Reader
from .writing import Style, write

_MEASURED = 2_000


class Generator(ensemble.Agent):
    class Settings(Style):
        candidates: int = Field(2, ge=1, le=20)
        sizes: Sizes = Sizes()

    settings: Settings
    architecture: ClassVar[type[Network]]

    def __init__(self) -> None:
        self.language = self.context.resources.language
        network = self.architecture.load(self.context.folder)
        self.network = network.to(pick_device(self.context.resources.device))

    def respond(self, dialogue: ensemble.Dialogue) -> list[str]:
        return self.respond_all([dialogue])[0]

    def respond_all(self, dialogues: Sequence[ensemble.Dialogue]) -> list[list[str]]:
        written = write(self.network, dialogues, self.settings)
        return [
            list(islice(self._worth_saying(texts, dialogue), self.settings.candidates))
            for texts, dialogue in zip(written, dialogues, strict=True)
        ]

    def _worth_saying(self, texts: list[str], dialogue: ensemble.Dialogue) -> Iterator[str]:
        said, heard = Said(dialogue), {*words(dialogue.query, self.language), "?", "!"}
        for text in texts:
            is_echo = heard.issuperset(words(text, self.language))
            if self.may_say(text) and not (is_echo or text in said or said.asks_again(text)):
                yield text

    def may_say(self, text: str) -> bool:
        return not is_unsafe(text)

    @classmethod
    def kind(cls, context: Context) -> Kind:
        return "replies"

    @classmethod
    def starting_point(cls, lesson: Lesson) -> Network | None:
        return None if lesson.fresh else cls.architecture.load(lesson.context.folder)

    @classmethod
    def train(cls, lesson: Lesson) -> None:
        from .training import train_network

        context, turns = lesson.context, cls.architecture.turns
        reader = Reader(context.resources.language, cls.kind(context), turns, lesson.avoid)
        sizes = context.settings.sizes  # type: ignore[attr-defined]
        start = cls.starting_point(lesson)
        train_network(cls.architecture, start, reader, sizes, lesson).save(lesson.folder)

    def measure(self, records: Sequence[Record]) -> Measure | None:
        reader = Reader(self.language, self.kind(self.context), self.network.turns)
        pairs = as_pairs(self.network, islice(reader.targets(records), _MEASURED))
        return Measure("perplexity", perplexity(self.network, pairs), False) if pairs else None
