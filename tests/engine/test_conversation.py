import dataclasses
from concurrent.futures import ThreadPoolExecutor

import pytest

import ensemble


def recite(dialogue):
    return "Heard " + "+".join(turn.text for turn in dialogue.turns if turn.speaker == "user")


def test_conversations_on_many_threads_share_nothing(make_bot):
    bot = make_bot(a=recite)

    def talk(name):
        chat = bot.conversation()
        return [chat.say(f"{name}{i}").text for i in range(3)][-1]

    with ThreadPoolExecutor(8) as pool:
        said = list(pool.map(talk, "abcdefgh"))
    assert said == [f"Heard {name}0+{name}1+{name}2" for name in "abcdefgh"]


def test_undo_and_reset(make_bot):
    chat = make_bot(a=recite).conversation()
    assert not chat.undo()
    chat.say("a")
    chat.say("b")
    assert chat.undo()
    assert chat.say("c").text == "Heard a+c"
    chat.reset()
    assert chat.say("d").text == "Heard d"


@pytest.mark.parametrize(("text", "cause"), [("x" * 10_001, "10,000"), (" \0\n", "empty")])
def test_a_refused_message_leaves_no_trace(make_bot, text, cause):
    chat = make_bot(a="Ok").conversation()
    with pytest.raises(ensemble.MessageError, match=cause):
        chat.say(text)
    assert chat.turns == ()
    assert chat.say("x" * 10_000).text == "Ok"


def test_a_dialogue_is_immutable():
    dialogue = ensemble.Dialogue.of(["Hi", "Hello!", "Any plans?"])
    assert [turn.speaker for turn in dialogue.turns] == ["user", "bot", "user"]
    assert dialogue.query == "Any plans?"
    with pytest.raises(dataclasses.FrozenInstanceError):
        dialogue.turns[0].text = "changed"


class Marks(ensemble.Annotator):
    def annotate(self, dialogue):
        text = dialogue.turns[-1].text
        if text == "boom":
            raise RuntimeError
        return [ensemble.Act(text, "question" if "?" in text else "statement")]


def test_agents_read_the_acts_of_every_turn_even_resumed_ones(make_bot, tmp_path):
    bot = make_bot(annotator=Marks, a=lambda d: " ".join(t.acts[0].act[0] for t in d.turns))
    chat = bot.conversation()
    assert chat.say("Why?").acts == (ensemble.Act("Why?", "question"),)
    chat.save(tmp_path / "chat.jsonl")
    resumed = bot.conversation()
    resumed.resume(tmp_path / "chat.jsonl")
    assert resumed.say("Fine.").text == chat.say("Fine.").text == "q s s"


def test_a_broken_annotator_costs_only_its_acts(make_bot):
    reply = make_bot(annotator=Marks, a="Ok").conversation().say("boom")
    assert (reply.text, reply.acts) == ("Ok", ())
    assert reply.errors == (ensemble.Failure("given", "RuntimeError"),)


def test_score_refuses_a_bare_string(make_bot):
    bot = make_bot(a=None)
    assert bot.score(["Hi"], ["12345", ""]) == [0.25, 0]
    assert bot.score(["Hi"], []) == []
    with pytest.raises(ensemble.MessageError):
        bot.score("Hi", ["Hello"])
