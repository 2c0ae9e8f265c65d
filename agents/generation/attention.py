"""Attending to the query and copying from it: CopyNet (Gu et al. 2016, section 3)."""

import torch
from torch import Tensor, nn

from ensemble.resources.vocabulary import PAD

from .encoders import Memory

IMPOSSIBLE = -1e4
"""A score whose exponential is 0. Unlike -inf, it makes no NaN when a whole row has it."""


class CopyAttention(nn.Module):
    def __init__(self, embedding: int, encoder: int, decoder: int) -> None:
        super().__init__()
        self.selective = nn.Linear(encoder, embedding, bias=False)
        self.probes = nn.Linear(decoder, 2 * encoder)
        self.attentive = nn.Linear(encoder, embedding, bias=False)

    def selective_read(self, previous: Tensor, memory: Memory) -> Tensor:
        """Where in the query the previous word stands (equation 9): (batch, steps, embedding).

        Its places count equally, not by their chance of having been copied, so that training
        can run all steps at once.
        """
        places = previous[..., None] == memory.words[:, None]  # (batch, steps, source)
        weights = places / places.sum(dim=-1, keepdim=True).clamp(min=1)
        read: Tensor = self.selective(weights.to(memory.states) @ memory.states)
        return read

    def forward(self, hidden: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The attentive read (batch, steps, embedding), and the scores for copying each word
        of the query (equation 8): (batch, steps, source)."""
        absent = (memory.words == PAD)[:, None]
        attend, copy = (
            (probe @ memory.states.mT).masked_fill(absent, IMPOSSIBLE)
            for probe in self.probes(hidden).chunk(2, dim=-1)
        )
        return self.attentive(torch.softmax(attend, dim=-1) @ memory.states), copy
