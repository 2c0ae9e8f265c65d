"""The one beam search, over a batch of histories."""

import torch
from torch import Tensor

from ensemble.resources.vocabulary import END, PAD, UNKNOWN

from .attention import IMPOSSIBLE
from .decoder import Decoder
from .encoders import Memory
from .targets import LONGEST_TARGET

_REPETITION_PENALTY = 2.0
_PLAUSIBLE = 3.5
"""Nats below the likeliest word."""
_COPY_BONUS = 1.0
"""For an unknown word of the query: it is often a name, and the subject."""


def beam_search(decoder: Decoder, memory: Memory, groups: int, width: int) -> Tensor:
    """Replies, (batch, groups, width, tokens). One that failed or grew too long has no END.

    Each group opens with another word, and its beams compete only with each other. Left to
    compete, all beams soon spell one dull reply in slightly different ways.
    """
    batch, device = len(memory.summary), memory.summary.device
    chances, state = decoder.step(torch.full((batch,), END, device=device), memory, None)
    chances[:, : END + 1] = IMPOSSIBLE
    opening_chances, openings = _likeliest(chances.float(), groups)
    histories = torch.arange(batch, device=device).repeat_interleave(groups * width)
    said = openings.reshape(-1, 1).repeat_interleave(width, dim=0)  # (beams, tokens)
    totals = torch.full((batch * groups, width), IMPOSSIBLE, device=device)
    totals[:, 0] = opening_chances.flatten()
    firsts = width * torch.arange(batch * groups, device=device)[:, None]
    sources = histories  # for each beam, its row in `state`
    for _ in range(LONGEST_TARGET):
        is_live = said[:, -1] > END
        if not len(live := is_live.nonzero()[:, 0]):
            break
        state = state[0][:, sources[live]], state[1][:, sources[live]]
        chances, state = decoder.step(said[live, -1], memory[histories[live]], state)
        chances[:, len(decoder.bias) :] += _COPY_BONUS
        # A beam that has ended has one way to go on: with padding, at no cost.
        best = torch.full((len(said), width), IMPOSSIBLE, device=device)
        best[:, 0] = 0
        words = torch.full_like(best, PAD, dtype=torch.long)
        best[live], words[live] = _likeliest(_allowed(chances.float(), said[live]), width)
        totals, places = (totals.view(-1, 1) + best).view(len(totals), -1).topk(width)
        parents = (firsts + places // width).flatten()
        chosen = words.view(len(totals), -1).gather(1, places).view(-1, 1)
        said = torch.cat([said[parents], chosen], dim=1)
        sources = (is_live.cumsum(dim=0) - 1)[parents]
    return said.view(batch, groups, width, -1)


def _likeliest(chances: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Where a model is sure, its other words are errors, and their beams end in padding."""
    best, words = chances.topk(count)
    is_error = best < best[:, :1] - _PLAUSIBLE
    return best.masked_fill(is_error, IMPOSSIBLE), words.masked_fill(is_error, PAD)


def _allowed(chances: Tensor, said: Tensor) -> Tensor:
    """No <unk> and no loops: a word costs more the second time, and no two come twice in a row."""
    chances.scatter_(1, said, chances.gather(1, said) - _REPETITION_PENALTY)
    followers = said[:, 1:].masked_fill(said[:, :-1] != said[:, -1:], PAD)
    chances.scatter_(1, torch.cat([followers, said[:, -1:]], dim=1), IMPOSSIBLE)
    chances[:, [PAD, UNKNOWN]] = IMPOSSIBLE
    return chances
