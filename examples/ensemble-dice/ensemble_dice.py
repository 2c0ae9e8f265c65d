"""An installable plugin, with a setting."""

import re

from pydantic import PositiveInt

import ensemble


class Dice(ensemble.Agent):
    class Settings(ensemble.Settings):
        sides: PositiveInt = 6

    def respond(self, dialogue: ensemble.Dialogue) -> str | None:
        if not re.search(r"\broll (a|the) (die|dice)\b", dialogue.query, re.IGNORECASE):
            return None
        return f"You rolled {dialogue.random.randint(1, self.settings.sides)}."


@ensemble.hookimpl
def register_agents(register: ensemble.Register) -> None:
    register("dice", Dice)
