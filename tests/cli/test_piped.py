import json

import pytest


@pytest.fixture
def chat(cli, stub_options):
    return lambda stdin, *more: cli("chat", *stub_options, *more, stdin=stdin)


def test_a_line_in_is_a_line_out(chat):
    result = chat("\ufeffone\r\n\n" + "x" * 10_001 + "\n二つ\udcff")
    assert result.stdout == "Turn 1 was: one\n\n\nTurn 3 was: 二つ\ufffd\n"
    assert "too long" in result.stderr
    assert result.returncode == 0


def test_json(chat):
    ok, failed, refused = map(json.loads, chat("one\nraise\n\n", "--json").stdout.splitlines())
    assert list(ok) == list(refused) == ["text", "agent", "candidates", "errors", "acts", "ms"]
    assert ok["candidates"] == [{"agent": "stub", "text": "Turn 1 was: one", "score": 0.75}]
    assert failed["agent"] is None
    assert failed["errors"] == [{"agent": "stub", "error": "RuntimeError: [/oops]"}]
    assert "oops" not in failed["text"]
    assert refused["errors"] == [{"agent": None, "error": "That message is empty."}]


def test_markup_and_escape_codes_stay_text(chat):
    result = chat("shout\n/why\n/history\n")
    assert result.stdout == "[bold]loud[/x]\\x1b[2J\\x9b31m second line\n"
    assert result.stderr.count("[bold]loud[/x]\\x1b[2J") == 2
    assert "printed by the agent" in result.stderr
    line = chat("shout\n", "--json").stdout
    assert "\x9b" not in line
    assert json.loads(line)["text"] == "[bold]loud[/x]\x1b[2J\x9b31m\nsecond line"


def test_commands_and_resuming(chat):
    first = chat("a\nb\n/undo\n/save my chat.jsonl\n/reset\nc\n/agents\n/help\n/quit\nd\n")
    assert first.stdout == "Turn 1 was: a\nTurn 3 was: b\nTurn 1 was: c\n"
    assert "/save [FILE]" in first.stderr
    assert chat("e\n", "--resume", "my chat.jsonl").stdout == "Turn 3 was: e\n"


def test_a_hung_agent_does_not_hold_up_the_exit(chat, write):
    result = chat("hang\n", "--bot", write("bot.toml", 'deadline = 0.2\nfallback = "Eh?"').parent)
    assert (result.stdout, result.returncode) == ("Eh?\n", 0)
    assert "stub: timed out" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bot", "gone"], "no bot at gone"),
        (["--plugin", "gone.py"], "gone.py"),
        (["--resume", "gone.jsonl"], "gone.jsonl"),
        (["--only", "gone"], "'gone'"),
        (["--selector", "gone"], "'gone'"),
        (["--device", "toaster"], "'device'"),
        (["--seed", "x"], "--seed"),
    ],
)
def test_a_mistake_gets_one_sentence(chat, options, cause):
    result = chat("hi\n", *options)
    [line] = result.stderr.splitlines()
    assert cause in line
    assert (result.stdout, bool(result.returncode)) == ("", True)


def test_a_first_run_without_network_says_so(cli, tmp_path):
    result = cli("chat", stdin="hi\n", env={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)})
    assert "Cannot download the encoder" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert result.returncode == 1


def test_plugins_can_build_the_parts_to_find_more_faults(cli, write, stub_options):
    toml = """
        selector = "longest"
        agents.aiml.files = ["gone.aiml"]
        agents.retrieval.enabled = false
        agents.ask-retrieval.enabled = false
    """
    result = cli("plugins", "--build", "--bot", write("bot.toml", toml).parent, *stub_options[:2])
    rows = [line.split()[:4] for line in result.stdout.splitlines()]
    assert ["agent", "stub", "always", "built"] in rows
    assert ["agent", "aiml", "always", "failed"] in rows
    assert "gone.aiml" in result.stdout


def test_plugins_lists_sources_and_failures(cli, write):
    result = cli("plugins", "--plugin", write("broken.py", "import no_such_module"))
    rows = [line.split()[:5] for line in result.stdout.splitlines()]
    assert ["agent", "aiml", "always", "ok", "dialogue-ensemble"] in rows
    assert "broken.py did not load: ModuleNotFoundError" in result.stdout
