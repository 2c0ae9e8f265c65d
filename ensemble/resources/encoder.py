"""A frozen transformers model that turns a text into vectors."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import logging

from .device import has_fast_bfloat16, pick_device
from .index import Vectors, unit

MAX_TOKENS = 64
_BATCH = 64
_REMEMBERED = 4096


class Encoder:
    """Mean pooling over tokens (section 6.1 of the selection paper), to unit length.

    A text has two vectors. The last layer's holds its meaning. The middle layer's keeps more of
    its form: whether it asks, agrees or apologises.
    """

    def __init__(self, folder: Path, device: str) -> None:
        logging.disable_progress_bar()
        self.device = pick_device(device)
        self._model = AutoModel.from_pretrained(folder, use_safetensors=True).to(self.device).eval()
        self.size: int = self._model.config.hidden_size
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding(pad_id=self._model.config.pad_token_id or 0)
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

    @torch.no_grad()
    def _run(self, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), 2, self.size), np.float32)
        for start in range(0, len(texts), _BATCH):
            batch = self._tokenizer.encode_batch_fast(list(texts[start : start + _BATCH]))
            ids = torch.tensor([each.ids for each in batch], device=self.device)
            mask = torch.tensor([each.attention_mask for each in batch], device=self.device)
            layers = self._model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
            states = torch.stack([layers[-1], layers[len(layers) // 2]], dim=1).float()
            summed = (states * mask[:, None, :, None]).sum(dim=2)  # (batch, 2, size)
            vectors[start : start + _BATCH] = unit(summed.cpu().numpy())
        return vectors
