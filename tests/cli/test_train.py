import os
import subprocess
import sys

import pytest

import ensemble

TINY = """
    from = 'scratch'
    only = ['copy']
    agents.copy.sizes = { embedding = 32, encoder = 32, decoder = 32, dropout = 0 }
    [[corpus]]
    path = 'own.jsonl'
"""


@pytest.fixture
def recipe(write, write_corpus):
    write_corpus("own.jsonl", [[f"I have {n} cats.", f"Why {n}?"] for n in range(200)])
    return write("recipe.toml", TINY)


@pytest.mark.parametrize("name", ["bot.toml", "holiday.jpg"])
def test_a_folder_in_use_is_left_alone(cli, write, recipe, name):
    file = write(f"out/{name}", "mine")
    result = cli("train", recipe, "--out", file.parent)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert [path.read_text() for path in file.parent.iterdir()] == ["mine"]


def test_data_without_replies_gets_one_sentence(cli, write):
    result = cli("train", write("empty.jsonl", ""), "--out", "out")
    assert result.returncode == 1
    assert result.stderr.endswith("has a reply to learn from.\n")


def test_two_processes_train_one_bot(recipe, tmp_path):
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = ["--nproc-per-node=2", "-m", "ensemble", "train", recipe, "--device", "cpu"]
    result = subprocess.run(
        [sys.executable, *launch, *command, "--out", tmp_path / "new"],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"COLUMNS": "200"},
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("perplexity") == 1
    agent = ensemble.load(tmp_path / "new", only=["copy"]).agents[0].load().result()
    assert agent.respond(ensemble.Dialogue.of(["I have 4321 cats."]))[0] == "Why 4321?"
