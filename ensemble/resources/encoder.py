"""A frozen transformers model that turns a text into vectors."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel
from transformers.utils import logging

from .adapters import through
from .device import has_fast_bfloat16, pick_device
from .index import Vectors

MAX_TOKENS = 64
_BATCH = 64
_PADDING = 64  # tokens
_REMEMBERED = 4096

Batch = tuple[list[int], torch.Tensor, torch.Tensor]
"""The numbers of some texts of a like length, their padded rows, and which places hold a token."""


class Reading(NamedTuple):
    """What the encoder made of some texts, on its device."""

    numbers: dict[str, int]
    vectors: torch.Tensor
    """(texts, 2, size)."""
    states: list[torch.Tensor]
    """For each text, the middle layer's (tokens, size)."""

    def rows(self, texts: Iterable[str]) -> list[int]:
        return [self.numbers[text] for text in texts]


class Encoder:
    """Mean pooling over tokens (section 6.1 of the selection paper), to unit length.

    A text has two vectors. The last layer's holds its meaning. The middle layer's keeps more of
    its form: whether it asks, agrees or apologises.
    """

    def __init__(self, folder: Path, device: str) -> None:
        logging.disable_progress_bar()
        self.device = pick_device(device)
        model = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        self._model = model.to(self.device).eval()
        self.architecture: str = model.config.model_type
        self.size: int = self._model.config.hidden_size
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()
        self._pad: int = self._model.config.pad_token_id or 0
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._kept: dict[str, Vectors] = {}
        self._lock = Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """(texts, 2, size). Recent texts are remembered, so a turn encodes each just once."""
        with self._lock:
            new = [t for t in dict.fromkeys(texts) if t not in self._recent and t not in self._kept]
            self._recent.update(zip(new, self._run(new), strict=True))
            vectors = np.empty((len(texts), 2, self.size), np.float32)
            for row, text in enumerate(texts):
                if text in self._kept:
                    vectors[row] = self._kept[text]
                else:
                    self._recent.move_to_end(text)
                    vectors[row] = self._recent[text]
            while len(self._recent) > _REMEMBERED:
                self._recent.popitem(last=False)
            return vectors

    def meanings(self, texts: Sequence[str]) -> Vectors:
        """(texts, size): the last layer's vectors alone."""
        return self.encode(texts)[:, 0]

    def encode_corpus(self, texts: Sequence[str], report: Callable[[int, int], None]) -> Vectors:
        """(texts, 2, size), in bfloat16 where that is faster, at a cost in the third decimal."""
        vectors = np.empty((len(texts), 2, self.size), np.float32)
        new = []
        for row, text in enumerate(texts):
            if text in self._kept:
                vectors[row] = self._kept[text]
            else:
                new.append(row)
        order = sorted(new, key=lambda row: len(texts[row]))  # less padding
        fast = has_fast_bfloat16(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=fast):
            for start in range(0, len(order), _BATCH):
                rows = order[start : start + _BATCH]
                with self._lock:
                    vectors[rows] = self._run([texts[row] for row in rows])
                report(start + len(rows), len(order))
        return vectors

    def keep(self, texts: Sequence[str], report: Callable[[int, int], None]) -> None:
        """Encode texts in bulk and never forget them: for training, which meets each many times."""
        new = [text for text in dict.fromkeys(texts) if text not in self._kept]
        self._kept.update(zip(new, self.encode_corpus(new, report), strict=True))

    def skim(self, texts: Iterable[str]) -> Reading:
        """The vectors alone, which may be remembered."""
        index = _numbered(texts)
        return Reading(index, torch.from_numpy(self.encode(list(index))).to(self.device), [])

    @torch.no_grad()
    def read(self, texts: Iterable[str]) -> Reading:
        index = _numbered(texts)
        vectors = torch.empty(len(index), 2, self.size, device=self.device)
        states = [torch.empty(0)] * len(index)
        for rows, ids, mask in self._padded(list(index)):
            layers = self._model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
            middle = layers[len(layers) // 2]
            both = torch.stack([layers[-1], middle], dim=1).float()
            vectors[rows] = normalize((both * mask[:, None, :, None]).sum(dim=2), dim=-1)
            for row, tokens, length in zip(rows, middle, mask.sum(dim=1).tolist(), strict=True):
                states[row] = tokens[:length]
        return Reading(index, vectors, states)

    def halfway(self, texts: Sequence[str]) -> Iterator[Batch]:
        """The states that `upper_layers` take, without the cost of running those."""
        lower = self._model.encoder.layer[: -len(self.upper_layers())]
        for rows, ids, mask in self._padded(texts):
            with torch.no_grad():
                states = through(lower, self._model.embeddings(ids), mask[:, None])
            yield rows, states, mask

    def _padded(self, texts: Sequence[str]) -> Iterator[Batch]:
        encodings = [each.ids for each in self._tokenizer.encode_batch_fast(list(texts))]
        for rows in _batches([len(ids) for ids in encodings]):
            lengths = torch.tensor([len(encodings[row]) for row in rows], device=self.device)
            unpadded = [torch.tensor(encodings[row]) for row in rows]
            ids = pad_sequence(unpadded, batch_first=True, padding_value=self._pad).to(self.device)
            yield rows, ids, torch.arange(ids.shape[1], device=self.device) < lengths[:, None]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """In tokens."""
        return [len(each) for each in self._tokenizer.encode_batch_fast(list(texts))]

    def upper_layers(self) -> list[torch.nn.Module]:
        """Those that come after a reading's states, in a model laid out as BERT is."""
        layers = list(self._model.encoder.layer)
        return layers[(len(layers) + 1) // 2 :]

    def _run(self, texts: Sequence[str]) -> Vectors:
        reading = self.read(texts)
        return reading.vectors[reading.rows(texts)].cpu().numpy()


def _numbered(texts: Iterable[str]) -> dict[str, int]:
    return {text: row for row, text in enumerate(dict.fromkeys(texts))}


def _batches(lengths: Sequence[int]) -> list[list[int]]:
    """Row numbers, the longest first, cut wherever padding would cost more than another batch."""
    batches: list[list[int]] = []
    padding = 0
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        padding += lengths[batches[-1][0]] - lengths[row] if batches else 0
        if not batches or padding > _PADDING or len(batches[-1]) == _BATCH:
            batches.append([])
            padding = 0
        batches[-1].append(row)
    return batches
