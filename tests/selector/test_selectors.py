import pytest
import torch

import ensemble
from ensemble.training.examples import Example, Examples
from ensemble.training.lesson import Lesson
from ensemble_selector.critic import is_paraphrase
from ensemble_selector.nrs import Nrs


@pytest.fixture
def load(write, tiny):
    folder = write("bot.toml", f"encoder = '{tiny}'").parent
    return lambda selector: ensemble.load(folder, selector=selector, only=[])


def test_cosine_reads_the_query_and_its_twin_the_context_too(load):
    history, texts = ["ask1", "ask1", "ask2"], ["ask1", "ask2"]
    first, second = load("cosine").score(history, texts)
    assert 0 <= first < second == pytest.approx(1)
    first, second = load("cosine-context").score(history, texts)
    assert 1 >= first > second


def test_training_learns_what_cosine_cannot(load, tmp_path):
    # answerN follows askN, though the encoder knows of no tie between them.
    examples = [Example((f"ask{n}",), f"answer{n}", (f"ask{n}",), "") for n in range(10)] * 300
    torch.manual_seed(0)
    context, folder = load("nrs").selector.context(), tmp_path / "selectors/nrs"
    given = Examples(examples, examples[:128])
    Nrs.train(Lesson("selector", context, folder, tmp_path, [], [], None, lambda: given))
    bot = load("nrs")
    for n in range(10):
        scores = bot.score([f"ask{n}"], [*(f"answer{i}" for i in range(10)), f"ask{n}"])
        assert scores.index(max(scores)) == n
        assert max(scores) > 0.5


def test_the_critic_spares_a_paraphrase():
    gold, candidates = torch.tensor([[1.0, 0]]), torch.tensor([[[0.96, 0.28], [0.28, 0.96]]])
    assert is_paraphrase(gold, candidates).tolist() == [[True, False]]
