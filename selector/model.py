"""A trained selector: the paper's network, and the reader if there is one, in one file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from ensemble.resources.shared import Resources
from ensemble.storage.weights import load_weights, save_weights

from .adapters import merge
from .network import Network
from .reader import ARCHITECTURES, Reader, query_cosines
from .scorer import Contest, Scorer, texts_of

FILE = "model.safetensors"
_READER = "reader."
_NETWORK_WEIGHT = 1.5
_COSINE_WEIGHT = 5.0


class Model:
    def __init__(self, resources: Resources, encoder: str, with_reader: bool) -> None:
        self.encoder_name = encoder
        self.encoder = resources.encoder(encoder)
        self.network = Network(self.encoder).to(self.encoder.device)
        with_reader &= self.encoder.architecture in ARCHITECTURES
        self.reader = Reader(self.encoder).to(self.encoder.device) if with_reader else None
        self.last: Scorer = self.reader or self.network

    @classmethod
    def load(cls, folder: Path, resources: Resources, with_reader: bool) -> Self:
        arrays, about = load_weights(folder / FILE)
        state = {name: torch.tensor(array) for name, array in arrays.items()}
        own = {n.removeprefix(_READER): state.pop(n) for n in arrays if n.startswith(_READER)}
        model = cls(resources, about["encoder"], with_reader and bool(own))
        model.network.load_state_dict(state)
        if model.reader:
            model.reader.load_state_dict(model.reader.state_dict() | own)
        return model

    def save(self, folder: Path) -> None:
        state = self.network.state_dict()
        if self.reader:
            learned = dict(self.reader.named_parameters(), calibration=self.reader.calibration)
            state |= {_READER + name: tensor for name, tensor in learned.items()}
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in state.items()}
        save_weights(folder / FILE, arrays, {"encoder": self.encoder_name}, int8=True)

    def for_scoring(self) -> Self:
        self.network.eval()
        merge(self.last.eval())
        return self

    def chances(self, contests: Sequence[Contest]) -> list[list[float]]:
        return [self.last.log_odds(row).sigmoid().tolist() for row in self.scores(contests)]

    @torch.no_grad()
    def scores(self, contests: Sequence[Contest]) -> list[Tensor]:
        """Before calibration. On a GPU, the transformer's layers run in half precision."""
        device = self.encoder.device
        size = 4 if device.type == "cpu" else 64  # a CPU gains less from a batch than padding costs
        found: list[Tensor] = []
        for start in range(0, len(contests), size):
            some = contests[start : start + size]
            with torch.autocast(device.type, torch.float16, enabled=device.type == "cuda"):
                reading = self.last.read(texts_of(some))
                read = torch.cat(self.reader(reading, some)) if self.reader else None
            scores = torch.cat(self.network(reading, some))
            if read is not None:
                scores = read + _NETWORK_WEIGHT * self.network.log_odds(scores)
                scores += _COSINE_WEIGHT * query_cosines(reading, some)
            found += scores.split([len(texts) for _, texts in some])
        return found
