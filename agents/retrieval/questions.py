"""Agent 7: a question from the corpus that is related to what the user said."""

import re
from collections.abc import Iterator

from pydantic import Field

import ensemble
from ensemble.resources.index import unit
from ensemble.text import Said, asks, is_question, sentences

from .retriever import Entry, Retriever
from .sources import Exchange

_SHORTEST = {"en": 16, "ja": 10}  # characters; "And you?" makes no sense alone
# Taken out of its dialogue, a question must not point back, or take an event for granted.
_LEANS_ON_CONTEXT = re.compile(
    r"""\b(?:it|that|this|these|those|they|them|their|he|she|him|her|his|there|else|instead|too
    |did|was|were|will|made|got|happened|going|been\ \w+ing|are\ you\ \w+ing|have\ you\ been
    |the\ (?!best|most|last)|(?:is|are|does|do|'s)\ your\ (?!favorite|go-to|ideal|dream))\b
    |ました|でした|んですか|予定|そ[のれこちん]|みては|か。|あの|ほかに|他に|お二人|相手""",
    re.VERBOSE | re.IGNORECASE,
)
_FAVORITE = re.compile("favou?rite|好きな|お気に入り", re.IGNORECASE)
_SAME_QUESTION = 0.75
_RECENT_TURNS = 8


class AskRetrieval(Retriever):
    class Settings(Retriever.Settings):
        candidates: int = Field(2, ge=1, le=20)
        min_similarity: float = Field(0.52, ge=-1, le=1)  # a question commits to less

    label = "questions"

    def entries(self, exchange: Exchange) -> Iterator[Entry]:
        """The paper finds a question by its own words. What it followed tells when it fits."""
        shortest = _SHORTEST[self.context.resources.language]
        for question in filter(is_question, sentences(exchange.reply)):
            if len(question) >= shortest and not _LEANS_ON_CONTEXT.search(question):
                yield (exchange.query, question), question

    def found(self, dialogue: ensemble.Dialogue) -> dict[str, float]:
        if asks(dialogue.query):
            return {}  # the nearest question is the user's own, and any other is a dodge
        recent = [turn.text for turn in dialogue.turns[-_RECENT_TURNS:] if turn.speaker == "bot"]
        probe = self.embed([dialogue.query])[0]
        if recent and asks(recent[-1]):
            # An answer such as "The second one" has its subject in the question.
            probe = unit(probe + self.embed(recent[-1:])[0] / 2)
        said = Said(dialogue)
        asked = self.words.embed([sentences(text)[-1] for text in recent if asks(text)])

        def is_stale(question: str) -> bool:
            if _FAVORITE.search(question) and _FAVORITE.search(dialogue.query):
                return True  # the user has just told us
            likeness = asked @ self.words.embed([question])[0]
            return question in said or bool((likeness > _SAME_QUESTION).any())

        return self.search(probe[None], self.settings.min_similarity, is_stale)
