"""Agent 2: the replies that were given to the nearest queries."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from pydantic import Field

import ensemble
from ensemble.text import Said, asks

from .reactions import Reactions
from .retriever import Entry, Retriever
from .sources import Exchange

_BREAK = re.compile(r"[,.!?]\s+(?=\S)|[、。！？]+(?=\w)")
_CLAUSE_WEIGHT = 0.95
_SAME_MESSAGE = 0.9  # its own reply then needs no stock reaction beside it
_STRICTER_FOR_QUESTIONS = 0.07  # a remark can be a little off; an answer is then simply wrong


class Retrieval(Retriever):
    class Settings(Retriever.Settings):
        reactions: int = Field(5, ge=0, le=20)

    settings: Settings
    label = "replies"

    def __init__(self) -> None:
        super().__init__()
        files = [file for file in self.settings.files if file not in self.corpora()]
        wanted = files and self.settings.reactions
        self._reactions = Reactions(files, self.context.resources) if wanted else None
        # What an owner adds to a bot with reactions is not to be crowded out by them.
        added = [
            *takewhile(self.corpora().__contains__, self.settings.files[::-1]),
            *self.learned(),
        ]
        self._added = {text for path in added for _, text in self.indexes[path].entries}

    def entries(self, exchange: Exchange) -> Iterator[Entry]:
        yield (exchange.query,), exchange.reply

    def corpora(self) -> list[Path]:
        return [file for file in self.settings.files if file.suffix.lower() != ".toml"]

    def respond(self, dialogue: ensemble.Dialogue) -> list[str]:
        found = self.found(dialogue)
        is_answered = any(found[text] >= _SAME_MESSAGE or text in self._added for text in found)
        if is_answered or not self._reactions:
            return list(found)
        return [*found, *self._reactions.to(dialogue, self.settings.reactions)]

    def found(self, dialogue: ensemble.Dialogue) -> dict[str, float]:
        query, said = dialogue.query, Said(dialogue)
        # "Not bad, just got home" is best matched without its opening.
        clause = _BREAK.split(query)[-1]
        probes = self.embed(
            [query, clause] if len(query) / 2 < len(clause) < len(query) else [query]
        )
        probes[1:] *= _CLAUSE_WEIGHT
        floor = self.settings.min_similarity + _STRICTER_FOR_QUESTIONS * asks(query)
        return self.search(probes, floor, said.is_stale)
