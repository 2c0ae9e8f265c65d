"""What a turn returns."""

from dataclasses import dataclass

from .dialogue import Act


@dataclass(frozen=True, slots=True)
class Candidate:
    """A proposed reply, with the selector's score and the time that its agent took."""

    agent: str
    text: str
    score: float
    ms: float


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a part, or a whole plugin, gave nothing."""

    agent: str
    error: str


@dataclass(frozen=True, slots=True)
class Attempt:
    """An agent that was asked. It may have answered in vain: a duplicate is not a candidate."""

    agent: str
    answered: bool
    failed: bool
    ms: float


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    agent: str | None
    """None when nobody answered well enough, and a fallback line was said."""
    candidates: tuple[Candidate, ...] = ()
    """What the reply was chosen from, the best first."""
    repeats: tuple[Candidate, ...] = ()
    """Candidates set aside because they parrot the user or repeat the bot."""
    errors: tuple[Failure, ...] = ()
    unasked: tuple[str, ...] = ()
    """Agents that were spared because an earlier group had an answer."""
    acts: tuple[Act, ...] = ()
    """The speech acts of the user's message."""
    ms: float = 0.0
    attempts: tuple[Attempt, ...] = ()
