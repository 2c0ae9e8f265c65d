"""An encoder and a CRF together, and the file that holds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor, nn

import ensemble
from ensemble.resources.device import has_fast_bfloat16, pick_device
from ensemble.resources.shared import Resources
from ensemble.resources.vocabulary import Vocabulary
from ensemble.storage.weights import load_weights, save_weights

from .crf import Crf
from .encoders import Lstm, Transformer
from .graphs import Graph, Structure, graph, windows

FILE = "model.safetensors"
_AT_ONCE = 16  # windows


class Design(ensemble.Settings):
    """What a tagger is trained as. A trained one keeps its own."""

    encoder: Literal["transformer", "lstm"] = "transformer"
    bidirectional: bool = True
    word2vec: bool = True
    graph: Structure = "LC-LC"
    joint: bool = True


class Sentence(NamedTuple):
    text: str
    comment: int
    tag: int = -1


Window = Sequence[Sentence]


class Model(nn.Module):
    def __init__(self, encoder: nn.Module, size: int, structure: Structure) -> None:
        super().__init__()
        self.encoder = encoder
        self.crf = Crf(size)
        self.structure = structure

    def read(self, some: Sequence[Window]) -> tuple[Tensor, Graph]:
        vectors = self.encoder([sentence.text for window in some for sentence in window])
        edges = graph([[each.comment for each in window] for window in some], self.structure)
        return vectors, Graph(*(each.to(vectors.device) for each in edges))

    @torch.no_grad()
    def chances(self, threads: Sequence[Sequence[Sentence]]) -> Tensor:
        """(sentences, tags), for the threads' sentences in a row."""
        every = [thread[cut] for thread in threads for cut in windows(len(thread))]
        device, found = self.crf.node.weight.device, [torch.empty(0, self.crf.node.out_features)]
        for start in range(0, len(every), _AT_ONCE):
            # One window is too little to repay converting the weights.
            fast = len(every) > 1 and has_fast_bfloat16(device)
            with torch.autocast(device.type, torch.bfloat16, fast):
                vectors, edges = self.read(every[start : start + _AT_ONCE])
            found.append(self.crf(vectors.float(), edges).exp().cpu())
        return torch.cat(found)


class Stored(Model):
    """One of the designs that a bot can hold."""

    def __init__(self, design: Design, source: str | list[str], resources: Resources) -> None:
        """`source` is a transformer's name, or an LSTM's words."""
        encoder = (
            Transformer(resources.encoder(source))
            if isinstance(source, str)
            else Lstm(Vocabulary(source), resources.language, design.bidirectional)
        )
        super().__init__(encoder, encoder.size, design.graph)
        self.design = design
        self.source = source
        self.to(pick_device(resources.device))

    @classmethod
    def load(cls, folder: Path, resources: Resources) -> Self:
        arrays, about = load_weights(folder / FILE)
        model = cls(Design(**about["design"]), about["source"], resources)
        with torch.no_grad():
            for name, weights in model.named_parameters():
                weights.copy_(torch.tensor(arrays[name]))
        return model

    @staticmethod
    def is_of(folder: Path, design: Design, transformer: str) -> bool:
        """Whether the stored one has this design and, if it needs one, this transformer."""
        about = load_weights(folder / FILE)[1]
        same_source = design.encoder == "lstm" or about["source"] == transformer
        return same_source and Design(**about["design"]) == design

    def save(self, folder: Path) -> None:
        arrays = {name: each.detach().cpu().numpy() for name, each in self.named_parameters()}
        about = {"design": self.design.model_dump(), "source": self.source}
        save_weights(folder / FILE, arrays, about, int8=True)
