"""Agent 2: the replies that were given to the nearest queries."""

from collections.abc import Iterator

import ensemble
from ensemble.text import Said, asks

from .retriever import Retriever
from .sources import Exchange

_STRICTER_FOR_QUESTIONS = 0.06  # a remark can be a little off; an answer is then simply wrong


class Retrieval(Retriever):
    label = "replies"

    def entries(self, exchange: Exchange) -> Iterator[tuple[tuple[str, ...], str]]:
        yield (exchange.query,), exchange.reply

    def respond(self, dialogue: ensemble.Dialogue) -> list[str]:
        floor = self.settings.min_similarity + _STRICTER_FOR_QUESTIONS * asks(dialogue.query)
        return self.search(self.embed([dialogue.query])[0], floor, Said(dialogue).__contains__)
