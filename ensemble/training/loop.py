"""The one training loop: device, precision, progress and early stopping."""

import copy
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from accelerate import Accelerator

from ..resources.device import has_fast_bfloat16, pick_device
from ..resources.shared import Resources

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    """At the start. It falls in a straight line to 0."""
    weight_decay: float = 0.0
    patience: int = 3
    """Epochs without a better validation score before training stops."""


def fit(
    model: torch.nn.Module,
    batches: Callable[[], Sequence[Any]],
    loss: Callable[[Any], torch.Tensor],
    validate: Callable[[], float],
    schedule: Schedule,
    resources: Resources,
) -> float:
    """Train `model`, leave it at its best epoch, and return that epoch's validation score.

    `batches` is called for each epoch. A higher validation score is better.
    """
    device = pick_device(resources.device)
    accelerator = Accelerator(cpu=device.type == "cpu", device_placement=False)
    optimizer = accelerator.prepare(
        torch.optim.AdamW(model.to(device).parameters(), weight_decay=schedule.weight_decay)
    )
    best_score, best_epoch, best_state = float("-inf"), 0, model.state_dict()
    for epoch in range(schedule.epochs):
        model.train()
        steps = batches()
        with resources.task(f"Epoch {epoch + 1}") as report:
            for step, batch in enumerate(steps):
                done = (epoch + step / len(steps)) / schedule.epochs
                optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 - done)
                with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
                    value = loss(batch)
                accelerator.backward(value)
                optimizer.step()
                optimizer.zero_grad()
                report(step + 1, len(steps))
        model.eval()
        with torch.no_grad():
            score = validate()
        log.info("Epoch %d: %.4f on the validation part.", epoch + 1, score)
        if score > best_score:
            best_score, best_epoch, best_state = score, epoch, copy.deepcopy(model.state_dict())
        elif epoch - best_epoch >= schedule.patience:
            break
    model.load_state_dict(best_state)
    return best_score
