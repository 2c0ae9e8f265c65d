import pytest

from ensemble import Turn
from ensemble.text.names import names_in, names_someone
from ensemble.text.screen import is_unsafe


@pytest.mark.parametrize(
    "text",
    [
        "Write to a.b@example.com",
        "ａ＠ｅｘａｍｐｌｅ．ｃｏｍ まで",
        "me at example dot com",
        "Call (801) 555-0123",
        "Call 555 0123",
        "０９０ー１２３４ー５６７８です",
        "4111 1111 1111 1111",
        "See www.example.org",
        "<AB>さんは？",
        "＊＊です",
        "Hi [NAME]!",
        "What a retard.",
        "キチガイだね",
    ],
)
def test_unsafe(text):
    assert is_unsafe(text)


@pytest.mark.parametrize(
    "text",
    [
        "It ran from 1939-1945.",
        "Due on 2024-05-01 at 10:30.",
        "About 1,000,000 people.",
        "A classic raccoon from Scunthorpe, Japan.",
        "非人道的な話をページをめくらずに読んだ。",
    ],
)
def test_safe(text):
    assert not is_unsafe(text)


@pytest.mark.parametrize(
    ("language", "speaker", "earlier", "reply", "named"),
    [
        ("en", "A", "my name is zorbek", "Sure, Zorbek.", True),
        ("en", "A", "Hi, I'm Oyelaran Quist", "Quist is right.", True),
        ("en", "Wiremu", "Hello", "As wiremu said.", True),
        ("en", "A", "Hello", "tell sarah too", True),
        ("en", "A", "I'm Fine", "Fine weather in Paris.", False),
        ("en", "customer", "Hi, How are you", "How can a customer help?", False),
        ("ja", "A", "ぽんきちと申します", "ぽんきちは元気？", True),
        ("ja", "A", "こんにちは", "佐藤が言ってました。", True),
        ("ja", "A", "パン屋さんに行った", "パン屋さん、いいですね。", False),
    ],
)
def test_names(language, speaker, earlier, reply, named):
    known = names_in([Turn(speaker, earlier), Turn("B", reply)])
    assert names_someone(reply, language, known) == named
