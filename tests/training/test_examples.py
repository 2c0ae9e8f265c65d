import json
import math

import ensemble
from ensemble.training.data import Data
from ensemble.training.examples import BEST, PASSABLE, WRONG, selector_examples
from ensemble.training.recipe import recipe_for
from ensemble.training.talks import selector_talks

PLUGIN = """
    import ensemble

    class Counter(ensemble.Agent):
        def respond(self, dialogue):
            own = [turn.text for turn in dialogue.turns if turn.speaker == "bot"]
            return f"after {own[-1]}" if own else ["first", "second choice"]

    @ensemble.hookimpl
    def register_agents(register):
        register("counter", Counter)
"""


def test_an_agent_carries_a_dialogue_on_after_its_own_replies(
    write, small_bot, dialogues, tmp_path
):
    bot = ensemble.load(small_bot, plugins=[write("counter.py", PLUGIN)], only=["counter"])
    data = Data(recipe_for([dialogues]).corpus)
    train, validation = selector_talks(bot, data, tmp_path, math.inf)
    assert (len(train), len(validation)) == (len(data.shares[0].reserved), 16)
    for steps, _ in train:
        assert [step.replies for step in steps] == [["first"], ["after first"]]
        assert (steps[1].query, steps[1].gold[:4]) == ("Not very.", "More")


def test_judged_cases_are_graded_masked_and_split_by_dialogue(
    write, small_bot, dialogues, tmp_path
):
    marks = [("Yes", True, 5), ("Maybe", True, 3), ("Mail a@b.org", False, 1), ("", False, 0)]
    candidates = [dict(zip(("text", "good", "score"), each, strict=True)) for each in marks]
    cases = [
        {"id": f"{n}/{turn}", "context": [f"ask{n}"], "candidates": candidates}
        for n in range(50)
        for turn in range(2)
    ]
    cases.append({"context": ["nothing is good"], "candidates": candidates[2:]})
    write("cases.jsonl", "\n".join(map(json.dumps, cases)))
    text = "corpus = [{ path = 'own.jsonl' }]\ncases = [{ path = 'cases.jsonl', times = 3 }]"
    recipe = recipe_for([write("recipe.toml", text)])
    made = selector_examples(
        ensemble.load(small_bot), Data(recipe.corpus, recipe.cases), tmp_path, math.inf
    )
    train, validation = ([each for each in part if each.grades] for part in made)
    assert validation
    assert len(train) / 3 + len(validation) == 100
    assert not {each.history[0] for each in train} & {each.history[0] for each in validation}
    assert list(train[0].grades.values()) == [BEST, PASSABLE, WRONG]
    assert train[0].gold == "Yes"
    assert "a@b.org" not in repr(train[0])
