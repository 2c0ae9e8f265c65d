import ensemble


class Listener(ensemble.Agent):
    """Recalls the advice that the user has given, which it knows by its speech act."""

    def respond(self, dialogue: ensemble.Dialogue) -> str | None:
        if "what did i suggest" not in dialogue.query.lower():
            return None
        said = [act for turn in dialogue.turns[:-1] if turn.speaker == "user" for act in turn.acts]
        advice = [each.text for each in said if each.act == "suggestion" and each.probability > 0.5]
        return f'You said: "{advice[-1]}"' if advice else "Nothing yet."


@ensemble.hookimpl
def register_agents(register):
    register("listener", Listener, ask="first")
