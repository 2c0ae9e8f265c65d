import json
from random import Random

import pytest

import ensemble
from ensemble.cli.main import main
from ensemble.training.pipeline import train
from ensemble.training.recipe import recipe_for


@pytest.fixture
def labelled(write):
    """ask1 is a question and ask2 a statement. Only what it follows tells what answer1 is."""
    random = Random(0)
    kinds = [[("ask1", "question"), ("answer1", "response")]]
    kinds += [[("ask2", "statement"), ("answer1", "polite")]]

    def conversation(number):
        said = [("a " * (number + 1), "suggestion"), *random.choice(kinds), *random.choice(kinds)]
        return {"comments": [{"sentences": [{"text": text, "act": act}]} for text, act in said]}

    return write("acts.jsonl", "".join(json.dumps(conversation(n)) + "\n" for n in range(60)))


@pytest.fixture
def trained(write, labelled, tiny, tmp_path):
    def trained(design):
        toml = f"epochs.speech-acts = 8\nannotators.speech-acts = {{ {design} }}\n"
        write("base/bot.toml", f"encoder = '{tiny}'")
        toml += "from = 'base'\n[[acts]]\npath = 'acts.jsonl'\ntimes = 8"
        results = train(recipe_for([write("recipe.toml", toml)]), tmp_path / "new")
        assert {name: each.outcome for name, each in results.items()} == {"speech-acts": "trained"}
        return ensemble.load(tmp_path / "new", only=[], selector="random")

    return trained


@pytest.mark.parametrize(
    "design",
    [
        "graph = 'FC-FC'",
        "encoder = 'lstm', word2vec = false",
        "encoder = 'lstm', bidirectional = false, joint = false",
    ],
)
def test_the_crf_tags_a_sentence_by_its_neighbour(trained, design):
    bot = trained(design)
    assert bot.tag([["ask1"], ["answer1"]]) == [["question"], ["response"]]
    assert bot.tag([["ask2"], [], ["answer1"]]) == [["statement"], [], ["polite"]]


def test_without_edges_a_neighbour_counts_for_nothing(trained):
    bot = trained("encoder = 'lstm', graph = 'NO-NO'")
    assert bot.tag([["ask1"], ["answer1"]])[1] == bot.tag([["ask2"], ["answer1"]])[1]


def test_a_labelled_file_adapts_the_tagger_and_nothing_else(labelled, tmp_path, capsys):
    results = train(recipe_for([labelled]), tmp_path / "new")
    assert list(results) == ["speech-acts"]
    before, after = results["speech-acts"].before, results["speech-acts"].after
    assert after.value > before.value
    options = ["--bot", str(tmp_path / "new"), "--part", "test", "--json"]
    assert main(["evaluate", str(labelled), *options]) == 0
    (table,) = json.loads(capsys.readouterr().out)["acts"]
    assert 100 * table["macro_f1"] == pytest.approx(after.value)
    assert table["interval"][0] < table["accuracy"] <= table["interval"][1]


def test_dialogues_without_acts_cannot_train_a_tagger(write_corpus, tmp_path):
    recipe = recipe_for([write_corpus("plain.jsonl", [["Hi", "Hello"]])])
    with pytest.raises(ensemble.EnsembleError, match="needs act-labelled"):
        train(recipe.model_copy(update={"only": ["speech-acts"]}), tmp_path / "new")


def test_a_turn_is_tagged_with_a_bounded_context(make_bot):
    sizes = []

    class Counting(ensemble.Tagger):
        def tag(self, threads):
            sizes.append(sum(map(len, threads[0])))
            return [[[ensemble.Act(s, "polite") for s in each] for each in threads[0]]]

    bot = make_bot(annotator=Counting, a="One. Two. Three.")
    chat = bot.conversation()
    for _ in range(3):
        assert [act.text for act in chat.say("Hi! Bye").acts] == ["Hi!", "Bye"]
    assert sizes == [2, 5, 4, 5, 4, 5]
    assert bot.tag(["Hi! Bye", ["a. b"]]) == [["polite", "polite"], ["polite"]]
    for wrong in ("Hi", [[1]], [None], None):
        with pytest.raises(ensemble.MessageError, match="list of comments"):
            bot.tag(wrong)


def test_a_tagger_that_skips_sentences_is_named(make_bot):
    lazy = type("Lazy", (ensemble.Tagger,), {"tag": lambda self, threads: [[[]]]})
    with pytest.raises(ensemble.BotError, match=r"given failed to tag.*one act for each"):
        make_bot(annotator=lazy).tag([["Hi"]])


def test_a_bot_without_a_tagger_says_so(make_bot):
    with pytest.raises(ensemble.BotError, match="no tagger"):
        make_bot().tag([["Hi"]])
