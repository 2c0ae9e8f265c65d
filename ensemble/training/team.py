"""The processes that train together: one, or those that torchrun or `accelerate launch` starts."""

from datetime import timedelta
from functools import cache

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

from ..resources.device import pick_device


@cache
def team(device: str) -> Accelerator:
    handlers = [
        DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False),
        InitProcessGroupKwargs(backend=None, timeout=timedelta(days=1)),  # one may index for long
    ]
    on_cpu = pick_device(device).type == "cpu"
    return Accelerator(cpu=on_cpu, device_placement=False, kwargs_handlers=handlers)


def agreed(crew: Accelerator, value: float) -> float:
    """The processes' clocks and roundings differ, and they must all decide alike."""
    return float(crew.reduce(torch.tensor(value, device=crew.device), "mean"))
