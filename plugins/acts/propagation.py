"""Sum-product belief propagation on a pairwise graph, in log space.

Every edge sends its two messages at once. Several threads are one graph with no edge between them.
"""

from typing import NamedTuple

import torch
from torch import Tensor

_TOLERANCE = 1e-4


class Factors(NamedTuple):
    """Log potentials, or log marginals."""

    nodes: Tensor
    """(nodes, tags)."""
    edges: Tensor
    """(edges, the first node's tags, the second's)."""


def marginals(factors: Factors, pairs: Tensor, rounds: int = 50) -> Factors:
    """Exact on a tree whose longest path has at most `rounds` edges. pairs: (2, edges)."""
    count = pairs.shape[1]
    senders, receivers = pairs.flatten(), pairs.flip(0).flatten()
    # The messages are in the last dimension, where sums over a few tags vectorise.
    nodes = factors.nodes.T
    tables = torch.cat([factors.edges, factors.edges.mT]).permute(1, 2, 0).contiguous()
    messages = nodes.new_zeros(len(nodes), 2 * count)

    def outgoing() -> Tensor:
        """What each sender believes, apart from what the receiver has told it."""
        return nodes.index_add(1, receivers, messages)[:, senders] - messages.roll(count, dims=1)

    for _ in range(rounds if count else 0):
        earlier = messages
        messages = (outgoing()[:, None] + tables).logsumexp(dim=0).log_softmax(dim=0)
        if (messages - earlier).abs().max() < _TOLERANCE:
            break
    first, second = outgoing().T.unflatten(0, (2, count))
    edges = factors.edges + first[:, :, None] + second[:, None]
    return Factors(
        nodes.index_add(1, receivers, messages).T.log_softmax(dim=1),
        edges - edges.logsumexp(dim=(1, 2), keepdim=True),
    )
