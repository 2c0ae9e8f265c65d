"""What the two retrieval agents share: indexing a corpus, and searching it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import Field

import ensemble
import ensemble.text
from ensemble.resources.index import Index, Vectors, unit
from ensemble.storage.cache import cached
from ensemble.storage.corpus import corpus_files
from ensemble.storage.weights import Arrays
from ensemble.text import asks

from .sources import Exchange, chitchat_exchanges, corpus_exchanges

# An index is built again when the code that filters it changes.
_CODE = sorted(
    file
    for folder in (Path(__file__).parent, Path(ensemble.text.__file__).parent)
    for file in folder.iterdir()
    if file.is_file()
)
_SHORTLIST = 32
_FORM = 0.04  # "Have you been to Rome?" and "I have been to Rome" need different replies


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
    def entries(self, exchange: Exchange) -> Iterable[tuple[tuple[str, ...], str]]:
        """What to index of an exchange: the texts to find each line by, and the line."""

    def __init__(self) -> None:
        resources = self.context.resources
        self.words = resources.word_vectors()
        try:
            self._indexes = [
                self._index(
                    path, corpus_files(path), partial(corpus_exchanges, path, resources.language)
                )
                for path in self.settings.files
            ]
        except ensemble.EnsembleError as error:
            raise ensemble.BotError(str(error)) from None
        if self.settings.chitchat:
            self._indexes.append(self._index(Path("chitchat-dataset"), [], chitchat_exchanges))
        self.embed([])  # loads the encoder now, outside any turn's deadline

    def search(self, probes: Vectors, floor: float, is_stale: Callable[[str], bool]) -> list[str]:
        """The nearest lines that are not stale, down to `floor` and to `margin` below the best."""
        hits = [
            hit
            for index in self._indexes
            for probe in probes
            for hit in index.nearest(probe, _SHORTLIST)
        ]
        texts: list[str] = []
        for text, similarity in sorted(hits, key=lambda hit: -hit[1]):
            if similarity < floor or len(texts) == self.settings.candidates:
                break
            if text not in texts and not is_stale(text):
                texts.append(text)
                floor = max(floor, similarity - self.settings.margin)
        return texts

    def embed(
        self, texts: Sequence[str], report: Callable[[int, int], None] | None = None
    ) -> Vectors:
        """word2vec, the encoder and whether it asks, side by side, so one cosine mixes them."""
        weight = self.settings.encoder_weight
        parts = [(1 - weight) ** 0.5 * self.words.embed(texts)]
        if weight:
            encoder = self.context.resources.encoder()
            layers = encoder.encode_corpus(texts, report) if report else encoder.encode(texts)
            parts.append(weight**0.5 * layers[:, 0])
        signs = np.array([1 if asks(text) else -1 for text in texts], np.float32)[:, None]
        return np.hstack([(1 - _FORM) ** 0.5 * np.hstack(parts), _FORM**0.5 * signs])

    def _index(self, source: Path, files: list[Path], read: Callable[[], list[Exchange]]) -> Index:
        resources = self.context.resources

        def build() -> tuple[Arrays, list[str]]:
            self.embed([])  # a download shows its own bar first
            with resources.task(f"Indexing {source.name} for {self.label}") as report:
                exchanges = resources.once(f"exchanges {source}", read)
                entries = list(dict.fromkeys(e for each in exchanges for e in self.entries(each)))
                texts = list(dict.fromkeys(key for keys, _ in entries for key in keys))
                vectors = self.embed(texts, report)
            rows = {text: row for row, text in enumerate(texts)}
            keys = np.empty((len(entries), vectors.shape[1]), np.float32)
            for i, (found_by, _) in enumerate(entries):
                keys[i] = vectors[[rows[key] for key in found_by]].sum(axis=0)
            return {"keys": unit(keys)}, [line for _, line in entries]

        subject = f"{source} {resources.language} {resources.encoder_name}"
        inputs: list[Path | str] = [*files, *_CODE, resources.word_vectors_file]
        inputs.append(str(self.settings.encoder_weight))
        arrays, lines = cached(self.label, subject, inputs, build)
        return Index(arrays["keys"], lines)
