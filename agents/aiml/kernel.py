"""Running templates on python-aiml's kernel. Every use of its private names is in this file."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import aiml
from aiml import DefaultSubs
from lxml import etree

from ensemble import Final
from ensemble.text import is_question, join, sentences

from .graph import Graph, Match
from .rules import MARKUP, Element, Rule, tag
from .tokens import Tokens, last_sentence

Template = list[Any]
"""python-aiml's form of an element: its name, its attributes, then its children."""

HOLE = "\ufdd0"
"""Stands where a value is missing. A sentence that has one is never said."""

_HISTORY = 10
_HEAD_START = 1.5  # for a sentence that has an answer, in the contest for the longest
_MAX_DEPTH = 30
# Work is counted, not timed, so that the same history always leads to the same state.
_MAX_STEPS = 300_000


@dataclass(frozen=True)
class State:
    """What the rules remember of one conversation."""

    predicates: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    text: str
    state: State
    by_chance: bool
    """Whether a <random> had a say in it."""


@dataclass(frozen=True)
class _Answer:
    """The answer to one sentence of a message."""

    text: str
    by_owner: bool
    rank: tuple[bool, bool, float]
    """The main sentence is one that a # rule answers, else a question, else the longest."""


class _Swap:
    """Replaces whole words. python-aiml's WordSub would turn "I" into "YOU"."""

    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = {old.lower(): new for old, new in table.items()}
        longest_first = sorted(self._table, key=len, reverse=True)
        self._words = re.compile(rf"\b(?:{'|'.join(longest_first)})\b", re.IGNORECASE | re.ASCII)

    def sub(self, text: str) -> str:
        return self._words.sub(lambda word: self._table[word[0].lower()], text)


# python-aiml has the tables of <person> and <person2> the wrong way round.
_VERBS = {"I am": "you are", "you are": "I am", "I was": "you were", "you were": "I was"}
_SWAPS = {
    "person": _Swap(DefaultSubs.defaultPerson2 | _VERBS),
    "person2": _Swap(DefaultSubs.defaultPerson),
    "gender": _Swap(DefaultSubs.defaultGender),
}


class _TooMuchWork(Exception):
    pass


class Run(aiml.Kernel):
    """A kernel for one message. It shares only the rules, so no failure outlives the message."""

    def __init__(
        self,
        graphs: Sequence[Graph],
        properties: Mapping[str, str],
        state: State,
        said: Sequence[str],
        seed: int,
    ) -> None:
        """`said` is the bot's real replies so far, whichever agents they came from."""
        super().__init__()
        self.verbose(False)
        self._subbers = _SWAPS
        for name in ("system", "learn"):
            del self._elementProcessors[name]
        self._graphs = graphs
        self._properties = properties
        self._predicates = dict(state.predicates)
        self._inputs = list(state.inputs)
        self._said = said
        self._that = Tokens.of(last_sentence(said[-1]) if said else "")
        self._random = Random(seed)
        self._by_chance = False
        self._is_final = False
        self._matches: list[Match] = []
        self._used: list[tuple[Graph, Rule, str]] = []
        self._steps = 0

    def answer(self, message: str) -> Outcome:
        parts = sentences(message)
        # A rule that spells out the whole message wins over a reply to each sentence.
        whole = (graph.match(self._sections(message), lambda: None) for graph in self._graphs)
        if len(parts) > 1 and (match := next(filter(None, whole), None)) and not match.stars[0]:
            parts = [message]
        answers = [self._answer_sentence(sentence) for sentence in parts]
        # The owner's rules answer every sentence. The built-in ones answer only the main one,
        # or "Hi! My dog died." would get a cheerful greeting.
        main = max(answers, key=lambda answer: answer.rank, default=None)
        said = [answer for answer in answers if answer.by_owner or answer is main]
        state = State(self._predicates, tuple(self._inputs[-_HISTORY:]))
        text = join(dict.fromkeys(answer.text for answer in said))
        return Outcome(Final(text) if self._is_final else text, state, self._by_chance)

    def _answer_sentence(self, sentence: str) -> _Answer:
        self._inputs.append(sentence)
        self._matches.clear()
        self._used.clear()
        before = dict(self._predicates)
        try:
            text = self._respond(sentence, self._globalSessionID)
        except (_TooMuchWork, RecursionError):
            text, self._predicates = "", before
        text = "" if HOLE in text else re.sub(r" *\n\s*", "\n", re.sub("  +", " ", text))
        urgent = bool(text) and any(rule.pattern[0] == "#" for _, rule, _ in self._used)
        by_owner = any(not graph.built_in for graph, _, _ in self._used)
        length = len(sentence) * (_HEAD_START if text else 1)
        return _Answer(text, by_owner, (urgent, is_question(sentence), length))

    def _sections(self, text: str) -> tuple[Tokens, ...]:
        return Tokens.of(text), self._that, Tokens.of(self._predicates.get("topic", ""))

    def _step(self, size: int = 1) -> None:
        self._steps += size
        if self._steps > _MAX_STEPS or len(self._matches) > _MAX_DEPTH:
            raise _TooMuchWork

    def _respond(self, text: str, session: str) -> str:
        """Match a sentence, or the text of an <srai>, in the first graph that has a rule for it."""
        if not text.strip():
            return ""
        if HOLE in text:
            return HOLE
        self._step(len(text) + 100)
        sections = self._sections(text)
        for graph in self._graphs:
            if match := graph.match(sections, self._step):
                self._matches.append(match)
                template = _template(etree.fromstring(match.rule.template))
                self._is_final |= template[1].get("final") == "true"
                reply: str = self._processElement(template, session).strip()
                self._matches.pop()
                self._used.append((graph, match.rule, reply))
                if graph.screen is None:
                    return reply
                if HOLE not in reply and graph.screen(self._without_owners_words(reply)):
                    return re.sub(r"\s+(?=[.,?!](\s|$))", "", reply)
        return HOLE

    def _without_owners_words(self, reply: str) -> str:
        written = (words for graph, _, words in self._used if graph.screen is None)
        for words in sorted(written, key=len, reverse=True):
            reply = reply.replace(words, "")
        return reply

    def getPredicate(self, name: str, session: str = "") -> Any:
        """What the inherited <condition>, <input> and <that> read."""
        if name == self._inputHistory:
            return self._inputs
        return self._said if name == self._outputHistory else self._predicates.get(name, "")

    def _processGet(self, element: Template, session: str) -> str:
        return self._predicates.get(element[1]["name"]) or HOLE

    def _processSet(self, element: Template, session: str) -> str:
        value: str = self._processTemplate(element, session).strip()
        self._step(len(value))
        self._predicates[element[1]["name"]] = value.replace(HOLE, "")
        return value

    def _processBot(self, element: Template, session: str) -> str:
        return self._properties.get(element[1]["name"]) or HOLE

    def _processThat(self, element: Template, session: str) -> str:
        return super()._processThat(element, session) or HOLE

    def _processInput(self, element: Template, session: str) -> str:
        return super()._processInput(element, session) or HOLE

    def _processDate(self, element: Template, session: str) -> str:
        return time.strftime(element[1].get("format", "%c"))

    def _processRandom(self, element: Template, session: str) -> str:
        self._by_chance = True
        items = [child for child in element[2:] if child[0] == "li"]
        return self._processElement(self._random.choice(items), session) if items else ""

    def _processCondition(self, element: Template, session: str) -> str:
        """As python-aiml's, but blind to case, and with value="*" for anything that is set."""
        items = [element] if "value" in element[1] else [e for e in element[2:] if e[0] == "li"]
        for item in items:
            actual = self._predicates.get(item[1].get("name", element[1].get("name")), "")
            wanted = item[1].get("value", actual).strip()
            if wanted.casefold() == actual.casefold() or (wanted == "*" and actual):
                return str(self._processTemplate(item, session))
        return ""

    def _star(self, section: int, element: Template) -> str:
        stars, index = self._matches[-1].stars[section], int(element[1].get("index", 1))
        return stars[index - 1] if 1 <= index <= len(stars) else HOLE

    def _processStar(self, element: Template, session: str) -> str:
        return self._star(0, element)

    def _processThatstar(self, element: Template, session: str) -> str:
        return self._star(1, element)

    def _processTopicstar(self, element: Template, session: str) -> str:
        return self._star(2, element)


def _template(element: Element) -> Template:
    def text(value: str | None) -> list[Template]:
        return [["text", {"xml:space": "default"}, value]] if value else []

    name = tag(element)
    if name == "br":
        return ["text", {"xml:space": "preserve"}, "\n"]
    children = text(element.text)
    for child in element:
        children += [_template(child), *text(child.tail)]
    if name == "a" and (address := element.get("href")) and address != element.text:
        children += text(f" ({address})")
    if name == "p":
        children = [*text(" "), *children, *text(" ")]
    return ["template" if name in MARKUP else name, dict(element.attrib), *children]
