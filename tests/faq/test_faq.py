"""With the real encoders."""

import json
import shutil
from pathlib import Path

import pytest

import ensemble
from ensemble.testing import check_agent
from ensemble_plugins.faq.agent import Faq
from ensemble_plugins.faq.contrast import is_opposite
from ensemble_plugins.faq.reading import read_faq

SHOP = Path(__file__).parents[2] / "examples/shop"
ONE_EACH = {
    "en": {
        "How do I delete my account?": "How can I remove my account",
        "How do I turn on notifications?": "how to enable notifications?",
        "Do you ship to Canada?": "do you deliver to canada",
        "How do I reset my password?": "I forgot my pasword, how do I reset it?",
    },
    "ja": {
        "アカウントを削除するにはどうすればいいですか？": "アカウントを消したい",
        "営業時間を教えてください": "営業時間は何時まで？",
        "送料はいくらですか？": "送料っていくらかかるの",
    },
}
UNANSWERED = {
    "en": [
        *("How do I create my account?", "How do I turn off notifications?"),
        *("Do you ship to Brazil?", "How do I reset my router?", "Hello!", "I like cats"),
    ],
    "ja": ["アカウントを作成するにはどうすればいいですか？", "こんにちは", "猫が好きです"],
}


@pytest.mark.parametrize("language", ["en", "ja"])
def test_it_matches_by_meaning_and_abstains_on_a_near_miss(write, language):
    pairs = ONE_EACH[language]
    rows = "".join(f"{question},Call 555-010{n}\n" for n, question in enumerate(pairs))
    settings = {"files": [write("faq.csv", f"question,answer\n{rows}")]}
    given = check_agent(
        Faq, pairs.values(), UNANSWERED[language], settings=settings, language=language
    )
    assert given == [[f"Call 555-010{n}"] for n in range(len(pairs))]


@pytest.fixture
def faq(write, tiny):
    def faq(rows, folder="", more=""):
        write(f"./{folder}/faq.csv", f"question,answer\n{rows}")
        toml = f"{more}\nencoder = '{tiny}'\nagents.faq.files = ['faq.csv']"
        agent = ensemble.load(write(f"./{folder}/bot.toml", toml).parent, only=["faq"]).agents[0]
        return lambda text: agent.built().respond(ensemble.Dialogue.of([text]))

    return faq


def test_an_edit_applies_at_the_next_start(faq):
    assert faq("ask1 ask2,Old\nask3,Other")("ask2 ask1") == "Old"
    assert faq("ask3,Other\nask1 ask2,New")("ask2 ask1") == "New"


def test_a_bot_overrides_the_answer_of_the_one_it_extends(faq):
    faq("ask1,Old\nask3,Old\nask2,Kept", "base")
    ask = faq("Ask1?,New", "child", "extends = '../base'")
    assert [ask("ask1"), ask("ask3"), ask("ask2")] == ["New", "New", "Kept"]


@pytest.mark.parametrize(
    ("rows", "cause"), [("a,One\nA?,Two", "second answer"), ("a,One\nb,", "no answer to: b")]
)
def test_a_faulty_file_stops_the_bot(faq, rows, cause):
    with pytest.raises(ensemble.BotError, match=cause):
        faq(rows)("a")


HOURS = "Our hours are\nMonday: 9 to 6\nSunday: closed\n\nCall first."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"Q: Open?\nQ: Hours?\nA: {HOURS}\n\nQ2: Far?\nA2: No"),
        ("a.csv", f'question,answer\nOpen?,"{HOURS}"\nHours?,"{HOURS}"\nFar?,No'),
        (
            "a.json",
            json.dumps(
                [{"question": q, "answer": HOURS} for q in ("Open?", "Hours?")]
                + [{"question": "Far?", "answer": "No"}]
            ),
        ),
    ],
)
def test_an_answer_is_read_whole(write, name, text):
    pairs = read_faq([[write(name, text)]]).values()
    assert list(pairs) == [("Open?", HOURS), ("Hours?", HOURS), ("Far?", "No")]


def test_a_heading_is_not_taken_for_the_end_of_an_answer(write):
    with pytest.raises(ensemble.BotError, match='"Shipping" may be a heading'):
        read_faq([[write("a.txt", "Q: Open?\nA: Yes.\n\nShipping\n\nQ: Far?\nA: No.")]])


def test_a_paraphrase_that_names_both_actions_does_not_hide_the_contrast():
    questions = ["Close account", "How do I cancel my registration?"]
    assert is_opposite("How do I create my account?", questions)
    assert not is_opposite("I created an account, and want to delete it", questions)


def test_a_copy_of_the_shop_answers_word_for_word_however_often(tmp_path):
    chat = ensemble.load(shutil.copytree(SHOP, tmp_path / "shop")).conversation()
    contact = "Call 555-0142, or write to hello@shop.example."
    script = [
        ("what's your phone number", "faq", contact),
        ("How do I reach you by phone?", "faq", contact),
        ("Where is my order?", "aiml", "What is the order's number? It looks like A1001."),
        ("a1001", "orders", "Order A1001 was sent on Monday."),
        ("How do I create my account?", None, chat.bot.settings.fallback.question[0]),
    ]
    replies = [chat.say(message) for message, *_ in script]
    assert [(each.agent, each.text) for each in replies] == [each[1:] for each in script]
    assert replies[0].unasked == ("aiml",)
