"""What the four generators share: from a dialogue to a few good, different texts."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar

import torch
from pydantic import Field

import ensemble
from ensemble.parts import Context
from ensemble.resources.device import has_fast_bfloat16, pick_device
from ensemble.resources.vocabulary import END
from ensemble.storage.corpus import Record
from ensemble.text import Said, words
from ensemble.text.screen import is_unsafe
from ensemble.text.tokens import tokenise
from ensemble.training.lesson import Lesson, Measure

from .facts import asks_for_facts
from .networks import WORDS, Network, Sizes
from .scoring import as_pairs, perplexity
from .targets import Kind, Reader
from .writing import Style, write

_MEASURED = 2_000


class Generator(ensemble.Agent):
    class Settings(Style):
        candidates: int = Field(2, ge=1, le=20)
        small_talk: bool = False
        sizes: Sizes = Sizes()

    settings: Settings
    architecture: ClassVar[type[Network]]

    def __init__(self) -> None:
        self.language = self.context.resources.language
        device = pick_device(self.context.resources.device)
        precision = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
        self.network = self.architecture.load(self.context.folder).to(device, precision)

    def respond(self, dialogue: ensemble.Dialogue) -> list[str]:
        return self.respond_all([dialogue])[0]

    def respond_all(self, dialogues: Sequence[ensemble.Dialogue]) -> list[list[str]]:
        chosen = [i for i, dialogue in enumerate(dialogues) if not self._would_bluff(dialogue)]
        written = (
            write(self.network, [dialogues[i] for i in chosen], self.settings) if chosen else []
        )
        answers: list[list[str]] = [[] for _ in dialogues]
        for i, texts in zip(chosen, written, strict=True):
            answers[i] += islice(self._worth_saying(texts, dialogues[i]), self.settings.candidates)
        return answers

    def _would_bluff(self, dialogue: ensemble.Dialogue) -> bool:
        """Small talk teaches no facts. A word added by adaptation marks a subject it was taught."""
        if not (self.settings.small_talk and asks_for_facts(dialogue.query, self.language)):
            return False
        numbers = self.network.vocabulary.encode(tokenise(dialogue.query, self.language))
        return max(numbers, default=0) <= END + WORDS

    def _worth_saying(self, texts: list[str], dialogue: ensemble.Dialogue) -> Iterator[str]:
        said, heard = Said(dialogue), {*words(dialogue.query, self.language), "?", "!"}
        for text in texts:
            is_echo = heard.issuperset(words(text, self.language))
            if self.may_say(text) and not (is_echo or said.is_stale(text)):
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
