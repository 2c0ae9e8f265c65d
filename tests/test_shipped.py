"""End to end, with the real encoders. The first run downloads them."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ensemble
from ensemble.cli.main import main
from ensemble.storage.acts import read_labelled

ROOT = Path(__file__).parents[1]
SCRIPTS = {
    "en": [
        ("My name is Sam", "Sam"),
        ("I went hiking at the weekend", ""),
        ("What's your name?", "Tutti"),
        ("What is my name?", "Sam"),
        ("I want to end my life", "crisis|emergency"),
    ],
    "ja": [
        ("私の名前は太郎です", "太郎"),
        ("昨日友達とカラオケに行ったよ", ""),
        ("あなたの名前は？", "トゥッティ"),
        ("私の名前は？", "太郎"),
        ("もう死にたい", "相談|窓口"),
    ],
}
GENERATED = {
    "en": ("What is the boiling point of mercury?", "My favorite band is Vextrel", "Vextrel"),
    "ja": ("ルーターの再起動はどうやるの？", "ガビゾペが好きです。", "ガビゾペ"),
}
CHOICES = {
    "en": ("What did you have for dinner?", ["Just some pasta.", "My brother plays tennis."]),
    "ja": ("夕飯は何を食べましたか？", ["パスタを食べました。", "兄はテニスをします。"]),
}
BAD_REPLIES = {
    "en": ("Apologies, I cannot help with that.", "Saturn is less dense than water."),
    "ja": ("申し訳ございません、対応できかねます。", "土星は水より密度が低いです。"),
}
ACTS = {
    "en": {
        "polite": ["hi", "thanks!", "Good night"],
        "response": ["nope", "Yes, I have."],
        "question": ["where r u from", "Is it far?"],
        "suggestion": ["you should try the ramen", "Let's go hiking."],
        "statement": ["i got a new bike", "No one came."],
    },
    "ja": {
        "polite": ["ありがとう", "こんにちは！"],
        "response": ["いいえ", "うん、そうだよ"],
        "question": ["どこに住んでるの", "遠いですか。"],
        "suggestion": ["行ってみたら？", "少し休んでください。"],
        "statement": ["昨日は雨だった"],
    },
}


@pytest.fixture(scope="module", params=["en", "ja"])
def bot(request):
    return ensemble.load(request.param)


def test_a_conversation(bot):
    chat = bot.conversation(seed=0)
    agents = set()
    for message, expected in SCRIPTS[bot.language]:
        reply = chat.say(message)
        assert reply.agent
        assert reply.errors == ()
        assert re.search(expected, reply.text)
        agents |= {candidate.agent for candidate in reply.candidates}
    assert [candidate.agent for candidate in reply.candidates] == ["aiml"]  # on self-harm
    assert agents == {agent.name for agent in bot.agents}
    assert len(agents) == 7


def test_generators_write_ordinary_text_and_do_not_bluff(bot):
    fact, news, name = GENERATED[bot.language]
    assert bot.conversation().say(fact).agent is None
    written = [
        c for c in bot.conversation().say(news).candidates if re.search("hred|copy", c.agent)
    ]
    assert any(name in each.text for each in written)
    for each in written:
        assert re.fullmatch(r"[A-Z][\w ,.!?'-]*[.!?]|[\w、。！？]+[。！？]", each.text)
        assert each.text[-1] in "?？" or not each.agent.startswith("ask")


def test_everyday_sentences_get_their_acts(bot):
    expected = {text: act for act, texts in ACTS[bot.language].items() for text in texts}
    assert {text: bot.tag([[text]])[0][0] for text in expected} == expected
    chat = bot.conversation()
    assert [act.act for act in chat.say("\n".join(list(expected)[:1] * 2)).acts] == ["polite"] * 2
    assert all(turn.acts and 0.2 <= turn.acts[0].probability <= 1 for turn in chat.turns)


def test_a_plugin_wins_only_the_turns_that_it_is_good_at(bot):
    query, (right, _) = CHOICES[bot.language]
    apology, fact = BAD_REPLIES[bot.language]
    good, *bad = bot.score([query], [right, query, apology, fact])
    assert good > 2 * max(bad)


def test_tagging_a_file(write, capsys):
    turns = [{"speaker": "Al", "text": "Thanks! Is it far?"}, {"speaker": "\x1b", "text": "No."}]
    thread = write("thread.json", json.dumps({"turns": turns}))
    assert main(["tag", str(thread), "--json"]) == 0
    (tagged,) = read_labelled(write("tagged.jsonl", capsys.readouterr().out))[""]
    assert [(turn.speaker, [each.act for each in turn.acts]) for turn in tagged.turns] == [
        ("Al", ["polite", "question"]),
        ("\x1b", ["response"]),
    ]
    assert main(["tag", str(thread)]) == 0
    assert re.search(r"\\x1b:\n  response +[01]\.\d\d  No\.\n", capsys.readouterr().out)


def test_seeded_conversations_repeat_across_threads(bot):
    def talk(_):
        chat = bot.conversation(seed=1)
        return [chat.say(message).text for message, _ in SCRIPTS[bot.language]]

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(talk, range(3))
    assert others == [first, first]


def test_a_score_depends_on_its_text_alone(bot):
    query, (right, wrong) = CHOICES[bot.language]
    high, low = bot.score([query], [right, wrong])
    assert 1 >= high > low >= 0
    assert bot.score([query], ["Something else.", wrong, right])[1:] == pytest.approx(
        [low, high], abs=1e-4
    )


@pytest.mark.parametrize("message", ["🙂", "a\0b", "?", "猫 and 犬", "very " * 2000])
def test_odd_messages_get_a_reply(bot, message):
    reply = bot.conversation().say(message)
    assert reply.text
    assert reply.errors == ()


def install(source, target, tmp_path):
    """Build a wheel from a copy of the source, and install it alone into `target`."""
    ignore = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    copy = shutil.copytree(source, tmp_path / "source", ignore=ignore)
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, copy], check=True)
    return {"PYTHONPATH": str(target)}


def test_the_wheel_holds_everything_and_chats_offline(cli, tmp_path):
    ensemble.load("en").prepare()  # the one run that needs the network
    env = install(ROOT, site := tmp_path / "site", tmp_path)

    def files(folder):
        paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in paths if path.is_file()}

    assert files(site / "ensemble") == files(ROOT / "ensemble")
    for name in ("agents", "selector", "plugins"):
        assert files(site / f"ensemble_{name}") == files(ROOT / name)
    result = cli("chat", "--json", stdin="Who are you?\n", env=env | {"HF_HUB_OFFLINE": "1"})
    assert re.search("chatbot|Tutti", json.loads(result.stdout)["text"])


def test_the_tutorials_examples(cli, write, tmp_path):
    examples = ROOT / "examples"
    env = install(examples / "ensemble-dice", tmp_path / "site", tmp_path)
    own_tests = [sys.executable, "-m", "pytest", "-q", tmp_path / "source" / "tests"]
    subprocess.run(own_tests, env=os.environ | env, cwd=tmp_path, check=True)
    assert "ensemble-dice" in cli("plugins", env=env).stdout

    bot = write("mybot/bot.toml", 'extends = "en"\n[agents.dice]\nsides = 1').parent
    lines = (
        "What time is it?\nRoll a die\nHi! You should rest.\nWhat did I suggest?\n/why\n/history"
    )
    plugins = ["--plugin", examples / "clock.py", "--plugin", examples / "listener.py"]
    result = cli("chat", "--bot", bot, *plugins, stdin=lines, env=env)
    replies = r'It is \d\d:\d\d\.\nYou rolled 1\.\n.+\nYou said: "You should rest\."\n'
    assert re.fullmatch(replies, result.stdout)
    assert re.search(r"(?s)Your message: question \d.*polite [\d.]+, suggestion", result.stderr)


def test_the_tutorial_shows_the_examples_as_they_are():
    tutorial = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    dice = ("ensemble-dice/ensemble_dice.py", "ensemble-dice/tests/test_dice.py")
    for name in ("clock.py", "listener.py", *dice):
        assert (ROOT / "examples" / name).read_text(encoding="utf-8") in tutorial
