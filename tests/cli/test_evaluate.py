import json
import re

import pytest

NAME = "[/x]\x1b[2J"
CANDIDATES = [
    {"text": "a longer reply", "good": False, "system": "other"},
    {"text": "short", "good": True, "system": NAME},
]
CASES = (json.dumps({"context": ["hi"], "candidates": CANDIDATES}) + "\n") * 10


@pytest.fixture
def evaluate(cli, stub_options, write, tiny):
    bot = write("bot/bot.toml", f"encoder = '{tiny}'").parent
    return lambda *more: cli("evaluate", *stub_options, "--bot", bot, *more)


def test_tables_and_verdicts_stay_text(evaluate, write, write_corpus):
    corpus = write_corpus("talk.jsonl", [["shout", f"answer{n}"] for n in range(12)])
    printed = evaluate(write("[b]cases.jsonl", CASES), corpus).stdout
    assert "[b]cases.jsonl" in printed
    assert re.search(r"selector \(longest\) +0\.0% +0\.0% to 30\.8%", printed)
    assert r"does not beat the best agent alone ([/x]\x1b[2J): 0.0% against 100.0%" in printed
    assert "out of ten, 12 cases" in printed
    assert "strict proxy" in printed
    assert "printed by the agent" not in printed


def test_json(evaluate, write):
    (table,) = json.loads(evaluate(write("c.jsonl", CASES), "--json", "--cases", 8).stdout)[
        "tables"
    ]
    assert table["verdict"].items() >= {"agent": NAME, "outcome": "worse"}.items()
    assert table["rows"][0]["interval"] == pytest.approx([0, 0.3694], abs=1e-4)
    assert table["left_out"] == {"cases beyond --cases": 2}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CASES, ["gone.jsonl"], "gone.jsonl"),
        (CASES, ["--cases", "0"], "--cases"),
        (CASES + "{", [], "line 11"),
        (CASES.replace("true", "false"), [], "good candidate"),
        ("", [], "c.jsonl"),
    ],
    ids=["missing", "no cases", "cut short", "nothing good", "empty"],
)
def test_a_mistake_gets_one_sentence(evaluate, write, text, options, cause):
    result = evaluate(write("c.jsonl", text), *options)
    assert result.returncode != 0
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_help_does_not_import_torch(cli):
    result = cli("evaluate", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "--no-agents" in result.stdout
    assert "torch" not in result.stderr
