"""Step 2: a pairwise conditional random field over sentence vectors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss, one_hot

from ensemble.dialogue import ACTS

from .graphs import WINDOW, Graph
from .propagation import Factors, marginals

_TAGS = len(ACTS)
_KINDS = 4  # of edge: within or across comments, between neighbours or not
_TRAINING_ROUNDS = 4  # where gradients pass through them


class Crf(nn.Module):
    """Both factors are log-linear: a node's in its sentence, and an edge's in its two."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.node = nn.Linear(size, _TAGS)
        self.edge = nn.Linear(size, 2 * _KINDS * _TAGS**2)
        for weights in self.edge.parameters():
            nn.init.zeros_(weights)

    def factors(self, vectors: Tensor, graph: Graph) -> Factors:
        (early, late), across = graph
        ends = self.edge(vectors).float().view(len(vectors), 2, _KINDS, _TAGS, _TAGS)
        distant = late - early > 1
        kind = 2 * distant + across
        edges = ends[early, 0, kind] + ends[late, 1, kind]
        # A sentence may have dozens of distant edges, which would outweigh its own words.
        scale = torch.where(distant, WINDOW**-0.5, 1.0)[:, None, None]
        return Factors(self.node(vectors).float(), scale * edges)

    def forward(self, vectors: Tensor, graph: Graph) -> Tensor:
        """Each sentence's log probability of each tag."""
        return marginals(self.factors(vectors, graph), graph.pairs).nodes

    def likelihood_loss(self, vectors: Tensor, graph: Graph, tags: Tensor) -> Tensor:
        """Algorithm 1. Its gradient is that of the likelihood: expected less observed features."""
        factors = self.factors(vectors, graph)
        with torch.no_grad():
            beliefs = marginals(factors, graph.pairs)
        early, late = tags[graph.pairs]
        nodes = (beliefs.nodes.exp() - one_hot(tags, _TAGS)) * factors.nodes
        expected = beliefs.edges.exp().flatten(1)
        edges = (expected - one_hot(early * _TAGS + late, _TAGS**2)) * factors.edges.flatten(1)
        return nodes.sum() / len(nodes) + edges.sum() / max(len(edges), 1)

    def marginal_loss(self, vectors: Tensor, graph: Graph, tags: Tensor) -> Tensor:
        """For joint training: the errors go back through the messages to the encoder.

        Half is on the nodes alone, so that a sentence with no neighbours is still read well.
        """
        factors = self.factors(vectors, graph)
        beliefs = marginals(factors, graph.pairs, _TRAINING_ROUNDS).nodes
        return nll_loss(beliefs + factors.nodes.log_softmax(dim=1), tags) / 2
