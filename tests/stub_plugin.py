"""An agent and a selector that need no model."""

import threading

import ensemble


class Stub(ensemble.Agent):
    def respond(self, dialogue):
        if dialogue.query == "hang":
            # Not a daemon, so that an ordinary exit would wait for it.
            thread = threading.Thread(target=threading.Event().wait, daemon=False)
            thread.start()
            thread.join()
        if dialogue.query == "raise":
            raise RuntimeError("[/oops]")
        if dialogue.query == "shout":
            print("printed by the agent")
            return "[bold]loud[/x]\x1b[2J\x9b31m\nsecond line"
        return f"Turn {len(dialogue.turns)} was: {dialogue.query}"


class Longest(ensemble.Selector):
    def score(self, dialogue, texts):
        return [min(len(text) / 20, 1) for text in texts]


@ensemble.hookimpl
def register_agents(register):
    register("stub", Stub)


@ensemble.hookimpl
def register_selectors(register):
    register("longest", Longest)
