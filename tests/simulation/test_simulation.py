import json
import time

import pytest

import ensemble
from ensemble.simulation import as_json, simulate, write_report, write_transcripts
from ensemble.simulation.measures import distinct, word_f1
from ensemble.storage.corpus import read_corpus


def dice(dialogue):
    return [f"I rolled {dialogue.random.randrange(10**n)}." for n in (3, 6, 9)]


def run(bot, user=None, **options):
    return simulate(bot, user, **{"dialogues": 2, "turns": 3, "seed": 1, "compare": []} | options)


def texts(run):
    return [[(e.message.text, e.reply.text) for e in talk] for talk in run.conversations]


def test_each_turn_ends_in_one_way_for_each_agent(make_bot):
    bot = make_bot(
        'deadline = 0.3\nagents.spare.ask = "last"',
        best=lambda d: f"A good long reply, number {len(d.turns)}.",
        twin=lambda d: f"A good long reply, number {len(d.turns)}.",
        silent=lambda d: time.sleep(0.01),
        broken=lambda d: 1 / 0,
        hung=lambda d: time.sleep(2),
        spare="Unheard.",
    )
    agents = as_json(run(bot, make_bot(user=dice), dialogues=1))["runs"][0]["agents"]
    ends = ["won", "lost", "abstained", "failed", "failed", "unasked"]
    assert [fared[end] for fared, end in zip(agents.values(), ends, strict=True)] == [1] * 6
    assert agents["silent"]["median_ms"] >= 10
    assert agents["hung"]["max_ms"] >= 250
    assert agents["spare"]["median_ms"] is None


def test_a_seed_repeats_a_run(make_bot):
    def talks(seed):
        return list(map(texts, run(make_bot(dice=dice), seed=seed, compare=["random"]).runs))

    assert talks(1) == talks(1) != talks(-1)
    drawn = run(make_bot(dice=dice), seed=None, compare=["random"])
    assert list(map(texts, drawn.runs)) == talks(drawn.seed)


def test_selectors_share_openings_and_loaded_agents(make_bot):
    built = []

    class Dice(ensemble.Agent):
        def __init__(self):
            built.append(self)

        def respond(self, dialogue):
            return dice(dialogue)

    simulation = run(make_bot(dice=Dice), dialogues=12, compare=["random", "longest"])
    own, chance = map(texts, simulation.runs)
    assert [each.selector for each in simulation.runs] == ["longest", "random"]
    assert [talk[0][0] for talk in own] == [talk[0][0] for talk in chance]
    assert len({talk[0][0] for talk in own}) == 12
    assert {len(talk[0][1]) // 5 for talk in chance} > {len(talk[0][1]) // 5 for talk in own}
    assert len(built) == 1


def test_the_user_sees_the_history_from_its_own_side(make_bot):
    seen = []
    user = make_bot(user=lambda d: seen.append(d.turns) or f"Line {len(d.turns)}")
    [talk] = texts(run(make_bot(dice=dice), user, dialogues=1).runs[0])
    assert [turn.speaker for turn in seen[-1]] == ["bot", "user"] * 2
    assert [turn.text for turn in seen[-1]] == [*talk[0], *talk[1]]
    assert talk[2][0] == "Line 4"


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_user_with_nothing_new_to_say_changes_the_subject(make_bot, language):
    bot = make_bot(f'extends = "{language}"', parrot=lambda d: d.query)
    [talk] = texts(run(bot, dialogues=1, turns=6).runs[0])
    assert len({message for message, _ in talk}) == 6
    assert {message.isascii() for message, _ in talk} == {language == "en"}


def test_a_corpus_is_replayed_and_its_true_replies_judge(make_bot, write):
    said = [("bot", "Welcome"), ("user", "Hi."), ("user", "Tea?"), ("bot", "green tea please")]
    said += [("user", "Milk?"), ("bot", "no"), ("user", "Bye")]
    turns = [{"speaker": speaker, "text": text} for speaker, text in said]
    simulation = run(make_bot(tea="green tea"), write("logs.jsonl", json.dumps({"turns": turns})))
    [talk] = simulation.runs[0].conversations
    assert [each.message.text for each in talk] == ["Hi. Tea?", "Milk?", "Bye"]
    assert [each.prefers_true for each in talk] == [True, False, None]
    assert as_json(simulation)["corpus"]["words"] == 2
    assert as_json(simulation)["runs"][0]["measures"] == pytest.approx(
        {
            **{"repeats": 2 / 3, "reused": 2 / 3, "echo": 1 / 6, "words": 2, "questions": 0},
            **{"distinct_1": 1 / 3, "distinct_2": 1 / 3, "fallback": 0},
            **{"overlap": 0.4, "prefers_true": 0.5},
        }
    )


def test_measures_of_nothing():
    assert distinct([["a"], ["b"]], 2) is None
    assert word_f1([], []) == 0


@pytest.mark.parametrize("name", ["talks.jsonl", "new/talks.jsonl.gz"])
def test_transcripts_are_a_corpus_and_replace_nothing_unasked(make_bot, tmp_path, name):
    simulation = run(make_bot(dice=dice))
    write_transcripts(simulation, tmp_path / name)
    with pytest.raises(ensemble.EnsembleError, match="exists"):
        write_transcripts(run(make_bot(other="Other.")), tmp_path / name)
    saved = [list(record.exchanges()) for record in read_corpus(tmp_path / name)]
    assert saved == texts(simulation.runs[0])


def test_the_report_keeps_text_as_text_and_shows_acts(make_bot, write_corpus, tmp_path):
    markup = '"><script>{{ 6 * 7 }}</script>\u202e'

    class Tagger(ensemble.Annotator):
        def annotate(self, dialogue):
            return [ensemble.Act(markup, "greeting", 0.75)]

    def broken(dialogue):
        raise ValueError(markup)

    bot = make_bot(annotator=Tagger, loud=markup, broken=broken)
    corpus = write_corpus("<script>.jsonl", [[markup] * 4])
    write_report(run(bot, corpus, compare=["random"]), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.startswith("<!doctype html>")
    assert "&lt;script&gt;{{ 6 * 7 }}&lt;/script&gt;\\u202e" in page
    assert "greeting 0.75" in page
    assert "<svg" in page
    assert [each for each in ("<script", "\u202e", "://", "src=", "href=") if each in page] == []


def test_a_report_where_nobody_answers(make_bot, write_corpus, tmp_path):
    write_report(
        run(make_bot(), write_corpus("one.jsonl", [["Hi", "?"]])), tmp_path / "report.html"
    )
    assert "fallback line" in (tmp_path / "report.html").read_text(encoding="utf-8")
