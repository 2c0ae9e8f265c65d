"""What each agent did in a turn, which the candidates alone do not tell."""

from dataclasses import dataclass

from ..reply import Reply


@dataclass(frozen=True, slots=True)
class Attempt:
    """An agent that was asked. It may have answered in vain: a duplicate is not a candidate."""

    agent: str
    answered: bool
    failed: bool
    ms: float


@dataclass(frozen=True, slots=True)
class DetailedReply(Reply):
    attempts: tuple[Attempt, ...] = ()
