"""The one training loop: device, precision, progress, time limit, early stopping, checkpoints."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any

import torch
from torch import Tensor, nn

from ..resources.device import has_fast_bfloat16, pick_device
from .checkpoint import Checkpoint
from .lesson import Lesson, Measure
from .team import agreed, team

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30
_WARM_UP = 0.02  # of the schedule
_GRACE = 0.1  # of the time; a slow first step is no reason to hurry


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    """At its peak, from which it falls in a straight line to 0."""
    weight_decay: float = 0.0
    patience: int = 2
    """Epochs without a better validation score before training stops."""
    muon: bool = False
    """Update the hidden layers' matrices with Muon, and only the rest with AdamW."""


class _Objective(nn.Module):
    """Gradients are shared between processes only for what a module's `forward` computes."""

    def __init__(self, model: nn.Module, loss: Callable[[Any], Tensor]) -> None:
        super().__init__()
        self.model = model
        self.forward = loss


def fit(
    model: nn.Module,
    batches: Callable[[], Sequence[Any]],
    loss: Callable[[Any], Tensor],
    validate: Callable[[], Measure],
    schedule: Schedule,
    lesson: Lesson,
    on_step: Callable[[float], None] = lambda _: None,
) -> float:
    """Train `model`, and leave it at its best epoch. Returns that score, negated if low is good.

    `batches` is called for each epoch, and shuffles with torch's generator. If the lesson's time
    is too short for the schedule, the learning rate falls faster, to reach 0 when the time is up.
    `on_step` is told before each step what share of the schedule is done.
    """
    resources = lesson.context.resources
    device, crew = pick_device(resources.device), team(resources.device)
    objective = crew.prepare_model(_Objective(model.to(device), loss))
    optimizers = _optimizers(model, schedule)
    checkpoint = Checkpoint(lesson.scratch / "checkpoint.safetensors", model, optimizers)
    at, began, saved = checkpoint.position, monotonic(), monotonic()
    resumed_at = at.done

    with resources.task(f"Training {lesson.name}") as report:
        while at.done < 1 and at.epoch - at.best_epoch <= schedule.patience:
            torch.manual_seed(hash((lesson.seed, at.epoch)))
            steps = batches()
            count = -(-len(steps) // crew.num_processes)
            model.train()
            while at.step < count and at.done < 1:
                turn = at.step * crew.num_processes + crew.process_index
                torch.manual_seed(hash((lesson.seed, at.epoch, turn)))  # so a resumed run repeats
                on_step(at.done)
                rate = min(at.done / _WARM_UP + 0.1, 1 - at.done) * schedule.learning_rate
                with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
                    value = objective(steps[turn % len(steps)])
                crew.backward(value)
                _update(model, optimizers, rate)

                at.step += 1
                spent = agreed(crew, (monotonic() - began) / max(lesson.deadline - began, 1e-9))
                by_time = resumed_at + (1 - resumed_at) * spent if spent > _GRACE else 0
                at.done = max(at.done, by_time, (at.epoch + at.step / count) / schedule.epochs)
                report(at.done, 1)
                due = monotonic() - saved > CHECKPOINT_SECONDS
                if due and crew.is_main_process and at.done < 1:
                    checkpoint.save()
                    saved = monotonic()
            model.eval()
            with torch.no_grad():
                name, score, higher_is_better = validate()
            log.info("Epoch %d, on the validation part: %.1f (%s).", at.epoch + 1, score, name)
            checkpoint.note(agreed(crew, score if higher_is_better else -score))
            at.epoch, at.step = at.epoch + 1, 0
    if crew.is_main_process:
        checkpoint.save()  # a part may have more to do, and be stopped in that
    model.load_state_dict(checkpoint.best)
    crew.free_memory()
    return at.best_score


def _optimizers(model: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    embeddings = {layer.weight for layer in model.modules() if isinstance(layer, nn.Embedding)}
    hidden: list[Tensor] = []
    rest: list[Tensor] = []
    for weight in model.parameters():
        is_hidden = schedule.muon and weight.ndim == 2 and weight not in embeddings
        (hidden if is_hidden else rest).append(weight)
    decay = schedule.weight_decay
    adam = torch.optim.AdamW(rest, weight_decay=decay, fused=True)
    if not hidden:
        return [adam]
    return [adam, torch.optim.Muon(hidden, weight_decay=decay, adjust_lr_fn="match_rms_adamw")]


def _update(model: nn.Module, optimizers: list[torch.optim.Optimizer], rate: float) -> None:
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    for optimizer in optimizers:
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
        optimizer.zero_grad()
