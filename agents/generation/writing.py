"""From dialogues to texts, the most telling first."""

from collections.abc import Sequence

import torch
from pydantic import Field
from torch import Tensor

import ensemble
from ensemble.resources.vocabulary import END, PAD
from ensemble.text.tokens import detokenise, tokenise

from .attention import IMPOSSIBLE
from .batches import Batch, Numbering
from .decoder import Decoder
from .encoders import Memory
from .networks import Network
from .search import beam_search

_BREVITY = 2.0
"""A cost for each reply, which weighs most on a short one such as "I see."."""
_RARITY = 4.0
"""How much less likely one unknown word is than <unk>, which stands for them all, in nats."""


class Style(ensemble.Settings):
    openings: int = Field(6, ge=1, le=20)
    beam: int = Field(2, ge=1, le=20)
    dullness_penalty: float = Field(0.8, ge=0, le=1)


@torch.inference_mode()
def write(
    network: Network, dialogues: Sequence[ensemble.Dialogue], style: Style
) -> list[list[str]]:
    """For each dialogue, the best text for each opening word."""
    language, device = dialogues[0].language, network.device
    histories = [[tokenise(t.text, language) for t in d.turns[-network.turns :]] for d in dialogues]
    numberings = [Numbering(network.vocabulary, turns[-1], network.copies) for turns in histories]
    pairs = [n.pair(turns) for n, turns in zip(numberings, histories, strict=True)]
    memory = network.read(Batch.of(pairs, device).history)
    groups, width = (min(n, len(network.vocabulary)) for n in (style.openings, style.beam))
    replies = beam_search(network.decoder, memory, groups, width)
    merits = _merits(network.decoder, memory, replies.flatten(1, 2), style.dullness_penalty)
    best, beams = merits.view(replies.shape[:3]).max(dim=-1)  # (batch, openings)
    return [
        [
            detokenise(numbering.decode(replies[row, group, beams[row, group]].tolist()), language)
            for group in best[row].argsort(descending=True)
            if best[row, group] > IMPOSSIBLE
        ]
        for row, numbering in enumerate(numberings)
    ]


def _merits(decoder: Decoder, memory: Memory, replies: Tensor, penalty: float) -> Tensor:
    """log P(reply | history) - penalty * log P(reply), for each token (Li et al. 2016).

    replies: (batch, replies, tokens). The result is (batch * replies,).
    """
    rows = torch.arange(len(replies), device=replies.device).repeat_interleave(replies.shape[1])
    replies, memory = replies.flatten(0, 1), memory[rows]
    here = decoder.likelihood(replies, memory).sum(dim=1)
    anywhere = decoder.likelihood(replies, memory.without(rows >= 0)).sum(dim=1)
    anywhere -= _RARITY * (replies >= len(decoder.bias)).any(dim=1)
    merits = (here - penalty * anywhere - _BREVITY) / (replies != PAD).sum(dim=1)
    return merits.masked_fill(~(replies == END).any(dim=1), IMPOSSIBLE)
