from copy import deepcopy
from random import Random

import pytest
import torch

from ensemble.text.styles import restyled
from ensemble.training.examples import BEST, PASSABLE, WRONG, Example, Examples
from ensemble.training.lesson import Lesson, Measure
from ensemble.training.talks import Step, Talk, Talks
from ensemble_selector.curriculum import PAPER, Curriculum, Stage
from ensemble_selector.histories import after_own_replies, after_picks
from ensemble_selector.negatives import drills, garbled
from ensemble_selector.network import Network
from ensemble_selector.scorer import Contest
from ensemble_selector.validation import Trial, calibration

TALK = Talk(
    [
        Step("ask1", "answer1", ["a", "bb"]),
        Step("ask2", "answer2", [None, "dd"]),
        Step("ask3", "answer3", ["e", "ff"]),
    ],
    "",
)
GOLD = [Example([f"ask{n}"], f"answer{n}", [], "") for n in range(20)]


class Longest:
    def scores(self, contests):
        return [torch.tensor([len(text) for text in texts]) for _, texts in contests]


@pytest.fixture
def follow(load, tmp_path):
    """Runs stages on the paper's network, with the given validation scores, one an epoch."""
    bot = load()
    torch.manual_seed(0)
    network = Network(bot.resources.encoder())

    def follow(stages, scores):
        curriculum = Curriculum(network, Examples(GOLD, GOLD), Talks([TALK] * 11, [TALK]), 10)
        scores = iter(scores)
        curriculum._validate = lambda: Measure("", next(scores))
        context = bot.selector.context()
        curriculum.follow(stages, Lesson("", context, tmp_path, tmp_path, [], [], None, None))
        return deepcopy(network.state_dict())

    follow.network = network
    return follow


def test_the_schedule_is_that_of_section_4_3():
    later = [(s.phase, s.learning_rate, s.frozen) for s in PAPER[1:] for _ in range(s.epochs)]
    assert later == [
        *[("conversation", 1e-3, True)] * 3,
        *[("conversation", 1e-4, False)] * 7,
        *[("scheduled sampling", 1e-4, False)] * 10,
    ]


def test_each_agent_meets_the_gold_reply_after_its_own_replies():
    first, third, _, _, last = after_own_replies(TALK)
    assert first[:3] == (["ask1"], "answer1", ["a"])
    assert third[:3] == (["ask1", "a", "ask2", "answer2", "ask3"], "answer3", ["e"])
    assert last[:3] == (["ask1", "bb", "ask2", "dd", "ask3"], "answer3", ["ff"])


def test_histories_are_of_picks_or_of_gold_replies():
    *_, picked, gold = after_picks(Longest(), [TALK, TALK], [True, False])
    assert picked.history == ["ask1", "bb", "ask2", "dd", "ask3"]
    assert gold.history == ["ask1", "answer1", "ask2", "answer2", "ask3"]
    assert picked.candidates == gold.candidates == ["e", "ff"]


def test_the_share_of_picked_histories_rises(follow, monkeypatch):
    shares, loss = [], follow.network.loss

    def watched(examples):
        seconds = [each.history[1] for each in examples if len(each.history) == 3]
        shares.append(sum(text != "answer1" for text in seconds) / len(seconds))
        return loss(examples)

    monkeypatch.setattr(follow.network, "loss", watched)
    follow([PAPER[-1]], range(10, 0, -1))
    assert len(shares) == 10
    assert sum(shares[:3]) / 3 < 0.3 < 0.6 < sum(shares[-3:]) / 3


def test_a_frozen_stage_changes_only_the_last_block(follow):
    before, after = deepcopy(follow.network.state_dict()), follow([PAPER[1]], range(3))
    changed = {name for name in before if not before[name].equal(after[name])}
    assert {"rest.3.weight", "rest.5.weight"} <= changed
    assert all(name.startswith(("rest.3", "rest.5")) for name in changed)


def test_a_stage_that_does_harm_stops_early_and_is_undone(follow):
    start, first = deepcopy(follow.network.state_dict()), Stage("utterance", 1, 1e-3)
    alone = follow([first], [50])
    follow.network.load_state_dict(start)
    both = follow([first, PAPER[2]], [50, 40, 39, 38])  # a fourth epoch would find no score
    assert all(alone[name].equal(both[name]) for name in alone)


def test_the_hinge_wants_a_margin_of_one(follow):
    network = follow.network.eval()
    examples = [Example(["ask1"], "answer1", ["ask2 b c d"], "")] * 64
    (scores,) = network.scores([Contest(["ask1"], ["answer1", "ask2 b c d"])])
    # The other gold replies are all the same text, which the critic spares.
    assert network.loss(examples).item() == pytest.approx(
        0.25 * float(1 - scores[0] + scores[1]), 1e-4
    )


def test_calibration_gives_the_share_that_is_right():
    def trial(score, right):
        return Trial(Contest([str(score)], ["text"]), [right])

    given = [trial(9, n < 8) for n in range(10)] + [trial(5, n < 1) for n in range(10)]
    given *= 50
    slope, intercept = calibration(
        lambda contests: [torch.tensor([float(h[0])]) for h, _ in contests], given, even=False
    )
    assert torch.sigmoid(slope * torch.tensor([9, 5]) + intercept).tolist() == pytest.approx(
        [0.8, 0.1], abs=0.01
    )


def test_a_drill_keeps_its_grades_and_never_marks_its_gold_wrong():
    grades = {"best 1": BEST, "fair 1": PASSABLE, "bad 1": WRONG}
    examples = [Example(["Best 1!"], "best 1", ["bad 1"], "", grades), *GOLD]
    for seed in range(30):
        drill = next(drills(examples, Random(seed)))
        plain = {text.rstrip(".").lower(): grade for text, grade in drill.grades.items()}
        assert next(iter(plain.items())) == ("best 1", BEST)
        assert plain.items() >= grades.items()


@pytest.mark.parametrize(
    ("text", "other", "language"),
    [
        ("We went to the beach and swam all day.", "I put the kettle on first.", "en"),
        ("昨日は海に行って一日中泳ぎました。", "朝は駅でパンを買います。", "ja"),
    ],
)
def test_garbling_and_restyling_vary(text, other, language):
    assert len({garbled(text, other, language, Random(seed)) for seed in range(30)}) > 15
    assert len({restyled(text, Random(seed)) for seed in range(30)}) > 1
