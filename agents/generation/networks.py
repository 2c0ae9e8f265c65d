"""The two architectures. They differ in how they read the history."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self

import torch
from torch import Tensor, nn

from ensemble.resources.vocabulary import PAD, Vocabulary
from ensemble.storage.weights import load_weights, save_weights

from .decoder import Decoder
from .encoders import Memory, UtteranceEncoder

WORDS = 7_000
"""The most in a new network's vocabulary. Adaptation adds its own after them."""

_FILE = "model.safetensors"


@dataclass(frozen=True)
class Sizes:
    embedding: int = 192
    encoder: int = 256
    decoder: int = 384
    dropout: float = 0.2


class Network(nn.Module, ABC):
    turns: ClassVar[int]
    """How many turns it reads, the query among them."""
    copies: ClassVar[bool]

    def __init__(self, vocabulary: Vocabulary, sizes: Sizes) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.sizes = sizes
        self.encoder = UtteranceEncoder(sizes.embedding, sizes.encoder)
        self.decoder = Decoder(
            len(vocabulary),
            sizes.embedding,
            sizes.encoder,
            sizes.decoder,
            sizes.dropout,
            self.copies,
        )

    @abstractmethod
    def read(self, history: Tensor) -> Memory:
        """history: (batch, turns, tokens)."""

    @property
    def device(self) -> torch.device:
        return self.decoder.bias.device

    def grown(self, vocabulary: Vocabulary) -> Self:
        """A copy for a vocabulary that extends its own. New words start as its rarest ones."""
        network = type(self)(vocabulary, self.sizes)
        state = self.state_dict()
        for name in ("decoder.embedding.weight", "decoder.bias"):
            known = state[name]
            rare = known[-len(known) // 4 :].mean(dim=0, keepdim=True)
            state[name] = torch.cat(
                [known, rare.repeat_interleave(len(vocabulary) - len(known), 0)]
            )
        network.load_state_dict(state)
        return network

    def save(self, folder: Path) -> None:
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        about = {"sizes": asdict(self.sizes), "vocabulary": self.vocabulary.words}
        save_weights(folder / _FILE, arrays, about, int8=True)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays, about = load_weights(folder / _FILE)
        network = cls(Vocabulary(about["vocabulary"]), Sizes(**about["sizes"]))
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return network.eval()


class HredNetwork(Network):
    """Serban et al. 2016: an RNN over each turn's words, and a context RNN over the turns."""

    turns = 4
    copies = False

    def __init__(self, vocabulary: Vocabulary, sizes: Sizes) -> None:
        super().__init__(vocabulary, sizes)
        self.context = nn.LSTM(sizes.encoder, sizes.encoder, batch_first=True)

    def read(self, history: Tensor) -> Memory:
        lengths = (history != PAD).sum(dim=-1)  # (batch, turns)
        turns = self._encode(history.flatten(0, 1), lengths.flatten()).unflatten(0, lengths.shape)
        # The query's own vector goes round the context RNN too, which speeds up learning.
        states = self.context(turns)[0] + turns  # (batch, turns, size)
        rows = torch.arange(len(history), device=history.device)
        return Memory(states[rows, (lengths > 0).sum(dim=1) - 1], states[:, :0], history[:, 0, :0])

    def _encode(self, turns: Tensor, lengths: Tensor) -> Tensor:
        """(turns, size). Turns of like length are read together, which spares most padding."""
        order = lengths.argsort(stable=True)
        groups = (turns[rows, : max(int(lengths[rows[-1]]), 1)] for rows in order.split(128))
        vectors = [self.encoder(self.decoder.embed(words), words)[1] for words in groups]
        return torch.cat(vectors)[order.argsort()]


class CopyNetwork(Network):
    """Gu et al. 2016: the decoder attends to the query, and may copy its words."""

    turns = 1
    copies = True

    def read(self, history: Tensor) -> Memory:
        words = history[:, 0]
        states, summary = self.encoder(self.decoder.embed(words), words)
        return Memory(summary, states, words)
