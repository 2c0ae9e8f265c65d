import pytest

import ensemble
from ensemble.storage.corpus import Record, read_corpus
from ensemble.training.examples import with_candidates
from ensemble.training.pipeline import train
from ensemble.training.recipe import read_recipe
from ensemble.training.splits import split


def test_splits_are_by_dialogue_without_duplicates_whatever_the_order():
    records = [Record("", (ensemble.Turn("A", str(n)),)) for n in range(2000)]
    parts = split(records + records[:500])
    assert parts == split(reversed(records))
    assert len({record for part in parts for record in part}) == sum(map(len, parts)) == 2000
    assert [len(part) / 2000 for part in parts] == pytest.approx([0.8, 0.1, 0.1], abs=0.03)


@pytest.fixture
def small_bot(write, write_corpus, tiny):
    write_corpus("own.jsonl", [[f"I love bread {n % 7}", f"answer{n}"] for n in range(60)])
    toml = f"""
        encoder = '{tiny}'
        agents.aiml.enabled = false
        agents.ask-retrieval.enabled = false
        agents.retrieval = {{ inherit = false, files = ['own.jsonl'], min_similarity = -1 }}
    """
    return write("bot.toml", toml).parent


def test_an_agent_never_answers_from_the_dialogue_that_it_is_asked_about(small_bot):
    corpus = small_bot / "own.jsonl"
    examples = with_candidates(ensemble.load(small_bot), corpus, list(read_corpus(corpus)), "")
    assert len(examples) == 60
    assert all(each.candidates and each.gold not in each.candidates for each in examples)


def test_a_recipe_makes_a_bot_that_chats(small_bot, write, tmp_path):
    recipe = read_recipe(
        write("recipe.toml", "bot = '.'\n[[corpus]]\npath = 'own.jsonl'"), tmp_path
    )
    train(recipe, tmp_path / "new")
    bot = ensemble.load(tmp_path / "new")
    reply = bot.conversation().say("I love bread")
    assert (reply.agent, reply.errors) == ("retrieval", ())
    assert bot.selector.context().folder == tmp_path / "new/selectors/nrs"
    with pytest.raises(ensemble.EnsembleError, match="exists"):
        train(recipe, tmp_path / "new")
