import pytest
import torch

import ensemble
from ensemble.storage.weights import load_weights
from ensemble.training.examples import BEST, PASSABLE, WRONG, Example, Examples
from ensemble.training.lesson import Lesson
from ensemble_selector.critic import is_paraphrase
from ensemble_selector.grades import ABSENT, graded_loss
from ensemble_selector.model import ADDED, Model
from ensemble_selector.nrs import Nrs
from ensemble_selector.reader import query_cosines
from ensemble_selector.scorer import Contest

PAPER_ALONE = "selectors.nrs.reader = false"


@pytest.fixture
def teach(load, tmp_path):
    def teach(examples, toml="", folder="selectors/nrs"):
        given = Examples(examples, examples[:64])
        context, scratch = load(toml=toml).selector.context(), tmp_path / "scratch"
        Nrs.train(
            Lesson(
                "nrs", context, tmp_path / folder, scratch, [], [], None, lambda: given, epochs=3
            )
        )
        return tmp_path / folder

    return teach


@pytest.fixture
def untrained(load, tmp_path):
    """A bot whose reader has random adapters."""
    resources = load().resources
    torch.manual_seed(0)
    model = Model(resources, resources.encoder_name, ADDED)
    for name, weight in model.reader.named_parameters():
        if name.endswith(".up"):
            weight.data.normal_(std=0.05)
    model.save(tmp_path / "selectors/nrs")
    return model, load()


def pairs(count):
    # answerN follows askN, though the encoder knows of no tie between them.
    return [Example((f"ask{n}",), f"answer{n}", (f"ask{n}",), "") for n in range(10)] * count


def test_cosine_reads_the_query_and_its_twin_the_context_too(load):
    history, texts = ["ask1", "ask1", "ask2"], ["ask1", "ask2"]
    first, second = load("cosine").score(history, texts)
    assert 0 <= first < second == pytest.approx(1)
    first, second = load("cosine-context").score(history, texts)
    assert 1 >= first > second


@pytest.mark.parametrize("toml", ["", PAPER_ALONE])
def test_training_learns_what_cosine_cannot(load, teach, toml):
    teach(pairs(150), toml)
    bot = load(toml=toml)
    for n in range(10):
        scores = bot.score([f"ask{n}"], [*(f"answer{i}" for i in range(10)), f"ask{n}"])
        assert scores.index(max(scores)) == n
        assert max(scores) > 0.5 > scores[-1]


def test_a_stored_network_without_a_reader_is_used_and_adapted_as_it_is(load, teach):
    teach(pairs(10), PAPER_ALONE)
    case = ["ask1"], ["answer1", "answer2"]
    assert load().score(*case) == load(toml=PAPER_ALONE).score(*case)
    arrays, _ = load_weights(teach(pairs(10), folder="again") / "model.safetensors")
    assert not any(name.startswith("reader") for name in arrays)


def test_a_stored_reader_without_a_matcher_scores_as_it_did(load, tmp_path):
    resources, contest = load().resources, Contest(["ask1"], ["answer1", "answer2"])
    Model(resources, resources.encoder_name, ["reader"]).save(tmp_path / "selectors/nrs")
    bot = load()
    model = bot.selector.built().model
    cosines = query_cosines(model.reader.read(["ask1", *contest.texts]), [contest])
    reader, network = (each.scores([contest])[0] for each in (model.reader, model.network))
    expected = torch.sigmoid(reader + 1.5 * network + 5 * cosines)
    assert bot.score(*contest) == pytest.approx(expected.tolist(), abs=1e-5)


def test_each_grade_should_outscore_those_below_it():
    grades = torch.tensor([[BEST, PASSABLE, WRONG, ABSENT]])
    orders = [[9.0, 4, -9, 50], [4.0, 9, -9, 0], [-9.0, 4, 9, 0]]
    right, swapped, reverse = (graded_loss(torch.tensor([each]), grades) for each in orders)
    assert right < 0.02 < 4 < swapped < reverse


def test_a_score_depends_on_neither_order_nor_company(untrained):
    _, bot = untrained
    history = ["ask1 " * 80, "answer1", "ask2"]
    texts = [f"answer{n} " * (n + 1) for n in range(40)]
    alone = [bot.score(history, [text])[0] for text in texts]
    assert len(set(alone)) == len(texts)
    assert bot.score(history, texts[::-1])[::-1] == pytest.approx(alone, abs=1e-5)
    cases = [
        (ensemble.Dialogue.of(h), t) for h, t in [(["x"], ["y"]), (["x"], []), (history, texts)]
    ]
    _, none, batched = bot.selector.load().result().score_all(cases)
    assert (none, batched) == ([], pytest.approx(alone, abs=1e-5))


def test_a_candidate_attends_to_the_oldest_turn_of_three(untrained):
    reader = untrained[0].reader
    one, other = reader.scores([Contest([old, "a", "b"], ["c"]) for old in ("ask1", "ask2")])
    assert abs(one - other) > 1e-5


def test_only_the_adapters_are_stored_and_they_come_back(untrained, tmp_path):
    model, bot = untrained
    arrays, _ = load_weights(tmp_path / "selectors/nrs/model.safetensors")
    assert not any("original" in name for name in arrays)
    contest = Contest(["ask1"], ["answer1", "answer2"])
    assert bot.score(*contest) == pytest.approx(model.for_scoring().chances([contest])[0], abs=0.01)


def test_the_critic_spares_a_paraphrase():
    gold, candidates = torch.tensor([[1.0, 0]]), torch.tensor([[[0.96, 0.28], [0.28, 0.96]]])
    assert is_paraphrase(gold, candidates).tolist() == [[True, False]]
