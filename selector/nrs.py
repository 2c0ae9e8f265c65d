"""Neural Response Selection (section 3)."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import torch

import ensemble
from ensemble.parts import Context
from ensemble.storage.weights import load_weights, save_weights

from .network import TURNS, Network

if TYPE_CHECKING:
    from ensemble.training.examples import Example

_FILE = "model.safetensors"


class Nrs(ensemble.Selector):
    def __init__(self) -> None:
        arrays, about = load_weights(self.context.folder / _FILE)
        self.encoder = self.context.resources.encoder(about["encoder"])
        self.network = Network(self.encoder.size)
        self.network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        self.network.to(self.encoder.device).eval().requires_grad_(False)

    def score(self, dialogue: ensemble.Dialogue, texts: Sequence[str]) -> list[float]:
        history = [turn.text for turn in dialogue.turns[-TURNS:]]
        vectors = self.encoder.encode([*history, *texts])
        return self.network.judge(vectors[: len(history)], vectors[len(history) :])

    @classmethod
    def train(
        cls,
        context: Context,
        train: Sequence["Example"],
        validation: Sequence["Example"],
        folder: Path,
    ) -> None:
        from .utterance_phase import train_network

        network = train_network(train, validation, context.resources)
        arrays = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
        save_weights(folder / _FILE, arrays, {"encoder": context.resources.encoder_name}, int8=True)
