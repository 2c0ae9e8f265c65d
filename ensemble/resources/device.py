"""Choosing where, and in what precision, torch runs."""

import torch

from ..errors import BotError


def pick_device(setting: str) -> torch.device:
    """The device that a setting names. "auto" is CUDA, else MPS, else the CPU."""
    counts = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if setting == "auto":
        return torch.device(next(name for name, count in counts.items() if count))
    device = torch.device(setting)
    if (device.index or 0) >= counts[device.type]:
        raise BotError(f"The device '{setting}' is not available to this build of torch.")
    return device


def has_fast_bfloat16(device: torch.device) -> bool:
    """A CPU without instructions for bfloat16 is slower in it than in float32."""
    if device.type == "cpu":
        capabilities = torch.cpu.get_capabilities()
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
