"""The one beam search, over a batch of histories."""

import torch
from torch import Tensor

from ensemble.resources.vocabulary import END, PAD, UNKNOWN

from .attention import IMPOSSIBLE
from .decoder import Decoder
from .encoders import Memory
from .targets import LONGEST_TARGET

_REPETITION_PENALTY = 2.0


def beam_search(decoder: Decoder, memory: Memory, groups: int, width: int) -> Tensor:
    """Replies that end with END, unless they grew too long: (batch, groups, width, tokens).

    Each group opens with another word, and its beams compete only with each other. Left to
    compete, all beams soon spell one dull reply in slightly different ways.
    """
    batch, device = len(memory.summary), memory.summary.device
    chances, state = decoder.step(torch.full((batch,), END, device=device), memory, None)
    chances[:, : END + 1] = IMPOSSIBLE
    openings = chances.float().topk(groups)
    rows = torch.arange(batch, device=device).repeat_interleave(groups * width)
    memory = memory[rows]
    said = openings.indices.reshape(-1, 1).repeat_interleave(width, dim=0)  # (rows, tokens)
    totals = torch.full((batch * groups, width), IMPOSSIBLE, device=device)
    totals[:, 0] = openings.values.flatten()
    firsts = width * torch.arange(batch * groups, device=device)[:, None]
    for _ in range(LONGEST_TARGET):
        ended = (said[:, -1] == END) | (said[:, -1] == PAD)
        if ended.all():
            break
        chances, state = decoder.step(said[:, -1], memory, (state[0][:, rows], state[1][:, rows]))
        best, words = _allowed(chances, said).topk(width)  # (rows, width)
        best = best.float()
        best[ended], words[ended] = IMPOSSIBLE, PAD
        best[ended, 0] = 0
        extended = (totals.reshape(-1, 1) + best).reshape(len(totals), -1)
        totals, places = extended.topk(width)
        rows = (firsts + places // width).flatten()
        said = torch.cat(
            [said[rows], words.reshape(len(totals), -1).gather(1, places).view(-1, 1)], 1
        )
    return said.view(batch, groups, width, -1)


def _allowed(chances: Tensor, said: Tensor) -> Tensor:
    """No <unk> and no loops: a word costs more the second time, and no two come twice in a row."""
    chances.scatter_(1, said, chances.gather(1, said) - _REPETITION_PENALTY)
    followers = said[:, 1:].masked_fill(said[:, :-1] != said[:, -1:], PAD)
    chances.scatter_(1, torch.cat([followers, said[:, -1:]], dim=1), IMPOSSIBLE)
    chances[:, [PAD, UNKNOWN]] = IMPOSSIBLE
    return chances
