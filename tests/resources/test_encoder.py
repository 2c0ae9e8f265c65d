import numpy as np
import pytest
import torch

import ensemble
from ensemble.resources.device import pick_device
from ensemble.resources.word_vectors import WordVectors


def test_an_encoder_is_shared_and_a_vector_ignores_its_batch(tiny):
    resources = ensemble.load().resources
    encoder = resources.encoder(str(tiny))
    assert resources.encoder(str(tiny)) is encoder
    alone = ensemble.load().resources.encoder(str(tiny)).encode(["hi"])
    texts = ["a much longer text " * 500, "hi", "", "hi"]
    assert np.allclose(encoder.encode(texts)[1], alone[0], atol=1e-5)
    assert np.allclose(
        encoder.encode_corpus(texts, lambda *_: None), encoder.encode(texts), atol=0.02
    )


@pytest.mark.parametrize(("gpus", "mps", "picked"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_the_best_device_is_picked_unless_one_is_set(monkeypatch, gpus, mps, picked):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert (pick_device("auto").type, pick_device("cpu").type) == (picked, "cpu")
    with pytest.raises(ensemble.BotError, match="cuda:1"):
        pick_device("cuda:1")


def test_word_vectors_learn_which_words_go_together(tmp_path):
    rng = np.random.default_rng(0)
    groups = [[f"{kind}{n}" for n in range(30)] for kind in ("pet", "car")]
    texts = [" ".join(rng.choice(group, 8)) for group in groups * 400]
    WordVectors.train(texts, "en", seed=0).save(tmp_path / "words")
    pet, other, car, unknown = WordVectors.load(tmp_path / "words").embed(
        ["pet1", "pet2", "car1", "x"]
    )
    assert pet @ other > 0.5 > pet @ car
    assert not unknown.any()
