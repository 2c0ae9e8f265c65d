import pytest

import ensemble

REACTIONS = """
    reactions.glad = { say = ["Great!", "Well done!"], to = ["ask1 ask2", "ask1 ask3", "ask1"] }
    reactions.sorry = { say = ["Oh no."], to = ["ask4 ask2", "ask4 ask3", "ask4"] }
    reactions.none = { say = [], to = ["ask5 ask2", "ask5 ask3", "ask5"] }
"""


@pytest.fixture
def build(write, write_corpus, tiny):
    def build(text=REACTIONS, count=1, files=("own.jsonl", "reactions.toml"), floor=0.93):
        write("reactions.toml", text)
        write_corpus("own.jsonl", [["ask1 ask9 ask9 answer9", "Its own reply."]])
        table = f"""
            inherit = false
            files = {list(files)}
            encoder_weight = 1
            min_similarity = {floor}
            reactions = {count}
        """
        folder = write("bot.toml", f"encoder = '{tiny}'\n[agents.retrieval]\n{table}").parent
        agent = ensemble.load(folder, only=["retrieval"]).agents[0].load().result()
        return lambda *history: agent.respond(ensemble.Dialogue.of(history))

    return build


def test_the_likeliest_reactions_are_offered_in_new_words(build):
    assert build()("ask4 ask7") == ["Oh no."]
    assert build()("ask1", "Great!", "ask1 ask7") == ["Well done!"]
    assert build(count=3)("ask1", "Great!", "ask4 ask7") == ["Oh no.", "Well done!"]


def test_some_messages_get_none(build):
    assert build(count=3)("ask5 ask7") == []
    assert build()("ask1 ask9 ask9 answer9") == ["Its own reply."]
    assert build(count=0)("ask4 ask7") == []


def test_a_corpus_added_after_the_reactions_is_not_crowded_out(build):
    assert build(floor=-1)("ask4 ask7") == ["Its own reply.", "Oh no."]
    added = build(floor=-1, files=("reactions.toml", "own.jsonl"))
    assert added("ask4 ask7") == ["Its own reply."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[reactions", "not valid TOML"),
        ("reactions.a.say = ['x']", "'reactions.a.to'"),
        ("", "'reactions'"),
    ],
)
def test_a_mistake_in_the_file_is_named(build, text, cause):
    with pytest.raises(ensemble.BotError, match=rf"reactions\.toml.*{cause}"):
        build(text)
