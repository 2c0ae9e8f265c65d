from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble.text import asks, sentences, words


@pytest.mark.parametrize(
    "parts",
    [
        ["Open notes.txt.", " It costs 3.5!", " Really?"],
        ["Ask Dr. Who, e.g. today.", " Ok"],
        ["ただいま。", "疲れた！", "え?", "なに"],
        ["「はい！」と言った。", "うん"],
    ],
)
def test_sentences(parts):
    assert sentences("".join(parts)) == [part.strip() for part in parts]


@settings(derandomize=True, deadline=None)
@given(st.text("ab .!?。！あと」\n"))
def test_splitting_loses_nothing(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("text", ["Hi. Tea?", "whats a good film", "好きですか", "雨かな。"])
def test_questions(text):
    assert asks(text)


@pytest.mark.parametrize("text", ["Tea? No.", "What a day", "そうですか。", "好きです", ""])
def test_statements(text):
    assert not asks(text)


def test_words():
    assert words("I’m HERE, ok?", "en") == ["i'm", "here", "ok", "?"]
    assert words("ﾗｰﾒﾝが\0好き。ＯＫ？", "ja") == ["ラーメン", "が", "好き", "ok", "?"]


def test_japanese_survives_threads_and_a_huge_text():
    texts = ["猫が好き", "今日は雨です"] * 200
    with ThreadPoolExecutor(4) as pool:
        assert ["".join(w) for w in pool.map(lambda t: words(t, "ja"), texts)] == texts
    assert len("".join(words("猫が好き" * 110_000, "ja"))) == 440_000
