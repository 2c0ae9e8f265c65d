"""The state of the training loop on disk, so that a killed run can go on."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save

from ..storage.files import write_atomically


@dataclass
class Position:
    epoch: int = 0
    step: int = 0
    done: float = 0.0
    """The share of the schedule that has been run."""
    best_score: float = -math.inf
    best_epoch: int = 0


class Checkpoint:
    def __init__(
        self, file: Path, model: torch.nn.Module, optimizers: list[torch.optim.Optimizer]
    ) -> None:
        self._file = file
        self._model = model
        self._optimizers = optimizers
        self.position = Position()
        self.best = self._copy()
        if file.exists():
            self._restore()

    def note(self, score: float) -> None:
        """Remember the weights, if they are the best so far."""
        if score > self.position.best_score:
            self.position.best_score, self.position.best_epoch = score, self.position.epoch
            self.best = self._copy()

    def save(self) -> None:
        groups = {"model": self._model.state_dict(), "best": self.best}
        for i, optimizer in enumerate(self._optimizers):
            groups |= {f"{i}/{n}": state for n, state in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group} {name}": tensor.to("cpu", copy=True).contiguous()
            for group, state in groups.items()
            for name, tensor in state.items()
        }
        write_atomically(self._file, save(tensors, {"position": json.dumps(asdict(self.position))}))

    def _restore(self) -> None:
        groups: dict[str, Any] = {}
        with safe_open(self._file, "pt") as file:
            self.position = Position(**json.loads(file.metadata()["position"]))
            for key in file.keys():  # noqa: SIM118
                group, name = key.split(" ", 1)
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        self._model.load_state_dict(groups.pop("model"))
        self.best = groups.pop("best")
        states = [optimizer.state_dict() for optimizer in self._optimizers]
        for group, state in groups.items():
            i, n = map(int, group.split("/"))
            states[i]["state"][n] = state
        for optimizer, state in zip(self._optimizers, states, strict=True):
            optimizer.load_state_dict(state)

    def _copy(self) -> dict[str, torch.Tensor]:
        return {name: tensor.clone() for name, tensor in self._model.state_dict().items()}
