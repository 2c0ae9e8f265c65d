import json
import re

import pytest


@pytest.fixture
def simulate(cli, stub_options):
    return lambda *more: cli("simulate", *stub_options, "--compare", "random", *more)


def test_conversations_summary_and_files(simulate, write_corpus, write, tmp_path):
    corpus = write_corpus("logs.jsonl", [["shout", "[/true]", "raise", "Oh."]])
    report = write("report.html", "old")
    result = simulate("--replay", corpus, "--transcripts", "t.jsonl", "--report", report, "--force")
    assert re.search(r"stub +\[bold\]loud\[/x\]\\x1b\[2J", result.stdout)
    assert re.search(r"stub +50% +0% +0% +50% +0%", result.stdout)
    assert "stub, on 2 of all 4 turns: RuntimeError: [/oops]" in result.stdout
    assert "printed by the agent" not in result.stdout
    assert "only 1 of the 4 dialogues" in result.stderr
    assert "<svg" in report.read_text(encoding="utf-8")
    assert (tmp_path / "t.jsonl").exists()


def test_json_repeats_but_for_times(simulate):
    options = "--json", "--seed", 3, "--dialogues", 2, "--turns", 3, "--bot", "ja"
    first, second = (re.sub(r'(ms": )[\d.e-]+', r"\g<1>0", simulate(*options).stdout) for _ in "12")
    assert first == second
    runs = json.loads(first)["runs"]
    assert [run["selector"] for run in runs] == ["longest", "random"]
    assert [len(talk) for talk in runs[0]["conversations"]] == [3, 3]


def test_comparing_with_none(simulate):
    assert len(json.loads(simulate("--compare", "none", "--json").stdout)["runs"]) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--turns", "0"], "--turns"),
        (["--compare", "gone"], "'gone'"),
        (["--user", "ja"], "'ja'"),
        (["--user", "en", "--replay", "mine.jsonl"], "not allowed"),
        (["--replay", "gone.jsonl"], "gone.jsonl"),
        (["--replay", "mine.jsonl"], "mine.jsonl"),
        (["--transcripts", "mine.jsonl"], "exists"),
        (["--transcripts", "talks.csv"], ".jsonl"),
        (["--replay", "mine.jsonl", "--transcripts", "mine.jsonl", "--force"], "twice"),
        (["--report", ".", "--force"], "not a file"),
        (["--report", "mine.jsonl/report.html"], "Cannot write"),
    ],
)
def test_a_mistake_gets_one_sentence_before_the_run(simulate, write, options, cause):
    mine = write("mine.jsonl", "\n")
    result = simulate(*options)
    [line] = result.stderr.splitlines()
    assert cause in line
    assert (result.stdout, bool(result.returncode), mine.read_text()) == ("", True, "\n")
