"""Reading the history."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from ensemble.resources.vocabulary import PAD


@dataclass(frozen=True)
class Memory:
    """What the decoder may know of the history. For a model that does not copy, `source` is 0."""

    summary: Tensor  # (batch, size)
    states: Tensor  # (batch, source, size)
    words: Tensor  # (batch, source)

    def __getitem__(self, rows: Tensor) -> Self:
        return type(self)(self.summary[rows], self.states[rows], self.words[rows])

    def without(self, forgotten: Tensor) -> Self:
        """With no history in the rows that are `forgotten`, (batch,): the decoder then gives
        the chance of a reply in any context."""
        kept = ~forgotten[:, None]
        return type(self)(self.summary * kept, self.states * kept[..., None], self.words * kept)


class UtteranceEncoder(nn.Module):
    """A two-way LSTM. It is two modules because packed sequences lose the CPU's fused kernel."""

    def __init__(self, embedding: int, size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(embedding, size // 2, batch_first=True)
        self.backwards = nn.LSTM(embedding, size // 2, batch_first=True)

    def forward(self, vectors: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """The states (batch, tokens, size), and their maximum over the tokens (batch, size)."""
        present = words != PAD
        rows, places = (torch.arange(n, device=words.device) for n in words.shape)
        # Each row backwards, with its padding still at the end.
        mirror = (present.sum(dim=1, keepdim=True) - 1 - places) % len(places)
        mirror = (mirror + len(places) * rows[:, None]).flatten()

        def mirrored(tensor: Tensor) -> Tensor:
            return tensor.flatten(0, 1).index_select(0, mirror).view_as(tensor)

        backwards = mirrored(self.backwards(mirrored(vectors))[0])
        states = torch.cat([self.forwards(vectors)[0], backwards], dim=-1)
        return states, states.masked_fill(~present[..., None], -1).max(dim=1).values
