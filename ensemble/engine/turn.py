"""Asking the agents, group by group under one deadline, and choosing among their candidates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random
from time import monotonic
from typing import get_args

from ..dialogue import Dialogue
from ..parts import Agent, Final, Selector
from ..reply import Attempt, Candidate, Failure, Reply
from ..storage.settings import Ask, BotSettings
from ..text import Said, asks, fingerprint
from .answers import as_scores, as_texts
from .calls import Call, wait_until
from .member import Member

# However short the agents' deadline, scoring gets this long before it counts as hung.
_SELECTOR_SECONDS = 10


class Round:
    """The work of one turn, from the dialogue to the reply."""

    def __init__(
        self,
        agents: Sequence[Member[Agent]],
        selector: Member[Selector],
        settings: BotSettings,
        dialogue: Dialogue,
        seed: int,
    ) -> None:
        self.agents = agents
        self.selector = selector
        self.settings = settings
        self.dialogue = replace(dialogue, deadline=monotonic() + settings.deadline)
        self.seed = seed
        self.said = Said(dialogue)
        self.calls: dict[Member[Agent], Call[list[str]]] = {}
        self.scores: dict[str, float] = {}
        self.is_unscored = False
        self.errors: list[Failure] = []

    def play(self) -> Reply:
        end = self.dialogue.deadline
        groups = [[agent for agent in self.agents if agent.ask == ask] for ask in get_args(Ask)]
        waiting = [group for group in groups if group]
        while waiting:
            for agent in waiting.pop(0):
                self.calls[agent] = agent.start(partial(self._respond, agent.name))
            # A slow agent holds the next group back for half of the time left, and no longer.
            wait_until((monotonic() + end) / 2, self.calls.values())
            if waiting and self._settled(before=waiting[0][0].ask):
                break
        wait_until(end, self.calls.values())
        attempts = tuple(map(self._finish, self.calls))
        candidates, repeats = self._rank()
        winner = candidates[0] if candidates and candidates[0].score >= self._floor() else None
        return Reply(
            text=winner.text if winner else self._fallback(),
            agent=winner.agent if winner else None,
            candidates=tuple(candidates),
            repeats=tuple(repeats),
            errors=tuple(dict.fromkeys(self.errors)),
            unasked=tuple(agent.name for agent in self.agents if agent not in self.calls),
            attempts=attempts,
        )

    def _finish(self, agent: Member[Agent]) -> Attempt:
        call = self.calls[agent]
        if failure := agent.finish(call):
            self.errors.append(failure)
        return Attempt(agent.name, agent in self._answered(), bool(failure), call.ms)

    def _floor(self) -> float:
        """There is none for a reply that needed no choosing, or when the selector has failed."""
        if len(self.agents) == 1 or self._decisive() or self.is_unscored:
            return 0
        return self.selector.load().result().floor

    def _fallback(self) -> str:
        """The line that has been said least."""
        fallback = self.settings.fallback
        lines = fallback.question if asks(self.dialogue.query) else fallback.statement
        return min(lines, key=[turn.text for turn in self.dialogue.turns].count)

    def _respond(self, name: str, agent: Agent) -> list[str]:
        random = Random(f"{self.seed}/{len(self.dialogue.turns)}/{name}")
        return as_texts(agent.respond(replace(self.dialogue, random=random)))

    def _answered(self) -> dict[Member[Agent], Call[list[str]]]:
        return {
            agent: call for agent, call in self.calls.items() if call.succeeded and call.result()
        }

    def _decisive(self) -> list[Call[list[str]]]:
        """The answers that leave the others no say."""
        return [
            call
            for agent, call in self._answered().items()
            if agent.ask == "first" or isinstance(call.result()[0], Final)
        ]

    def _settled(self, before: Ask) -> bool:
        """Whether the agents still to come can be spared."""
        if self._decisive():
            return True
        return before == "last" and any(
            best.score >= max(self.settings.good_enough, self._floor())
            and best.text not in self.said
            for best in self._rank()[0][:1]
        )

    def _rank(self) -> tuple[list[Candidate], list[Candidate]]:
        """The candidates from best to worst, and those set aside as repeats."""
        proposals: dict[str, tuple[str, Call[list[str]]]] = {}
        for call in self._decisive() or self._answered().values():
            for text in call.result():
                proposals.setdefault(fingerprint(text), (str(text), call))
        self._score([text for text, _ in proposals.values() if text not in self.scores])
        ranked = sorted(
            (Candidate(c.name, text, self.scores[text], c.ms) for text, c in proposals.values()),
            key=lambda candidate: -candidate.score,
        )
        fresh = [candidate for candidate in ranked if candidate.text not in self.said] or ranked
        return fresh, [candidate for candidate in ranked if candidate not in fresh]

    def _score(self, texts: list[str]) -> None:
        if not texts:
            return
        call = self.selector.start(
            lambda selector: as_scores(selector.score(self.dialogue, texts), len(texts))
        )
        call.wait(max(self.settings.deadline, _SELECTOR_SECONDS))
        if failure := self.selector.finish(call):
            self.errors.append(failure)
            self.is_unscored = True
        self.scores.update(
            zip(texts, [0.0] * len(texts) if failure else call.result(), strict=True)
        )
