"""Deciding whether to give the likeliest answer."""

from pathlib import Path
from typing import NamedTuple

from pydantic import Field

import ensemble
from ensemble.storage.cache import cached
from ensemble.storage.weights import Arrays
from ensemble.text import fingerprint

from .contrast import Swaps, is_opposite
from .matching import Matcher
from .reading import read_faq

_SWAP_COST = 10


class _Bars(NamedTuple):
    confidence: float
    swap: float
    """A lesser one costs nothing."""
    synonym: float
    """Nor does one that leaves the two questions' cosine above this."""


# The Japanese encoder gives higher cosines all round, to sentences and to words.
_BARS = {"en": _Bars(0.76, 0.15, 0.75), "ja": _Bars(0.92, 0.05, 0.86)}


class Faq(ensemble.Agent):
    class Settings(ensemble.Settings):
        files: list[Path] = Field(min_length=1)
        min_confidence: float | None = Field(None, gt=0)

    settings: Settings

    def __init__(self) -> None:
        resources = self.context.resources
        pairs = read_faq(self.context.files)
        self._questions = [question for question, _ in pairs.values()]
        self._paraphrases: dict[str, list[str]] = {}
        for question, answer in pairs.values():
            self._paraphrases.setdefault(answer, []).append(question)
        self._answers = list(self._paraphrases)
        self._exact = {key: answer for key, (_, answer) in pairs.items()}
        self._encoder = resources.encoder()
        self._swaps = Swaps(resources)
        self._bars = _BARS[resources.language]

        def encode() -> tuple[Arrays, None]:
            with resources.task("Indexing the FAQ") as report:
                return {"vectors": self._encoder.encode_corpus(self._questions, report)}, None

        subject = f"{self.settings.files} {resources.encoder_name}"
        vectors = cached("faq", subject, self._questions, encode)[0]["vectors"]
        numbers = {answer: number for number, answer in enumerate(self._answers)}
        self._matcher = Matcher(self._questions, [numbers[a] for _, a in pairs.values()], vectors)

    def respond(self, dialogue: ensemble.Dialogue) -> str | None:
        query = dialogue.query
        if exact := self._exact.get(fingerprint(query)):
            return exact
        match = self._matcher.match(query, self._encoder.encode([query])[0])
        questions = self._paraphrases[answer := self._answers[match.answer]]
        least = self.settings.min_confidence or self._bars.confidence
        spare = match.cosine + match.lead**0.5 - least
        if spare < 0 or is_opposite(query, questions):
            return None
        if match.nearness > self._bars.synonym:
            return answer
        swap = self._swaps.degree(query, self._questions[match.question], [*questions, answer])
        # With many paraphrases, a word that changes is likelier a detail, such as a place or date.
        cost = _SWAP_COST * (swap - self._bars.swap) / len(questions)
        return answer if cost <= spare else None
