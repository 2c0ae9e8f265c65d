"""The template-based agent."""

import logging
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import Literal

from pydantic import Field

import ensemble
from ensemble.storage.folder import SHIPPED
from ensemble.text import Said

from .alice import load_alice
from .graph import Graph
from .kernel import Outcome, Run, State
from .rules import Rule, aiml_files, read_rules

log = logging.getLogger(__name__)
History = tuple[ensemble.Turn, ...]

_VARIANTS = 32
_STATES_KEPT = 512


class Aiml(ensemble.Agent):
    class Settings(ensemble.Settings):
        files: list[Path] = Field(default_factory=list)
        properties: dict[str, str] = Field(default_factory=dict)
        alice: Literal["vetted", "all", "none"] = "none"

    settings: Settings

    def __init__(self) -> None:
        # The first graph with a rule wins: a bot's own, each inherited bot's, ALICE, catch-alls.
        self._graphs: list[Graph] = []
        catch_alls = Graph()
        for paths in self.context.files:
            self._graphs.insert(0, graph := Graph(built_in=paths[0].is_relative_to(SHIPPED)))
            for rule in self._read(paths):
                (catch_alls if rule.is_catch_all else graph).add(rule)
        if (alice := self.settings.alice) != "none":
            self._graphs.append(load_alice(self.settings.properties, everything=alice == "all"))
        self._graphs.append(catch_alls)
        self._states: OrderedDict[History, State] = OrderedDict()
        self._lock = Lock()

    def _read(self, paths: Sequence[Path]) -> Iterator[Rule]:
        for file in (file for path in paths for file in aiml_files(path)):
            skipped = defaultdict(list)
            for rule in read_rules(file, self.settings.properties):
                if isinstance(rule, Rule):
                    yield rule
                else:
                    skipped[rule.reason].append(rule.line)
            for reason, (line, *others) in skipped.items():
                more = f" (and {len(others)} more like it)" if others else ""
                log.warning("%s, line %d: skipped a rule that %s%s.", file, line, reason, more)

    def respond(self, dialogue: ensemble.Dialogue) -> str | None:
        history = dialogue.turns[:-1]
        seeds = dialogue.random.sample(range(_VARIANTS), _VARIANTS)
        said, stale = Said(dialogue), []
        for outcome in self._outcomes(self._state(history), history, dialogue.query, seeds):
            if text := outcome.text:
                if not said.is_stale(text):
                    return text
                stale.append(text)
        return min(stale, key=said.__contains__, default=None)

    def _outcomes(
        self, state: State, history: History, message: str, seeds: Sequence[int]
    ) -> Iterator[Outcome]:
        """What the rules could answer: one outcome, or one a seed where <random> has a say."""
        said = [turn.text for turn in history[-20:] if turn.speaker == "bot"]
        for seed in seeds:
            offset = _VARIANTS * len(history)  # other choices on other turns
            run = Run(self._graphs, self.settings.properties, state, said, offset + seed)
            yield (outcome := run.answer(message))
            if not outcome.by_chance or len(message) > 500:
                return

    def _state(self, history: History) -> State:
        """What the rules remember after `history`: replayed from its longest known start."""
        with self._lock:
            known = next((n for n in range(len(history), 0, -1) if history[:n] in self._states), 0)
            state = self._states[history[:known]] if known else State()
        for i in range(known, len(history)):
            if history[i].speaker == "user":
                reply = history[i + 1].text if i + 1 < len(history) else None
                state = self._replay(state, history[:i], history[i].text, reply)
        with self._lock:
            self._states[history] = state
            if len(self._states) > _STATES_KEPT:
                self._states.popitem(last=False)
        return state

    def _replay(self, state: State, history: History, message: str, reply: str | None) -> State:
        """The state after a message. If the reply was ours, the choices that led to it count."""
        states = []
        for outcome in self._outcomes(state, history, message, range(_VARIANTS)):
            if outcome.text == reply:
                return outcome.state
            states.append(outcome.state)
        return states[0]
