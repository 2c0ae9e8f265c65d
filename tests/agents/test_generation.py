import itertools
import re

import pytest
import torch

import ensemble
from ensemble.resources.vocabulary import END, PAD, UNKNOWN, Vocabulary
from ensemble.storage.corpus import Record
from ensemble.text.tokens import detokenise
from ensemble_agents.generation.batches import Batch, Numbering
from ensemble_agents.generation.facts import asks_for_facts
from ensemble_agents.generation.networks import CopyNetwork, HredNetwork, Sizes
from ensemble_agents.generation.search import beam_search
from ensemble_agents.generation.targets import Reader

WORDS = Vocabulary().extended([[list("abcdefghijklmnop")]] * 2, 100)
SIZES = Sizes(embedding=8, encoder=8, decoder=8)


@pytest.fixture(params=[HredNetwork, CopyNetwork])
def network(request):
    torch.manual_seed(0)
    return request.param(WORDS, SIZES).eval().requires_grad_(False)


def batch(network, *exchanges):
    pairs = []
    for *history, reply in ([text.split() for text in texts] for texts in exchanges):
        numbering = Numbering(network.vocabulary, history[-1], network.copies)
        pairs.append(numbering.pair(history[-network.turns :], reply))
    return Batch.of(pairs, network.device)


def likelihood(network, *exchanges):
    each = batch(network, *exchanges)
    return network.decoder.likelihood(each.target, network.read(each.history))


def test_searching_and_training_agree_on_probabilities_that_sum_to_one(network):
    exchange = ["c d", "a Zed b Zed a", "a Zed Other b"]
    each, state, steps = batch(network, exchange), None, []
    memory, target = network.read(each.history), each.target[0].tolist()
    for previous, word in itertools.pairwise([END, *target]):
        chances, state = network.decoder.step(torch.tensor([previous]), memory, state)
        assert float(chances.exp().sum()) == pytest.approx(1, abs=1e-4)
        steps.append(float(chances[0, word]))
    assert steps == pytest.approx(likelihood(network, exchange)[0].tolist(), abs=1e-4)


def test_other_rows_of_a_batch_change_nothing(network):
    short, long = ["a b", "c"], ["d e f g", "h", "i j k l m", "n o p"]
    together = likelihood(network, short, long)[0, :2]
    assert together.tolist() == pytest.approx(likelihood(network, short)[0].tolist(), abs=1e-5)


def test_a_batched_search_finds_what_single_ones_do(network):
    def search(*exchanges):
        memory = network.read(batch(network, *exchanges).history)
        rows = beam_search(network.decoder, memory, 3, 2)[0].flatten(0, 1).tolist()
        return [[word for word in row if word != PAD] for row in rows]

    assert search(["a b", "c"], ["d e f g", "h"]) == search(["a b", "c"])


def test_a_model_that_loves_one_word_and_unk_neither_loops_nor_says_unk(network):
    network.decoder.bias[[UNKNOWN, 5, 6, 7, 8]] = 20
    memory = network.read(batch(network, ["a", "b"]).history)
    groups = beam_search(network.decoder, memory, 4, 2)[0]
    assert len(set(groups[:, 0, 0].tolist())) == 4
    for row in groups.flatten(0, 1).tolist():
        pairs = list(itertools.pairwise(word for word in row if word != PAD))
        assert UNKNOWN not in row
        assert len(set(pairs)) == len(pairs)
        assert all(first != second for first, second in pairs)


def test_a_stored_network_predicts_as_before_and_can_grow(network, tmp_path):
    network.save(tmp_path)
    loaded = type(network).load(tmp_path)
    before = likelihood(network, ["a b", "c d"])
    assert torch.allclose(likelihood(loaded, ["a b", "c d"]), before, atol=0.1)
    grown = loaded.grown(WORDS.extended([[["new"]]] * 2, 10)).eval()
    assert len(grown.decoder.bias) == len(WORDS) + 1
    assert torch.allclose(likelihood(grown, ["a b", "c d"]), before, atol=0.3)


def record(*texts):
    return Record("", tuple(ensemble.Turn("AB"[i % 2], text) for i, text in enumerate(texts)))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("replies", ("Do you ski?", "Yes. Do you skate?")),
        ("next", ("Do you ski?", "Do you skate?")),
        ("swapped", ("Yes. Do you skate", "Do you ski?")),
    ],
)
def test_what_each_kind_of_generator_learns(kind, expected):
    [(history, tokens)] = Reader("en", kind, 1).targets(
        [record("Do you ski?", "Yes. do you skate")]
    )
    assert (detokenise(history[0], "en"), detokenise(tokens, "en")) == expected


@pytest.mark.parametrize("reply", ["Write to [EMAIL].", "Hi <AB>!", "Fine. My wife is here."])
def test_masks_and_avoided_sentences_are_not_learned(reply):
    reader = Reader("en", "replies", 1, re.compile("wife"))
    assert list(reader.targets([record("Hello", reply)])) == []


def test_a_private_name_stays_out_of_the_vocabulary():
    reader, dialogue = Reader("en", "replies", 1), record("I am Quenby.", "Tea, Quenby?", "Tea!")
    assert Vocabulary().extended(map(reader.public_texts, [dialogue] * 5), 99).words[3:] == [
        "tea",
        "!",
    ]


@pytest.mark.parametrize(
    ("language", "about_the_world", "about_the_listener"),
    [
        ("en", "Hi. Who wrote Middlemarch?", "Have you read Middlemarch?"),
        ("en", "how do i reset my router", "Why not?"),
        ("ja", "水銀の沸点は何度ですか？", "どんな音楽が好きですか？"),
    ],
)
def test_questions_of_fact_are_told_from_small_talk(language, about_the_world, about_the_listener):
    assert asks_for_facts(about_the_world, language)
    assert not asks_for_facts(about_the_listener, language)
