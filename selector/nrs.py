"""Neural Response Selection (section 3)."""

from collections.abc import Sequence

import torch

import ensemble
from ensemble.evaluation.next_turn import next_turn_cases
from ensemble.storage.corpus import Record
from ensemble.storage.weights import load_weights, save_weights
from ensemble.training.lesson import Lesson, Measure

from .network import TURNS, Network

_FILE = "model.safetensors"
_MEASURED = 1_000


class Nrs(ensemble.Selector):
    effort = 4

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
    def train(cls, lesson: Lesson) -> None:
        from .utterance_phase import train_network

        resources = lesson.context.resources
        arrays, about = load_weights(lesson.context.folder / _FILE)
        network = Network(resources.encoder().size)
        adapts = not lesson.fresh and about["encoder"] == resources.encoder_name
        if adapts:
            network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        train_network(network, lesson, adapts)
        arrays = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
        save_weights(lesson.folder / _FILE, arrays, {"encoder": resources.encoder_name}, int8=True)

    def measure(self, records: Sequence[Record]) -> Measure | None:
        cases = list(next_turn_cases(records, _MEASURED))
        with self.context.resources.task("Measuring the selector") as report:
            self.encoder.keep([text for case in cases for texts in case for text in texts], report)
        scores = (self.score(ensemble.Dialogue.of(history), texts) for history, texts in cases)
        won = [gold > max(others) for gold, *others in scores]
        return Measure("% right of ten", 100 * sum(won) / len(won)) if won else None
