"""What the two retrieval agents share: indexing a corpus, and searching it."""

import hashlib
import shutil
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic import Field

import ensemble
import ensemble.text
from ensemble.resources.index import Index, Vectors, unit
from ensemble.storage.cache import cached
from ensemble.storage.corpus import Record, as_line, corpus_files
from ensemble.storage.files import write_text
from ensemble.storage.weights import Arrays
from ensemble.text import asks
from ensemble.training.lesson import Lesson, Measure

from .sources import Exchange, chitchat_exchanges, corpus_exchanges

# An index is built again when the code that filters it changes.
_CODE = sorted(
    file
    for folder in (Path(__file__).parent, Path(ensemble.text.__file__).parent)
    for file in folder.iterdir()
    if file.is_file()
)
LARGE = 20_000
"""Entries. A larger corpus is indexed by word2vec alone, which takes minutes where the encoder
would take an hour, and the encoder reads only the nearest few, when they are found."""
_ENCODED_LATE = 12
_SHORTLIST = 32
_MEASURED = 200
_FORM = 0.04  # "Have you been to Rome?" and "I have been to Rome" need different replies

Entry = tuple[tuple[str, ...], str]
"""The texts that a line is found by, and the line."""


class Retriever(ensemble.Agent):
    class Settings(ensemble.Settings):
        files: list[Path] = Field(default_factory=list)
        chitchat: bool = False
        candidates: int = Field(4, ge=1, le=20)
        encoder_weight: float = Field(0.8, ge=0, le=1)
        min_similarity: float = Field(0.58, ge=-1, le=1)
        margin: float = Field(0.06, ge=0)

    settings: Settings
    label: str

    @abstractmethod
    def entries(self, exchange: Exchange) -> Iterable[Entry]:
        """What to index of an exchange."""

    @abstractmethod
    def found(self, dialogue: ensemble.Dialogue) -> dict[str, float]:
        """Lines from the index, with their similarity."""

    def __init__(self) -> None:
        resources = self.context.resources
        self.words = resources.word_vectors()
        try:
            self.indexes = {
                path: self._index(
                    path, corpus_files(path), partial(corpus_exchanges, path, resources.language)
                )
                for path in [*self.corpora(), *self.learned()]
            }
        except ensemble.EnsembleError as error:
            raise ensemble.BotError(str(error)) from None
        if self.settings.chitchat:
            source = Path("chitchat-dataset")
            self.indexes[source] = self._index(source, [], chitchat_exchanges)
        self.embed([])  # loads the encoder now, outside any turn's deadline

    def corpora(self) -> list[Path]:
        return self.settings.files

    def learned(self) -> list[Path]:
        return sorted(self.context.folder.glob("*.jsonl.gz"))

    def respond(self, dialogue: ensemble.Dialogue) -> list[str]:
        return list(self.found(dialogue))

    def search(
        self, probes: Vectors, floor: float, is_stale: Callable[[str], bool]
    ) -> dict[str, float]:
        """The nearest lines that are not stale, down to `floor` and to `margin` below the best."""
        hits = [
            hit
            for index in self.indexes.values()
            for probe in probes
            for hit in self._nearest(index, probe)
        ]
        texts: dict[str, float] = {}
        for (_, text), similarity in sorted(hits, key=lambda hit: -hit[1]):
            if similarity < floor or len(texts) == self.settings.candidates:
                break
            if text not in texts and not is_stale(text):
                texts[text] = similarity
                floor = max(floor, similarity - self.settings.margin)
        return texts

    def embed(
        self, texts: Sequence[str], report: Callable[[int, int], None] | None = None
    ) -> Vectors:
        """word2vec, the encoder and whether it asks, side by side, so one cosine mixes them."""
        weight = self.settings.encoder_weight
        parts = [max(1 - weight, 1e-6) ** 0.5 * self.words.embed(texts)]
        if weight:
            encoder = self.context.resources.encoder()
            layers = encoder.encode_corpus(texts, report) if report else encoder.encode(texts)
            parts.append(weight**0.5 * layers[:, 0])
        signs = np.array([1 if asks(text) else -1 for text in texts], np.float32)[:, None]
        return np.hstack([(1 - _FORM) ** 0.5 * np.hstack(parts), _FORM**0.5 * signs])

    def _nearest(self, index: Index[Entry], probe: Vectors) -> list[tuple[Entry, float]]:
        if index.keys.shape[1] == len(probe):
            return index.nearest(probe, _SHORTLIST)
        by_words = index.nearest(probe[: index.keys.shape[1]], _ENCODED_LATE)
        entries = [entry for entry, _ in by_words]
        return Index(_keys(entries, self.embed), entries).nearest(probe, _SHORTLIST)

    def _index(
        self, source: Path, files: list[Path], read: Callable[[], list[Exchange]]
    ) -> Index[Entry]:
        resources = self.context.resources

        def build() -> tuple[Arrays, list[Entry]]:
            self.embed([])  # a download shows its own bar first
            with resources.task(f"Indexing {source.name} for {self.label}") as report:
                exchanges = resources.once(f"exchanges {source}", read)
                entries = list(dict.fromkeys(e for each in exchanges for e in self.entries(each)))
                embed = self.words.embed if len(entries) > LARGE else self.embed
                return {"keys": _keys(entries, partial(embed, report=report))}, entries

        subject = f"{source} {resources.word_vectors_file} {resources.encoder_name}"
        inputs: list[Path | str] = [*files, *_CODE, resources.word_vectors_file]
        inputs.append(str(self.settings.encoder_weight))
        arrays, entries = cached(self.label, subject, inputs, build)
        return Index(arrays["keys"], entries)

    @classmethod
    def train(cls, lesson: Lesson) -> None:
        """Learning is keeping the dialogues, beside those of the bot that this one extends."""
        if not lesson.fresh and lesson.context.folder.exists():
            shutil.copytree(lesson.context.folder, lesson.folder)
        cls.complete(lesson.folder, lesson.train)

    @classmethod
    def complete(cls, folder: Path, records: Sequence[Record]) -> None:
        if lines := "".join(f"{as_line(record)}\n" for record in dict.fromkeys(records)):
            digest = hashlib.sha256(lines.encode()).hexdigest()[:8]
            write_text(folder / f"dialogues-{digest}.jsonl.gz", lines)

    def measure(self, records: Sequence[Record]) -> Measure | None:
        language = self.context.resources.language
        histories = islice((h for record in records for h, _ in record.replies(2)), _MEASURED)
        answered = [bool(self.found(ensemble.Dialogue.of(h, language))) for h in histories]
        return Measure("% answered", 100 * sum(answered) / len(answered)) if answered else None


def _keys(entries: Sequence[Entry], embed: Callable[[list[str]], Vectors]) -> Vectors:
    texts = list(dict.fromkeys(text for found_by, _ in entries for text in found_by))
    rows = {text: row for row, text in enumerate(texts)}
    vectors = embed(texts)
    keys = np.empty((len(entries), vectors.shape[1]), np.float32)
    for i, (found_by, _) in enumerate(entries):
        keys[i] = vectors[[rows[text] for text in found_by]].sum(axis=0)
    return unit(keys)
