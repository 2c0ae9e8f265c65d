import json
import threading

import pytest

import ensemble
from ensemble.errors import EnsembleError
from ensemble.evaluation.next_turn import next_turn_cases
from ensemble.evaluation.report import as_json, verdict
from ensemble.evaluation.run import Options, evaluate
from ensemble.storage.corpus import read_corpus
from ensemble.training.splits import split

LONG, SHORT = "a long reply", "no"


class Indifferent(ensemble.Selector):
    def score(self, dialogue, texts):
        return [0.5] * len(texts)


@pytest.fixture
def bot(make_bot, tiny):
    """Its selector picks the longest text, unless another is given."""
    return lambda toml="", **parts: make_bot(f"encoder = '{tiny}'\n{toml}", **parts)


@pytest.fixture
def judged(write):
    def judged(cases, name="cases.jsonl"):
        keys = "text", "good", "system"
        lines = (
            {"context": ["hi"], "candidates": [dict(zip(keys, c, strict=False)) for c in case]}
            for case in cases
        )
        return write(name, "\n".join(map(json.dumps, lines)))

    return judged


@pytest.fixture
def corpus(write_corpus):
    return write_corpus("talk.jsonl", [[f"ask{n}", true_reply(f"ask{n}")] for n in range(30)])


def true_reply(query):
    return " ".join([query.replace("ask", "answer")] * 3)


def tables(bot, *paths, **options):
    return evaluate(bot, paths, Options(**options))


def accuracies(table):
    return {row.name: row.accuracy for row in table.rows}


def duel(first, second):
    """A case that `a` wins and one that `b` wins, with the texts of the good and the bad reply."""
    return [[(first, True, x), (second, False, y)] for x, y in ("ab", "ba")]


@pytest.mark.parametrize(
    ("cases", "outcome", "words"),
    [
        (duel(LONG, SHORT) * 10, "better", "selector beats the best agent alone (a): 100.0%"),
        (duel(SHORT, LONG) * 10, "worse", "does not beat"),
        (duel(LONG, SHORT), "within chance", "within chance"),
    ],
)
def test_the_verdict(bot, judged, cases, outcome, words):
    (table,) = tables(bot(), judged(cases))
    assert list(accuracies(table)) == [
        *("longest", "cosine", "cosine-context", "random choice", "a", "b")
    ]
    assert table.best_agent.outcome == outcome
    assert words in verdict(table)


@pytest.mark.parametrize("step", [1, -1])
def test_a_tie_favours_no_order(bot, judged, step):
    case = [("a", True), ("b", False), ("c", False), ("d", False)][::step]
    (table,) = tables(bot(selector=Indifferent), judged([case]))
    assert accuracies(table)["given"] == accuracies(table)["random choice"] == 0.25
    assert verdict(table) is None


def test_one_text_with_two_judgements_earns_half(bot, judged):
    (table,) = tables(bot(), judged([[(LONG, True), (LONG, False), (SHORT, False)]]))
    assert accuracies(table)["longest"] == 0.5


def test_what_cannot_be_right_is_left_out_and_counted(bot, judged):
    cases = [[(LONG, True, "a"), (" ", True, "b")], [(LONG, False, "a")], [("", True, "a")], []]
    (table,) = tables(bot(), judged(cases))
    assert table.left_out == {"empty candidates": 1, "cases with no good candidate": 3}
    assert (accuracies(table)["random choice"], accuracies(table)["b"]) == (1, 0)


def test_agents_are_compared_with_the_selector_on_their_own_cases(bot, judged):
    easy = [(LONG, True, "lucky"), (SHORT, False)]
    hard = [[(SHORT, good, "strong"), (LONG, False), ("x", True)] for good in (True, False)]
    once = [(SHORT, True, "rare"), (LONG, False)]
    (table,) = tables(bot(), judged([*[easy] * 20, *hard * 10, once]))
    best = table.best_agent
    assert (best.name, best.cases, best.accuracy, best.selector_accuracy) == ("strong", 20, 0.5, 0)
    assert "on that agent's 20 cases" in verdict(table)


def test_files_weigh_the_same_in_their_mean(bot, judged, tmp_path):
    judged(duel(LONG, SHORT) * 15, "sets/big.jsonl")
    small = judged(duel(SHORT, LONG) * 5, "sets/small.jsonl")
    _, _, mean = tables(bot(), tmp_path / "sets", small)
    assert (mean.rows[0].accuracy, mean.rows[0].cases) == pytest.approx((0.5, 30))
    assert [row.name for row in mean.agents] == ["a", "b"]


def test_a_mean_over_different_agents_takes_the_best_of_each_file(bot, judged):
    other = judged([[(LONG, True, "c"), (SHORT, False, "d")]], "other.jsonl")
    *_, mean = tables(bot(), judged(duel(LONG, SHORT)), other)
    assert [(row.name, row.accuracy) for row in mean.agents] == [("each file's best", 0.75)]


def test_a_broken_selector_gets_one_sentence(bot, judged):
    broken = type("Broken", (ensemble.Selector,), {"score": lambda *_: [7]})
    with pytest.raises(EnsembleError, match="'given' failed: did not return one score"):
        tables(bot(selector=broken), judged(duel(LONG, SHORT)))


def test_dialogues_test_the_selector_and_the_agents(bot, corpus):
    def half(parity):
        return lambda d: true_reply(d.query) if int(d.query[3:]) % 2 == parity else None

    ten, agents = tables(bot(selector=Indifferent, odd=half(1), even=half(0), mute=None), corpus)
    assert accuracies(ten)["given"] == accuracies(ten)["random choice"] == pytest.approx(0.1)
    expected = {"given": 1, "odd": 0.5, "even": 0.5, "mute": 0, "a perfect choice": 1}
    assert accuracies(agents).items() >= expected.items()
    assert agents.best_agent.outcome == "better"
    assert len(agents.warnings) == 2
    assert all("word for word in 15 of 30" in warning for warning in agents.warnings)


def test_a_paraphrase_is_right_and_no_sign_of_indexing(bot, corpus):
    near = bot(near=lambda d: true_reply(d.query) + " " + true_reply(d.query), far="zzz qqq")
    _, table = tables(near, corpus)
    assert (accuracies(table)["near"], accuracies(table)["far"]) == (1, 0)
    assert not table.warnings


def test_an_agent_loses_only_the_cases_that_it_fails_on(bot, corpus):
    _, table = tables(bot(frail=lambda d: 1 / 0 if d.query == "ask3" else "hello"), corpus)
    (warning,) = table.warnings
    assert warning.startswith("frail failed on 1 of 30 cases")


def test_a_hung_agent_does_not_hold_the_run(bot, corpus):
    release = threading.Event()
    _, table = tables(bot("deadline = 0.01", hung=lambda _: release.wait()), corpus)
    release.set()
    assert table.warnings[0].startswith("hung failed on 30 of 30 cases")


def test_a_seed_repeats_the_draw_and_the_agents(bot, corpus):
    dice = bot(dice=lambda d: true_reply(d.query) if d.random.random() < 0.5 else None)
    first, again, other = (as_json(tables(dice, corpus, cases=20, seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert [table["rows"][0]["cases"] for table in first] == [20, 20]


def test_the_test_part_is_that_of_training(bot, write_corpus):
    seen = []

    class Spy(Indifferent):
        def score_all(self, cases):
            seen.extend((dialogue.query, texts) for dialogue, texts in cases)
            return super().score_all(cases)

    corpus = write_corpus("big.jsonl", [[f"ask {n}", f"answer {n}"] for n in range(200)])
    tables(bot(selector=Spy, agent="hi"), corpus, part="test", agents=False)
    drawn = next_turn_cases(split(read_corpus(corpus)).test, 3000)
    assert seen == [(history[-1], sorted(texts)) for history, texts in drawn] != []


def test_too_few_dialogues_for_ten_candidates(bot, write_corpus):
    corpus = write_corpus("one.jsonl", [["hi", "hello"]])
    assert [table.test for table in tables(bot(mute=None), corpus)] == ["agents"]
    with pytest.raises(EnsembleError, match="too few dialogues"):
        tables(bot(mute=None), corpus, agents=False)
