import threading

import pytest

import ensemble
from ensemble.testing import check_agent


def agent(respond):
    return type("Mine", (ensemble.Agent,), {"respond": lambda self, dialogue: respond(dialogue)})


def test_a_sound_agent_passes_and_its_replies_are_returned():
    counter = agent(lambda d: str(len(d.turns)) if d.query == "count" else None)
    assert check_agent(counter, ["count", ["a", "b", "count"]], ["other"]) == [["1"], ["3"]]


@pytest.mark.parametrize(
    ("respond", "cause"),
    [
        (lambda d: d.query.split()[1], "IndexError"),
        (lambda d: 5, "returned int"),
        (lambda d: threading.Event().wait(3), "timed out"),
        (lambda d: None, "no reply to 'yes'"),
        (lambda d: "Always", "answered 'no'"),
    ],
)
def test_each_fault_is_named(respond, cause):
    with pytest.raises(AssertionError, match=cause):
        check_agent(agent(respond), ["yes"], ["no"], deadline=0.5)
