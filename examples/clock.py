"""A whole plugin in one file: ensemble chat --plugin examples/clock.py"""

import re
import time

import ensemble


class Clock(ensemble.Agent):
    def respond(self, dialogue: ensemble.Dialogue) -> str | None:
        if re.search(r"what time is it|what('s| is) the time", dialogue.query, re.IGNORECASE):
            return time.strftime("It is %H:%M.")
        return None


@ensemble.hookimpl
def register_agents(register: ensemble.Register) -> None:
    register("clock", Clock)
