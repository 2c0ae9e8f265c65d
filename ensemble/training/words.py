"""The shared word vectors, as a part that learns."""

from collections.abc import Sequence

from ..parts import Part
from ..resources.word_vectors import WordVectors
from ..storage.corpus import Record
from ..text import words
from .lesson import Lesson, Measure, TooLittle

_FEWEST_TEXTS = 200


class Words(Part):
    """Its folder is the file words.safetensors."""

    effort = 0.1

    @classmethod
    def train(cls, lesson: Lesson) -> None:
        texts = [turn.text for record in lesson.train for turn in record.turns]
        if not lesson.fresh:
            vectors = WordVectors.load(lesson.context.folder).extended(texts)
        elif len(texts) < _FEWEST_TEXTS:
            raise TooLittle(f"{len(texts)} messages are too few")
        else:
            vectors = WordVectors.train(texts, lesson.context.resources.language, lesson.seed)
        vectors.save(lesson.folder)

    def measure(self, records: Sequence[Record]) -> Measure | None:
        known = WordVectors.load(self.context.folder)
        texts = (turn.text for record in records[:300] for turn in record.turns)
        found = [word in known for text in texts for word in words(text, known.language)]
        return Measure("% of words known", 100 * sum(found) / len(found)) if found else None
