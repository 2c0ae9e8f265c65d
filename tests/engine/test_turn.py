import sys
import threading

import pytest

import ensemble


@pytest.fixture
def release():
    """An event for hanging agents to wait on."""
    event = threading.Event()
    yield event
    event.set()


def errors(reply):
    return {failure.agent: failure.error for failure in reply.errors}


def texts(candidates):
    return [candidate.text for candidate in candidates]


def test_the_best_score_is_said(make_bot):
    reply = make_bot(a="Short.", b=["A longer one.", "Tiny"]).conversation().say("Hi")
    assert (reply.text, reply.agent) == ("A longer one.", "b")
    assert [(c.agent, c.score) for c in reply.candidates] == [("b", 0.65), ("a", 0.3), ("b", 0.2)]


def test_agents_run_side_by_side(make_bot):
    barrier = threading.Barrier(3, timeout=5)
    agents = {name: lambda _: f"Number {barrier.wait()}" for name in "abc"}
    assert len(make_bot(**agents).conversation().say("Hi").candidates) == 3


class Unprintable(Exception):
    def __str__(self):
        raise ValueError


def throw(error):
    raise error


@pytest.mark.parametrize(
    "bad",
    [
        lambda _: 1 / 0,
        lambda _: sys.exit(3),
        lambda _: throw(KeyboardInterrupt()),
        lambda _: throw(Unprintable()),
        lambda _: ValueError("an error as the reply"),
        lambda _: iter(int, 1),
        42,
        b"bytes",
        {"text": "A dictionary"},
        ["Fine so far, and long.", 7],
        "x" * 10_001,
    ],
)
def test_a_bad_agent_costs_only_its_own_candidate(make_bot, bad):
    chat = make_bot(good=lambda d: f"Ok {d.query}", bad=bad).conversation()
    for message in ("one", "two"):
        reply = chat.say(message)
        assert texts(reply.candidates) == [f"Ok {message}"]
        assert list(errors(reply)) == ["bad"]


def test_a_flood_is_cut_short(make_bot):
    reply = make_bot(a=[f"Line {i}" for i in range(5000)]).conversation().say("Hi")
    assert len(reply.candidates) == 20


def test_a_hung_agent_is_skipped_until_its_call_ends(make_bot, release):
    calls = []

    def slow(dialogue):
        calls.append(threading.current_thread())
        release.wait()
        return f"Late answer to {dialogue.query}"

    chat = make_bot("deadline = 0.5", quick=lambda d: f"Ok {d.query}", slow=slow).conversation()
    assert errors(chat.say("one"))["slow"].startswith("timed out")
    assert errors(chat.say("two"))["slow"].startswith("skipped")
    assert len(calls) == 1
    while_overdue = sys.getswitchinterval()
    release.set()
    calls[0].join()
    assert while_overdue < sys.getswitchinterval()
    assert chat.say("three").text == "Late answer to three"


def test_an_agent_that_never_loads_is_left_behind(make_bot, release):
    class Stuck(ensemble.Agent):
        def __init__(self):
            release.wait()

        def respond(self, dialogue):
            return "Never"

    reply = make_bot("load_deadline = 0.2", good="Ok", stuck=Stuck).conversation().say("Hi")
    assert (reply.text, errors(reply)) == ("Ok", {"stuck": "still loading"})


def test_loading_is_outside_the_deadline_and_happens_once(make_bot):
    built = []

    class Slow(ensemble.Agent):
        def __init__(self):
            threading.Event().wait(0.8)
            built.append(self)

        def respond(self, dialogue):
            return "Here."

    bot = make_bot("deadline = 0.4", slow=Slow)
    assert not built
    assert [bot.conversation().say("Hi").text for _ in range(2)] == ["Here.", "Here."]
    assert len(built) == 1


def test_duplicate_and_empty_candidates_are_dropped(make_bot):
    bot = make_bot(a=["Sure thing.", "", " \n", "\u200b", None], b=["sure thing!", "3.5", "35"])
    assert texts(bot.conversation().say("Hi").candidates) == ["Sure thing.", "3.5", "35"]


def test_it_neither_parrots_nor_repeats_while_it_has_something_else(make_bot):
    chat = make_bot(echo=lambda d: d.query + "!", a=["The best line.", "Next."]).conversation()
    first = chat.say("A message that is very long")
    assert (first.text, texts(first.repeats)) == (
        "The best line.",
        ["A message that is very long!"],
    )
    assert chat.say("Another one").text == "Next."
    assert chat.say("More").text == "The best line."


def test_a_sentence_of_an_earlier_reply_is_a_repeat(make_bot):
    answers = iter(["Nice. Do you like tea?", ["Do you like tea?", "Oh."]])
    chat = make_bot(a=lambda _: next(answers)).conversation()
    chat.say("one")
    assert chat.say("two").text == "Oh."


def test_the_fallback_is_said_when_nobody_answers(make_bot):
    chat = make_bot('fallback = "Pardon?"', a=None, b=lambda _: 1 / 0).conversation()
    for message in ("Hi", "Why?"):
        reply = chat.say(message)
        assert (reply.text, reply.agent, reply.candidates) == ("Pardon?", None, ())


def test_fallback_lines_suit_the_message_and_take_turns(make_bot):
    toml = 'fallback = { statement = ["Oh.", "Ah."], question = ["No idea."] }'
    chat = make_bot(toml, a=None).conversation()
    said = [chat.say(message).text for message in ("a", "b?", "c", "d")]
    assert said == ["Oh.", "No idea.", "Ah.", "Oh."]


def test_a_first_answer_is_the_reply_however_often(make_bot):
    asked = []
    bot = make_bot(
        'agents.faq.ask = "first"',
        faq=lambda d: "9" if "open" in d.query else None,
        chatty=lambda d: asked.append(d.query) or "A far better scoring line.",
    )
    chat = bot.conversation()
    assert [chat.say("When do you open?").text for _ in range(2)] == ["9", "9"]
    assert chat.say("When do you open?").unasked == ("chatty",)
    assert chat.say("Hello").agent == "chatty"
    assert asked == ["Hello"]


def test_a_last_agent_is_asked_only_when_nothing_is_good_enough(make_bot):
    answers = {"easy": "A good long answer.", "hard": "Eh.", "again": "A good long answer."}
    bot = make_bot(
        'agents.costly.ask = "last"',
        cheap=lambda d: answers.get(d.query),
        costly=lambda d: f"On {d.query}.",
    )
    chat = bot.conversation()
    assert chat.say("easy").unasked == ("costly",)
    assert [chat.say(message).agent for message in ("hard", "none", "again")] == ["costly"] * 3


def test_a_hung_first_agent_does_not_use_up_the_others_time(make_bot, release):
    bot = make_bot('deadline = 1\nagents.a.ask = "first"', a=lambda _: release.wait(), b="Ok")
    reply = bot.conversation().say("Hi")
    assert (reply.text, list(errors(reply))) == ("Ok", ["a"])


def test_a_slow_first_agent_still_wins_within_the_deadline(make_bot, release):
    bot = make_bot(
        'deadline = 2\nagents.a.ask = "first"',
        a=lambda _: release.wait() and "9",
        b=lambda _: release.set() or "A far better scoring line.",
    )
    assert bot.conversation().say("Hi").text == "9"


@pytest.mark.parametrize("scores", [None, [0.5], [2, 0], [float("nan"), 0], ["a", "b"]])
def test_a_broken_selector_is_reported_and_the_turn_is_not_lost(make_bot, scores):
    class Broken(ensemble.Selector):
        def score(self, dialogue, texts):
            return scores

    reply = make_bot(selector=Broken, a="One", b="Two").conversation().say("Hi")
    assert (reply.text, list(errors(reply))) == ("One", ["given"])


def test_seeded_runs_repeat_and_each_agent_has_its_own_generator(make_bot):
    bot = make_bot(a=lambda d: str(d.random.random()), b=lambda d: str(d.random.random()))

    def run(seed):
        chat = bot.conversation(seed=seed)
        return [text for _ in range(3) for text in texts(chat.say("Hi").candidates)]

    assert run(1) == run(1) != run(2)
    assert len(set(run(1))) == 6


def test_a_final_reply_is_said_over_a_better_score(make_bot):
    bot = make_bot(sure=["A longer aside", ensemble.Final(" Go. ")], other="The longest reply here")
    reply = bot.conversation().say("Hi")
    assert (reply.text, reply.agent, len(reply.candidates)) == ("Go.", "sure", 1)


class Wary(ensemble.Selector):
    floor = 0.3

    def score(self, dialogue, texts):
        return [float(text) for text in texts]


def test_when_every_candidate_is_poor_the_fallback_is_said(make_bot):
    bot = make_bot("fallback = 'No idea.'", selector=Wary, a="0.1", b=lambda d: d.query + "0")
    reply = bot.conversation().say("0.2")
    assert (reply.text, reply.agent, texts(reply.candidates)) == ("No idea.", None, ["0.20", "0.1"])
    assert bot.conversation().say("0.3").agent == "b"


@pytest.mark.parametrize(
    ("toml", "agents"),
    [
        ("", {"a": "0.1"}),
        ("", {"a": ensemble.Final("0.1"), "b": "0.2"}),
        ("agents.a.ask = 'first'", {"a": "0.1", "b": "0.2"}),
        ("", {"a": "the selector fails on this", "b": "0.2"}),
    ],
)
def test_the_floor_spares_a_reply_that_was_not_chosen_by_score(make_bot, toml, agents):
    assert make_bot(toml, selector=Wary, **agents).conversation().say("Hi").agent == "a"
