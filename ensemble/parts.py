"""The three kinds of part that a plugin can register, and how one is built."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from .dialogue import Act, Dialogue, Threads
from .resources.shared import Resources
from .storage.settings import Settings
from .text import sentences

__all__ = ["Agent", "Annotator", "Context", "Final", "Part", "Selector", "Settings", "Tagger"]

_CONTEXT = 2  # sentences of the turn before


@dataclass(frozen=True)
class Context:
    """What a part is built from."""

    settings: Settings
    folder: Path
    """Where the part's stored files are: in the bot, or else in the nearest bot that it extends."""
    files: tuple[tuple[Path, ...], ...]
    """The `files` of the part's table, a group for each bot.toml, the inherited ones first."""
    resources: Resources


class Part:
    """A subclass may declare a nested `Settings` class, and a constructor without arguments.

    One that learns has a class method `train(lesson)`: see docs/training.md.
    """

    Settings: ClassVar[type[Settings]] = Settings
    context: Context
    settings: Any

    @classmethod
    def build(cls, context: Context) -> Self:
        # The attributes are set before the constructor runs, so it has nothing to pass on.
        part = cls.__new__(cls)
        part.context = context
        part.settings = context.settings
        cls.__init__(part)
        return part


class Final(str):
    """A reply that is said whatever the other agents offer, as if its agent were asked first."""


class Agent(Part, ABC):
    @abstractmethod
    def respond(self, dialogue: Dialogue) -> str | Sequence[str] | None:
        """One reply, several, or None for nothing to say. May be called from several threads."""

    def respond_all(self, dialogues: Sequence[Dialogue]) -> Sequence[str | Sequence[str] | None]:
        """For making a selector's examples. Override it where a batch is quicker."""
        return [self.respond(dialogue) for dialogue in dialogues]


class Selector(Part, ABC):
    floor = 0.0
    """When every candidate scores less than this, the bot says a fallback line instead."""

    @abstractmethod
    def score(self, dialogue: Dialogue, texts: Sequence[str]) -> Sequence[float]:
        """How well each text would follow the dialogue, from 0 to 1, whatever the others are."""

    def score_all(self, cases: Sequence[tuple[Dialogue, Sequence[str]]]) -> list[Sequence[float]]:
        """For measuring. Override it where a batch is quicker."""
        return [self.score(dialogue, texts) for dialogue, texts in cases]


class Annotator(Part, ABC):
    @abstractmethod
    def annotate(self, dialogue: Dialogue) -> Sequence[Act]:
        """The speech acts of the dialogue's last turn, which is the user's or the bot's."""


class Tagger(Annotator):
    """An annotator that also tags whole threads, and learns from act-labelled conversations."""

    @abstractmethod
    def tag(self, threads: Threads) -> list[list[list[Act]]]:
        """An act for each sentence of each comment of each thread."""

    def annotate(self, dialogue: Dialogue) -> Sequence[Act]:
        *earlier, last = (sentences(turn.text) for turn in dialogue.turns[-2:])
        return self.tag([[*(each[-_CONTEXT:] for each in earlier), last]])[0][-1]
