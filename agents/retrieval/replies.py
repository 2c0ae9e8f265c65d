"""Agent 2: the replies that were given to the nearest queries."""

import re
from collections.abc import Iterator

import ensemble
from ensemble.text import Said, asks

from .retriever import Entry, Retriever
from .sources import Exchange

_BREAK = re.compile(r"[,.!?]\s+(?=\S)|[、。！？]+(?=\w)")
_CLAUSE_WEIGHT = 0.95
_STRICTER_FOR_QUESTIONS = 0.07  # a remark can be a little off; an answer is then simply wrong


class Retrieval(Retriever):
    label = "replies"

    def entries(self, exchange: Exchange) -> Iterator[Entry]:
        yield (exchange.query,), exchange.reply

    def respond(self, dialogue: ensemble.Dialogue) -> list[str]:
        query, said = dialogue.query, Said(dialogue)
        # "Not bad, just got home" is best matched without its opening.
        clause = _BREAK.split(query)[-1]
        probes = self.embed(
            [query, clause] if len(query) / 2 < len(clause) < len(query) else [query]
        )
        probes[1:] *= _CLAUSE_WEIGHT
        floor = self.settings.min_similarity + _STRICTER_FOR_QUESTIONS * asks(query)
        return self.search(probes, floor, said.is_stale)
