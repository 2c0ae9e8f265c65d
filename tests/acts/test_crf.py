from itertools import combinations, product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_plugins.acts.crf import Crf
from ensemble_plugins.acts.graphs import graph, windows
from ensemble_plugins.acts.propagation import Factors, marginals

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def scores_of_all(factors, pairs):
    count, tags = factors.nodes.shape
    labellings = torch.tensor(list(product(range(tags), repeat=count)))
    first, second = (labellings[:, side] for side in pairs)
    nodes = factors.nodes[torch.arange(count), labellings].sum(dim=1)
    return labellings, nodes + factors.edges[torch.arange(pairs.shape[1]), first, second].sum(dim=1)


def errors(edges, count, seed, strength):
    """How far the marginals of nodes and of edges are from those of enumeration."""
    torch.manual_seed(seed)
    pairs = torch.tensor(edges, dtype=torch.long).view(-1, 2).T
    factors = Factors(torch.randn(count, 3), strength * torch.randn(len(edges), 3, 3))
    labellings, scores = scores_of_all(factors, pairs)
    chances, chosen = scores.softmax(dim=0), torch.nn.functional.one_hot(labellings).float()
    exact = (
        torch.einsum("l,lnt->nt", chances, chosen),
        torch.einsum("l,les,let->est", chances, chosen[:, pairs[0]], chosen[:, pairs[1]]),
    )
    found = marginals(factors, pairs)
    return torch.cat([(a.exp() - b).flatten() for a, b in zip(found, exact, strict=True)]).abs()


@seeded
@given(st.lists(st.integers(0, 99), max_size=6), st.integers(0, 999))
def test_marginals_are_exact_on_a_tree(parents, seed):
    edges = [(parent % child, child) for child, parent in enumerate(parents, 1)]
    assert errors(edges, len(parents) + 1, seed, strength=2).max() < 1e-3


@seeded
@given(st.sets(st.sampled_from(list(combinations(range(6), 2))), min_size=6), st.integers(0, 999))
def test_marginals_are_close_with_loops(edges, seed):
    assert errors(sorted(edges), 6, seed, strength=0.4).max() < 0.05


def test_huge_potentials_do_not_overflow():
    factors = Factors(torch.tensor([[900.0, 0], [0, 1]]), 800 * torch.eye(2)[None])
    assert marginals(factors, torch.tensor([[0], [1]])).nodes.exp().tolist() == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("structure", "edges"),
    [
        ("NO-NO", ""),
        ("LC-NO", "01 23 34"),
        ("FC-NO", "01 23 24 34"),
        ("LC-LC", "01 12 23 34 45"),
        ("NO-LC1", "12 15"),
        ("NO-FC1", "02 03 04 05 12 13 14 15"),
        ("FC-FC", " ".join(f"{a}{b}" for a, b in combinations(range(6), 2))),
    ],
)
def test_each_structure_has_its_edges(structure, edges):
    pairs = graph([[4, 4, 5, 5, 5, 6]], structure).pairs.T.tolist()
    assert [f"{a}{b}" for a, b in pairs] == edges.split()


def test_threads_in_a_batch_do_not_touch():
    torch.manual_seed(0)
    crf, vectors, threads = Crf(4), torch.randn(7, 4), [[0, 0, 1], [0], [0, 1, 2]]
    torch.nn.init.normal_(crf.edge.weight, std=0.3)
    own = zip(vectors.split([3, 1, 3]), threads, strict=True)
    alone = torch.cat([crf(each, graph([thread], "FC-FC")) for each, thread in own])
    assert torch.allclose(crf(vectors, graph(threads, "FC-FC")), alone, atol=1e-3)


def test_the_online_update_is_the_gradient_of_the_likelihood():
    torch.manual_seed(0)
    crf, vectors, tags = Crf(4), torch.randn(4, 4), torch.tensor([1, 3, 0, 4])
    torch.nn.init.normal_(crf.edge.weight, std=0.3)
    chain, weights = graph([[0, 0, 1, 2]], "LC-LC"), [crf.node.weight, crf.edge.weight]
    labellings, scores = scores_of_all(crf.factors(vectors, chain), chain.pairs)
    cost = -scores.log_softmax(dim=0)[(labellings == tags).all(dim=1)]
    exact = torch.autograd.grad(cost, weights)
    found = torch.autograd.grad(crf.likelihood_loss(vectors, chain, tags), weights)
    assert torch.allclose(found[0] * 4, exact[0], atol=1e-3)  # Algorithm 1 divides by |V| and |E|
    assert torch.allclose(found[1] * 3, exact[1], atol=1e-3)


@pytest.mark.parametrize("count", [0, 1, 35, 36, 2000])
def test_windows_hold_every_sentence_once(count):
    pieces = [range(count)[cut] for cut in windows(count)]
    assert [n for piece in pieces for n in piece] == list(range(count))
    assert all(min(count, 18) <= len(piece) <= 35 for piece in pieces)
