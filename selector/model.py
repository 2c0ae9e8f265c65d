"""A trained selector: its scorers in one file, and how their scores add up."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from ensemble.resources.adapters import ARCHITECTURES, merge
from ensemble.resources.shared import Resources
from ensemble.storage.weights import load_weights, save_weights

from .matcher import Matcher
from .network import Network
from .reader import Reader, query_cosines
from .scorer import Contest, Scorer, in_batches, texts_of

FILE = "model.safetensors"
ADDED = ("matcher", "reader")
"""The scorers beyond the paper's network. A stored selector may lack either."""
_NETWORK_WEIGHT = 0.5
_NETWORK_WEIGHT_UNMATCHED = 1.5  # with no matcher beside it
_COSINE_WEIGHT = 5.0


class Model:
    def __init__(self, resources: Resources, encoder: str, added: Collection[str]) -> None:
        self.encoder_name = encoder
        self.encoder = resources.encoder(encoder)
        if self.encoder.architecture not in ARCHITECTURES:
            added = ()
        device = self.encoder.device
        self.network = Network(self.encoder).to(device)
        self.matcher = Matcher(self.encoder).to(device) if "matcher" in added else None
        self.reader = Reader(self.encoder).to(device) if "reader" in added else None
        self.last: Scorer = self.reader or self.network

    @classmethod
    def load(cls, folder: Path, resources: Resources, added: Collection[str]) -> Self:
        arrays, about = load_weights(folder / FILE)
        stored = {name.partition(".")[0] for name in arrays}
        model = cls(resources, about["encoder"], stored.intersection(added))
        with torch.no_grad():
            for name, tensor in model._learned().items():
                tensor.copy_(torch.tensor(arrays[name]))
        return model

    def save(self, folder: Path) -> None:
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in self._learned().items()}
        save_weights(folder / FILE, arrays, {"encoder": self.encoder_name}, int8=True)

    def _learned(self) -> dict[str, Tensor]:
        state: dict[str, Tensor] = self.network.state_dict()
        if self.matcher:
            state |= self.matcher.state_dict(prefix="matcher.")
        if self.reader:
            state |= self.reader.named_parameters(prefix="reader")
            state["reader.calibration"] = self.reader.calibration
        return state

    def for_scoring(self) -> Self:
        for scorer in filter(None, (self.network, self.matcher, self.reader)):
            merge(scorer.eval())
        return self

    def chances(self, contests: Sequence[Contest]) -> list[list[float]]:
        return [self.last.log_odds(row).sigmoid().tolist() for row in self.scores(contests)]

    @torch.no_grad()
    def scores(self, contests: Sequence[Contest]) -> list[Tensor]:
        """Before calibration."""
        # A CPU gains less from a batch than padding costs.
        return in_batches(self._scores, contests, 4 if self.encoder.device.type == "cpu" else 64)

    def _scores(self, contests: Sequence[Contest]) -> Sequence[Tensor]:
        """On a GPU, the transformer's layers run in half precision."""
        device = self.encoder.device.type
        with torch.autocast(device, torch.float16, enabled=device == "cuda"):
            reading = self.last.read(texts_of(contests))
            read = torch.cat(self.reader(reading, contests)) if self.reader else None
        scores = torch.cat(self.network(reading, contests))
        if read is not None:
            weight = _NETWORK_WEIGHT if self.matcher else _NETWORK_WEIGHT_UNMATCHED
            scores = read + weight * self.network.log_odds(scores)
            scores += _COSINE_WEIGHT * query_cosines(reading, contests)
        if self.matcher:
            scores += torch.cat(self.matcher(reading, contests))
        return scores.split([len(texts) for _, texts in contests])  # type: ignore[no-any-return]
