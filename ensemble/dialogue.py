"""The immutable history that every part reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal, Self

Language = Literal["en", "ja"]
Threads = Sequence[Sequence[Sequence[str]]]
"""Each is its comments, and each of those is its sentences."""

USER = "user"
BOT = "bot"

ACTS = ("statement", "question", "suggestion", "response", "polite")

MAX_LENGTH = 10_000
"""Characters in one message or one candidate."""


@dataclass(frozen=True, slots=True)
class Act:
    """A sentence with the speech act that an annotator gave it."""

    text: str
    act: str
    probability: float = 1.0


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    text: str
    acts: tuple[Act, ...] = ()


@dataclass(frozen=True, slots=True)
class Dialogue:
    """The turns so far. `random` is the reader's own generator for this turn."""

    turns: tuple[Turn, ...]
    language: Language = "en"
    random: Random = field(default_factory=Random, compare=False, repr=False)
    deadline: float = field(default=math.inf, compare=False, repr=False)
    """When an agent's reply is due, on the clock of `time.monotonic`."""

    @property
    def query(self) -> str:
        """The user's last text."""
        return next((turn.text for turn in reversed(self.turns) if turn.speaker == USER), "")

    @classmethod
    def of(cls, texts: Sequence[str], language: Language = "en") -> Self:
        """A dialogue of alternating turns that ends with the user's."""
        speakers = (BOT, USER) if len(texts) % 2 == 0 else (USER, BOT)
        return cls(tuple(Turn(speakers[i % 2], text) for i, text in enumerate(texts)), language)
