"""Tuning copies of pretrained layers, while storing only a low-rank change to each matrix."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
"""Those whose layers can be run apart from the model."""
_RANK = 64


class _LowRank(nn.Module):
    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, _RANK))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down).to(weight.dtype)


def adapted(layers: Sequence[nn.Module]) -> nn.ModuleList:
    """Copies, in which the adapters, biases and layer norms can learn."""
    copies = deepcopy(nn.ModuleList(layers))
    for module in list(copies.modules()):
        if config := getattr(module, "config", None):
            config._attn_implementation = "eager"  # on a CPU, the fused one is slow backwards
        if isinstance(module, nn.Dropout):
            module.p = 0  # on a CPU, it costs more than it gives
        if isinstance(module, nn.Linear):
            weight = module.weight.detach()
            del module.weight
            module.register_buffer("weight", weight, persistent=False)
            adapter = _LowRank(*weight.shape).to(weight.device)
            parametrize.register_parametrization(module, "weight", adapter)
    return copies


def through(layers: Iterable[nn.Module], hidden: Tensor, sees: Tensor) -> Tensor:
    """hidden: (rows, tokens, size). sees: (rows, tokens or 1, tokens), where attention may go."""
    mask = (-1e4 * ~sees[:, None]).to(hidden.dtype)
    for layer in layers:
        hidden = layer(hidden, attention_mask=mask)
    return hidden


def merge(layers: nn.Module) -> None:
    """Fold the adapters into the matrices, after which they cost nothing and cannot be saved."""
    for module in list(layers.modules()):
        if parametrize.is_parametrized(module):
            parametrize.remove_parametrizations(module, "weight")
