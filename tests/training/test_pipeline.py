import gzip
import itertools
import math

import pytest

import ensemble
from ensemble.storage.corpus import read_corpus
from ensemble.training import loop
from ensemble.training.clock import Clock
from ensemble.training.examples import with_candidates
from ensemble.training.pipeline import train
from ensemble.training.recipe import recipe_for


def run(data, out, clock=None, **options):
    return train(recipe_for([data]).model_copy(update=options), out, device="cpu", clock=clock)


def answers(bot, name, *history):
    agent = ensemble.load(bot, only=[name]).agents[0].load().result()
    return agent.respond(ensemble.Dialogue.of(history))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_generators_learn_to_copy_to_remember_and_to_ask(recipe, tmp_path):
    results = run(recipe(["hred", "copy", "ask-copy"], epochs=10), bot := tmp_path / "new")
    assert {result.outcome for result in results.values()} == {"trained"}
    assert answers(bot, "copy", "I ate rice in Qwerty.")[0] == "Is Qwerty far?"
    assert answers(bot, "ask-copy", "I ate tea in Asdf.")[0] == "Is Asdf far?"
    for food in ("soup", "cake"):
        history = [f"I ate {food} in Asdf.", "Is Asdf far?", "Not very."]
        assert answers(bot, "hred", *history)[0] == f"More {food}, then."


def test_adapting_learns_new_words_and_leaves_the_first_bot_alone(recipe, write_corpus, tmp_path):
    run(recipe(["hred"]), first := tmp_path / "first")
    before = contents(first)
    data = write_corpus("more.jsonl", [[f"Hello {n}", "Try the quokka gizmo."] for n in range(200)])
    results = run(data, second := tmp_path / "second", start=str(first), only=["words", "hred"])
    assert results["hred"].after.value < results["hred"].before.value
    assert results["words"].after.value > results["words"].before.value
    assert any("quokka" in text for text in answers(second, "hred", "Hello"))
    assert contents(first) == before


class Killed(BaseException):
    pass


def test_a_killed_run_resumes_to_the_same_bot(recipe, tmp_path, monkeypatch):
    file = recipe(["hred", "copy"])
    steps, update = itertools.count(), loop._update
    kill_at = math.inf

    def counted(*arguments):
        if next(steps) == kill_at:
            raise Killed
        update(*arguments)

    monkeypatch.setattr(loop, "_update", counted)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    run(file, tmp_path / "whole")
    total, steps = next(steps), itertools.count()
    kill_at = total - 10
    with pytest.raises(Killed):
        run(file, out := tmp_path / "resumed")
    with pytest.raises(ensemble.BotError, match="no bot"):
        ensemble.load(out)
    with pytest.raises(ensemble.EnsembleError, match="other data or options"):
        run(file, out, seed=1)
    run(file, out)
    assert next(steps) == total + 1
    assert contents(out) == contents(tmp_path / "whole")


def test_another_seed_gives_another_bot(recipe, tmp_path):
    for seed in (0, 1):
        run(recipe(["hred"], epochs=1), tmp_path / str(seed), seed=seed)
    assert contents(tmp_path / "0") != contents(tmp_path / "1")


def test_the_time_limit_cuts_a_schedule_short_and_skips_what_is_left(recipe, tmp_path, monkeypatch):
    ticks = itertools.count()  # a second for each look at the clock
    for module in ("loop", "pipeline", "clock"):
        monkeypatch.setattr(f"ensemble.training.{module}.monotonic", lambda: next(ticks))
    results = run(recipe(["hred", "copy"], epochs=1000), tmp_path / "new", Clock(minutes=2))
    assert [result.outcome for result in results.values()] == ["trained", "trained"]
    assert next(ticks) <= 125
    late = run(recipe(["hred"]), tmp_path / "late", Clock(minutes=0.001))
    assert late["hred"].outcome == "unchanged: no time left"


LEARNER = """
    import ensemble
    from ensemble.training.lesson import Measure

    class Counter(ensemble.Agent):
        def __init__(self):
            file = self.context.folder / "count.txt"
            self.count = int(file.read_text()) if file.exists() else 0

        def respond(self, dialogue):
            return f"I have read {self.count} dialogues."

        @classmethod
        def train(cls, lesson):
            lesson.folder.mkdir(parents=True)
            (lesson.folder / "count.txt").write_text(str(len(lesson.train)))

        def measure(self, records):
            return Measure("read", self.count, higher_is_better=%s)

    @ensemble.hookimpl
    def register_agents(register):
        register("counter", Counter)
"""


@pytest.mark.parametrize(("better", "count"), [(True, 216), (False, 0)])
def test_a_plugin_learns_too_and_is_kept_unless_worse(write, dialogues, tmp_path, better, count):
    write("mine/counter.py", LEARNER % better)
    bot = write("mine/bot.toml", "plugins = ['counter.py']").parent
    [result] = run(dialogues, tmp_path / "new", start=str(bot), only=["counter"]).values()
    assert ("worse" in result.outcome) != better
    assert answers(tmp_path / "new", "counter", "Hi") == f"I have read {count} dialogues."


def test_retrieval_gets_every_dialogue_but_no_contact_details(small_bot, write_corpus, tmp_path):
    dialogues = [[f"ask{n}", f"answer{n} it is"] for n in range(30)]
    dialogues.append(["Mail jo@example.com", "Or ring 555-010-4477."])
    results = run(
        write_corpus("logs.jsonl", dialogues), bot := tmp_path / "new", start=str(small_bot)
    )
    assert results["selector"].outcome.startswith("unchanged")
    stored = b"".join(gzip.decompress(file.read_bytes()) for file in bot.rglob("*.gz")).decode()
    assert all(f"answer{n} it is" in stored for n in range(30))
    assert "example.com" not in stored
    assert "4477" not in stored
    assert answers(bot, "retrieval", "ask7")[0] == "answer7 it is"
    assert not any("ring" in text for text in answers(bot, "retrieval", "Mail jo@example.com"))

    more = write_corpus("more.jsonl", [["ask99", "something new"]])
    run(more, third := tmp_path / "third", start=str(bot), only=["retrieval"])
    assert answers(third, "retrieval", "ask7")[0] == "answer7 it is"
    assert answers(third, "retrieval", "ask99")[0] == "something new"


def test_the_selector_trains_when_asked(small_bot, dialogues, tmp_path):
    recipe = recipe_for([dialogues]).model_copy(
        update={"start": str(small_bot), "only": ["selector"]}
    )
    with pytest.MonkeyPatch.context() as patch:  # the shipped one would load its real encoder
        patch.delattr("ensemble_selector.nrs.Nrs.measure")
        train(recipe, tmp_path / "new")
    bot = ensemble.load(tmp_path / "new")
    assert bot.selector.context().folder == tmp_path / "new/selectors/nrs"
    assert bot.conversation().say("I love bread 3").errors == ()


def test_an_agent_never_answers_from_the_dialogue_that_it_is_asked_about(small_bot, tmp_path):
    corpus, bot = tmp_path / "known.jsonl", ensemble.load(small_bot)
    examples = list(with_candidates(bot, corpus, list(read_corpus(corpus)), "", math.inf))
    assert len(examples) == 60
    assert all(each.candidates and each.gold not in each.candidates for each in examples)


def test_too_little_data_leaves_a_generator_as_it_was(recipe, write_corpus, tmp_path):
    file = recipe(["hred"])
    write_corpus("own.jsonl", [["Hello", "Hi there"]])
    assert "too few" in run(file, tmp_path / "new")["hred"].outcome


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["aiml"]}, "No part that learns is named 'aiml'"),
        ({"start": "ja"}, "speaks Japanese, and the data is in English"),
        ({"start": "nowhere"}, "no bot"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(dialogues, tmp_path, options, message):
    with pytest.raises(ensemble.EnsembleError, match=message):
        run(dialogues, tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()


def test_japanese_data_extends_the_japanese_bot(write_corpus, tmp_path):
    run(
        write_corpus("ja.jsonl", [["iPhoneを買った", "いいですね"]]),
        tmp_path / "new",
        only=["words"],
    )
    assert ensemble.load(tmp_path / "new").language == "ja"
