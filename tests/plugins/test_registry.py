import subprocess
import sys

import pytest

import ensemble

PLUGIN = """
import ensemble

class Hello(ensemble.Agent):
    class Settings(ensemble.Settings):
        word: str = "Hello"

    def respond(self, dialogue):
        return self.settings.word

@ensemble.hookimpl
def register_agents(register):
    register({})
"""


@pytest.fixture
def bot_with(write, load_with_stub):
    def bot_with(*plugins, toml="", only=("stub",)):
        names = [write(f"p{i}.py", code).name for i, code in enumerate(plugins)]
        return load_with_stub(write("bot.toml", f"plugins = {names}\n{toml}").parent, only)

    return bot_with


def test_a_plugin_is_built_from_its_table(bot_with):
    bot = bot_with(PLUGIN.format("'hi', Hello"), toml='agents.hi.word = "Howdy"', only=["hi"])
    assert bot.conversation().say("Hey").text == "Howdy"


@pytest.mark.parametrize(
    ("toml", "cause"), [("wrod = 'x'", "no setting 'wrod'"), ("word = []", "'word' is wrong")]
)
def test_a_wrong_setting_is_named(bot_with, toml, cause):
    bot = bot_with(PLUGIN.format("'hi', Hello"), toml=f"[agents.hi]\n{toml}", only=["hi"])
    with pytest.raises(ensemble.BotError, match=rf"bot.toml, \[agents.hi\].*{cause}"):
        bot.prepare()


def test_bot_toml_overrides_when_an_agent_is_asked(bot_with):
    code = PLUGIN.format("'hi', Hello, ask='first'")
    assert bot_with(code, only=["hi"]).agents[0].ask == "first"
    assert bot_with(code, toml='agents.hi.ask = "last"', only=["hi"]).agents[0].ask == "last"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import no_such_module", "no_such_module"),
        ("def (", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("x = 1", "registers nothing"),
        ("import threading; threading.Event().wait(5)", "timed out"),
        (PLUGIN.format("1 / 0"), "ZeroDivisionError"),
        (PLUGIN.format("'hi', Hello, ask='soon'"), "soon"),
        (PLUGIN.format("'hi', Hello").replace("register_agents", "register_agent"), "unknown hook"),
    ],
)
def test_a_broken_plugin_is_reported_and_those_after_it_load(bot_with, code, cause):
    bot = bot_with(code, PLUGIN.format("'next', Hello"), toml="load_deadline = 1", only=["next"])
    reply = bot.conversation().say("Hey")
    assert reply.text == "Hello"
    [failure] = reply.errors
    assert failure.agent == "p0"
    assert cause in failure.error


@pytest.mark.parametrize(("target", "cause"), [("'gone:Hello'", "gone"), ("int", "subclass")])
def test_a_class_that_cannot_be_used_costs_only_that_agent(bot_with, target, cause):
    reply = bot_with(PLUGIN.format(f"'hi', {target}"), only=["hi", "stub"]).conversation().say("A")
    assert (reply.agent, reply.errors[0].agent) == ("stub", "hi")
    assert cause in reply.errors[0].error


def test_two_agents_with_one_name_are_an_error(bot_with):
    with pytest.raises(ensemble.BotError, match=r"'aiml'.*dialogue-ensemble.*p0\.py"):
        bot_with(PLUGIN.format("'aiml', Hello"))


@pytest.mark.parametrize("options", [{"only": ["amil"]}, {"toml": "[agents.amil]"}])
def test_an_unknown_agent_is_an_error(bot_with, options):
    with pytest.raises(ensemble.BotError, match=r"No agent is named 'amil'.*aiml"):
        bot_with(**options)


def test_an_agent_can_be_turned_off(bot_with):
    bot = bot_with(toml="agents.retrieval.enabled = false", only=None)
    names = {agent.name for agent in bot.agents}
    assert {"aiml", "stub"} <= names
    assert "retrieval" not in names


def test_opening_a_bot_imports_no_heavy_library():
    code = "import ensemble, sys; ensemble.load('ja'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ensemble_agents" in modules
    assert not {"torch", "transformers", "gensim", "aiml", "fugashi", "numpy"} & set(modules)
