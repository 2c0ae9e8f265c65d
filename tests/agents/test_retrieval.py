import re

import pytest

import ensemble
from ensemble.storage.corpus import read_corpus
from ensemble.storage.folder import SHIPPED
from ensemble_agents.retrieval.sources import chitchat_exchanges, corpus_exchanges

CORPUS = [
    ["I love baking bread", "Fresh bread is lovely. What kind of bread do you bake?"],
    ["I love baking bread!", "Nice. How did it turn out?"],
    ["We watched a football game", "Good for you."],
]


@pytest.fixture
def build(write, write_corpus):
    """An agent on word2vec alone, which needs no encoder."""

    def build(name, dialogues, language="en", more=""):
        write_corpus("own.jsonl", dialogues)
        table = f"inherit = false\nfiles = ['own.jsonl']\nencoder_weight = 0\n{more}"
        folder = write("bot.toml", f"extends = '{language}'\n[agents.{name}]\n{table}").parent
        agent = ensemble.load(folder, only=[name]).agents[0].load().result()
        return lambda *history: agent.respond(ensemble.Dialogue.of(history, language))

    return build


def test_it_offers_the_replies_to_the_nearest_queries(build):
    say = build("retrieval", CORPUS)
    assert set(say("I like to bake bread")) == {CORPUS[0][1], CORPUS[1][1]}
    assert say("Hi", CORPUS[0][1], "I love baking bread") == [CORPUS[1][1]]
    assert say("My computer crashed") == say("zzzqqq") == []


def test_japanese_is_segmented_and_normalised(build):
    say = build("retrieval", [["ラーメンを食べた", "いいですね。"], ["雨が降った", "傘を。"]], "ja")
    assert say("ﾗｰﾒﾝを食べました") == ["いいですね。"]


def test_it_asks_a_related_question_that_stands_alone(build):
    say = build("ask-retrieval", CORPUS)
    assert say("I like to bake bread") == ["What kind of bread do you bake?"]
    assert say("Do you bake bread?") == []
    assert say("Hi", "What sort of bread do you bake?", "I like to bake bread") == []


def test_an_edit_to_the_corpus_applies_at_the_next_start(build):
    assert build("retrieval", [["I love bread", "Old."]])("I love bread") == ["Old."]
    assert build("retrieval", [["I love bread", "New."]])("I love bread") == ["New."]


def test_an_empty_corpus_abstains(build):
    assert build("retrieval", [])("Hello") == []


@pytest.mark.parametrize("name", ["retrieval", "ask-retrieval"])
def test_nothing_private_or_abusive_is_retrieved_and_it_is_counted(build, name, caplog):
    query = "I love bread. My name is Zorbek."
    bad = ["a@example.com", "555-0100-22", "<AB>", "Zorbek", "Jessica", "a retard"]
    replies = [f"Do you bake bread for {each}?" for each in [*bad, "fun"]]
    say = build(name, [[query, reply] for reply in replies], more="candidates = 20\nmargin = 2")
    assert say(query) == [replies[-1]]
    assert "left out 6 of 7" in caplog.text


def test_a_broken_corpus_stops_the_bot(write):
    write("own.jsonl", "{")
    file = write(
        "bot.toml", "[agents.retrieval]\ninherit = false\nfiles = ['own.jsonl']\nencoder_weight = 0"
    )
    with pytest.raises(ensemble.BotError, match=r"own\.jsonl, line 1"):
        ensemble.load(file.parent, only=["retrieval"]).agents[0].load().result()


def test_no_strangers_life_is_taken_from_chitchat():
    replies = [exchange.reply for exchange in chitchat_exchanges()]
    assert len(replies) > 500
    life = re.compile(r"\b(i|my|we|our|roommate|sophomore|byu)\b(?!'m sorry)", re.IGNORECASE)
    assert [reply for reply in replies if life.search(reply)] == []


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_starter_dialogues_are_broad_and_all_usable(language, caplog):
    folder = SHIPPED / language / "dialogues"
    assert len({record.topic for record in read_corpus(folder)}) >= 60
    assert len(corpus_exchanges(folder, language)) >= 1000
    assert caplog.messages == []
