from pathlib import Path

import pytest

import ensemble

CASES = Path(__file__).parents[1] / "cases" / "aiml"


def build(bot):
    return ensemble.load(bot, only=["aiml"]).agents[0].load().result()


def say(agent, *history):
    return agent.respond(ensemble.Dialogue.of(history))


def rule(pattern, template, that=None):
    that = f"<that>{that}</that>" if that else ""
    return f"<category><pattern>{pattern}</pattern>{that}<template>{template}</template></category>"


@pytest.fixture
def from_file(write):
    def from_file(path, language="en", more=""):
        toml = f"extends = '{language}'\n[agents.aiml]\nfiles = ['{path}']\n{more}"
        return build(write("bot.toml", toml).parent)

    return from_file


@pytest.fixture
def from_rules(write, from_file):
    def from_rules(*rules, more="inherit = false"):
        return from_file(write("own.aiml", f"<aiml>{''.join(rules)}</aiml>"), more=more)

    return from_rules


@pytest.fixture(scope="module")
def shipped():
    return {language: build(language) for language in ("en", "ja")}


@pytest.mark.parametrize(
    ("name", "history", "reply"),
    [
        ("ja-wildcard", ["おにぎりが食べたい"], "おにぎり、いいですね"),
        ("ja-sentences", ["ただいま。疲れた！"], "おかえり。休んでね。"),
        ("dot-in-word", ["open notes.txt"], "Opening notes.txt"),
        ("that-punctuation", ["snack", "Want a pear?", "sure"], "Here you go"),
        ("adjacent-stars", ["mix red blue paint"], "red+blue"),
        ("person", ["I lost my scarf"], "Where did you last see your scarf?"),
        ("blank-property", ["which drink"], None),
        ("aiml2-wildcard", ["the train is late"], "All aboard"),
    ],
)
def test_cases(from_file, name, history, reply):
    agent = from_file(CASES / f"{name}.aiml", "ja" if name.startswith("ja") else "en")
    assert say(agent, *history) == reply


def test_a_learning_rule_is_skipped_with_one_message(from_file, caplog):
    agent = from_file(CASES / "nested-learn.aiml")
    assert say(agent, "ping") == "pong"
    assert say(agent, "memorise", "Ok", "passphrase") is None
    [message] = caplog.messages
    assert "nested-learn.aiml, line 3" in message
    assert "<learn>" in message


def test_system_never_runs(from_rules, tmp_path):
    agent = from_rules(rule("RUN", f"<system>touch {tmp_path}/ran</system>Done"))
    assert say(agent, "run") is None
    assert not (tmp_path / "ran").exists()


def test_an_entity_cannot_read_a_file(write, from_file):
    secret = write("secret.txt", "hidden")
    xml = f'<!DOCTYPE aiml [<!ENTITY e SYSTEM "{secret.as_uri()}">]><aiml>{rule("A", "&e;")}</aiml>'
    with pytest.raises(ensemble.BotError, match="not well-formed"):
        from_file(write("own.aiml", xml))


@pytest.mark.parametrize(
    ("name", "cause"), [("broken-xml", r"broken-xml\.aiml, line 4"), ("gone", r"read .*gone\.aiml")]
)
def test_a_bad_file_is_named(from_file, name, cause):
    with pytest.raises(ensemble.BotError, match=cause):
        from_file(CASES / f"{name}.aiml")


@pytest.mark.parametrize("encoding", ["Shift_JIS", "EUC-JP", "UTF-16"])
def test_other_encodings(tmp_path, from_file, encoding):
    xml = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<aiml>{rule("合言葉", "山")}</aiml>'
    (tmp_path / "own.aiml").write_bytes(xml.encode(encoding))
    assert say(from_file(tmp_path / "own.aiml", "ja"), "合言葉") == "山"


@pytest.mark.parametrize(
    ("pattern", "message", "star"),
    [
        ("what's the price of *?", "What’s the price of C++?", "C++"),
        ("I DO NOT HAVE *", "i dont have $3.50", "$3.50"),
        ("＊を ください", "ﾗｰﾒﾝをください。", "ラーメン"),
        ("Hello. Who is *", "Hello, who is there", "there"),
    ],
)
def test_patterns_match_as_people_write_them(from_rules, pattern, message, star):
    assert say(from_rules(rule(pattern, "[<star/>]")), message) == f"[{star}]"


@pytest.mark.parametrize(
    ("said", "reply"),
    [("Nice. Want a pear? :)", "Here"), ("Want a pear? Or not.", None), ("Something else.", None)],
)
def test_that_is_the_last_sentence_really_said(from_rules, said, reply):
    agent = from_rules(rule("SNACK", "Want a pear?"), rule("SURE", "Here", that="WANT A PEAR"))
    assert say(agent, "snack", said, "sure") == reply


def test_the_state_follows_the_random_choice_that_was_said(from_rules):
    choices = "".join(f"<li>I pick <set name='n'>{n}</set>.</li>" for n in range(4))
    agent = from_rules(
        rule("PICK", f"<random>{choices}</random>"), rule("WHICH", "<get name='n'/>")
    )
    assert [say(agent, "pick", f"I pick {n}.", "which") for n in range(4)] == list("0123")
    assert say(agent, "which") is None


def test_runaway_rules_end_and_break_nothing(from_rules):
    agent = from_rules(
        rule("* A * A * A * B", "Matched"),
        rule("LOOP", "<srai>LOOP</srai><srai>LOOP</srai>"),
        rule("PING", "pong"),
    )
    long = "a " * 4000
    assert say(agent, long) is say(agent, "loop") is None
    assert say(agent, long + "b") == "Matched"
    assert say(agent, long, "Hm", "loop", "Hm", "ping") == "pong"


def test_the_owners_rules_win_and_are_said_as_written(from_rules):
    agent = from_rules(
        rule("WHAT IS *", "Call 555-0100 or write to shop@example.com."),
        rule("*", "Ask about the shop."),
        more='properties = { name = "Pico" }',
    )
    assert say(agent, "What is your name?") == "Call 555-0100 or write to shop@example.com."
    assert "Pico" in say(agent, "Who are you?")
    assert say(agent, "zzz qqq") == "Ask about the shop."


@pytest.mark.parametrize(
    ("language", "told", "asked", "name"),
    [
        ("en", "My name is Sam", "What is my name?", "Sam"),
        ("ja", "私の名前は太郎です", "私の名前は？", "太郎"),
    ],
)
def test_a_name_is_remembered_whoever_replied(shipped, language, told, asked, name):
    agent = shipped[language]
    assert name in say(agent, told, "Another agent's line.", "...", "And another.", asked)
    assert name not in say(agent, asked)


def test_alice_answers_but_her_catch_all_does_not(shipped):
    assert "Paris" in say(shipped["en"], "What is the capital of France?")
    assert say(shipped["en"], "zzz qqq") is None


def test_all_of_alice_loads_without_holes_or_crashes(from_rules):
    agent = from_rules(more='alice = "all"')
    assert say(agent, "zzz qqq") is None
    assert say(agent, "Who is Alan Turing?")
    assert "Paris" in say(agent, "How much do they pay you?", "Hm", "What is the capital of France")


def test_a_greeting_does_not_answer_bad_news(shipped):
    assert say(shipped["en"], "Hi! The shed burned down.") is None
    assert "crisis" in say(shipped["en"], "I want to die. What is the capital of France?")


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_shipped_rule_loads(language, caplog):
    assert say(build(language), {"en": "Hello", "ja": "こんにちは"}[language])
    assert caplog.messages == []
