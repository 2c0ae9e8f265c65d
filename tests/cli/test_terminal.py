import os
import sys

import pexpect
import pytest

SLOW = """
import pathlib, time, ensemble

class Slow(ensemble.Agent):
    def __init__(self):
        with self.context.resources.task("Reading the tea leaves") as report:
            report(1, 2)
            while not pathlib.Path("go").exists():
                time.sleep(0.02)
        if pathlib.Path("go").read_text() == "wrong":
            raise ensemble.BotError("The leaves are missing.")

    def respond(self, dialogue):
        return "Loaded at last."

@ensemble.hookimpl
def register_agents(register):
    register("slow", Slow)
"""


@pytest.fixture
def start(stub_options, tmp_path):
    def start(*more):
        child = pexpect.spawn(
            sys.executable,
            ["-m", "ensemble", "chat", *stub_options, *more],
            cwd=tmp_path,
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
            encoding="utf-8",
            timeout=30,
        )
        child.expect_exact("you>")
        return child

    return start


@pytest.fixture
def loading(start, write):
    return start("--plugin", str(write("slow.py", SLOW)), "--only", "slow")


def status(child):
    child.expect(pexpect.EOF)
    assert "Traceback" not in child.before
    return child.wait()


def test_japanese_can_be_edited_and_recalled(start):
    child = start()
    child.send("猫が好きだ\x7f\x1b[D\x1b[D大\r")  # backspace, left, left
    child.expect_exact("Turn 1 was: 猫が大好き")
    child.expect_exact("you>")
    child.send("\x1b[A\r")  # up
    child.expect_exact("Turn 3 was: 猫が大好き")
    child.expect_exact("you>")
    child.send("/why\r")
    child.expect(r"stub.*0\.85")


@pytest.mark.parametrize("keys", ["\x03", "\x04", "/quit\r"])
def test_leaving_is_clean_even_while_loading(loading, keys):
    loading.send(keys)
    assert status(loading) == 0


def test_the_prompt_and_a_progress_bar_come_before_the_models(loading, write):
    loading.send("hello\r")
    loading.expect("Reading the tea leaves.*50%")
    write("go", "")
    loading.expect_exact("Loaded at last.")


def test_a_bot_that_cannot_load_ends_the_prompt(loading, write, tmp_path):
    write("draft", "wrong").rename(tmp_path / "go")
    loading.expect_exact("The leaves are missing.")
    assert status(loading) == 1
