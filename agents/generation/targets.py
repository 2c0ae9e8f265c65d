"""What the generators learn to say, and after what."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from ensemble.dialogue import Language
from ensemble.resources.vocabulary import Tokens
from ensemble.storage.corpus import Record
from ensemble.text import is_question, sentences
from ensemble.text.names import names_in, names_someone
from ensemble.text.screen import is_unsafe
from ensemble.text.tokens import MARKS, STOPS, tokenise

LONGEST_TARGET = 26
"""Tokens. A small model loses its thread in more."""

Kind = Literal["replies", "next", "swapped"]


class Target(NamedTuple):
    history: tuple[Tokens, ...]
    tokens: Tokens


class Reader:
    """Turns dialogues into targets of one kind:

    - "replies": the sentences that open each reply;
    - "next": the last question in each reply;
    - "swapped": as in the paper, the last question in each query, to be said after its reply.
    """

    def __init__(
        self, language: Language, kind: Kind, turns: int, avoid: re.Pattern[str] | None = None
    ) -> None:
        self._language = language
        self._kind = kind
        self._turns = turns
        self._avoid = avoid

    def targets(self, records: Iterable[Record]) -> Iterator[Target]:
        for record in records:
            for history, text in self._exchanges(record):
                if tokens := self._target(text):
                    yield Target(tuple(map(self._tokenise, history)), tokens)

    def public_texts(self, record: Record) -> Iterator[Tokens]:
        """The turns whose words may join a vocabulary. So a model knows no private person's
        name, and can say one only by copying it from the user."""
        known = names_in(record.turns)
        for turn in record.merged():
            named = not record.public_names and names_someone(turn.text, self._language, known)
            if not (named or is_unsafe(turn.text)):
                yield self._tokenise(turn.text)

    def _tokenise(self, text: str) -> Tokens:
        return _remembered(text, self._language)

    def _exchanges(self, record: Record) -> Iterable[tuple[tuple[str, ...], str]]:
        if self._kind == "swapped":
            return (((reply.text,), query.text) for query, reply in pairwise(record.merged()))
        return record.replies(self._turns)

    def _target(self, text: str) -> Tokens:
        chosen = sentences(text)
        if self._kind != "replies":
            chosen = list(filter(is_question, chosen))[-1:]
        tokens: list[str] = []
        for sentence in chosen:
            more = self._closed(sentence)
            if len(tokens) + len(more) > LONGEST_TARGET:
                break
            if self._avoid and self._avoid.search(sentence):
                return []
            tokens += more
        return [] if tokens and is_unsafe(text) else tokens

    def _closed(self, sentence: str) -> Tokens:
        """The tokens of a sentence, ending with the stop that it calls for."""
        tokens = list(self._tokenise(sentence))
        stop = tokens.pop() if tokens and tokens[-1] in MARKS else ""
        if is_question(sentence):
            stop = "?"
        elif stop not in STOPS:
            stop = "." if self._language == "en" else "。"
        return [*tokens, stop] if tokens else []


@lru_cache(maxsize=1 << 20)  # each of four generators reads the corpus several times
def _remembered(text: str, language: Language) -> Tokens:
    return tuple(map(sys.intern, tokenise(text, language)))
