import numpy as np
import pytest

from ensemble import BotError
from ensemble.storage.cache import cached
from ensemble.storage.weights import load_weights, save_weights


def test_int8_weights_come_back_close(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(20, 50)).astype(np.float32)
    save_weights(tmp_path / "w", {"m": matrix, "v": matrix[0]}, {"name": "あ"}, int8=True)
    arrays, about = load_weights(tmp_path / "w")
    assert about == {"name": "あ"}
    assert np.array_equal(arrays["v"], matrix[0])
    assert np.allclose(arrays["m"], matrix, atol=0.02)


def test_a_truncated_file_is_named(tmp_path):
    save_weights(path := tmp_path / "w", {"v": np.ones(100, np.float32)}, None)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BotError, match="damaged"):
        load_weights(path)


def test_the_cache_follows_its_inputs_and_survives_damage(write, tmp_path, monkeypatch):
    monkeypatch.setenv("ENSEMBLE_CACHE", str(tmp_path / "cache"))
    source, builds = write("source", "a"), iter(range(9))

    def get():
        return cached("name", "subject", [source], lambda: ({}, next(builds)))[1]

    assert (get(), get()) == (0, 0)
    source.write_text("b")
    assert get() == 1
    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(b"junk")
    assert (get(), get()) == (2, 2)


def test_an_unwritable_cache_costs_only_time(write, monkeypatch, caplog):
    monkeypatch.setenv("ENSEMBLE_CACHE", str(write("file", "") / "cache"))
    assert cached("name", "subject", [], lambda: ({}, "built"))[1] == "built"
    assert "Cannot write" in caplog.text
