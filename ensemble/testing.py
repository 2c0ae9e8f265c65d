"""A check that plugin authors can run on their own agent, from pytest or anywhere else."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from .dialogue import MAX_LENGTH, Dialogue, Language
from .engine.answers import as_texts
from .engine.calls import Call
from .parts import Agent, Context
from .resources.shared import Resources
from .storage.folder import BotFolder
from .storage.settings import check

_AWKWARD = [
    ["Hello!"],
    ["Hello!", "Hi there.", "What is your name?"],
    ["こんにちは。今日は何をしていますか？"],
    ["?"],
    ["🙂🙂"],
    ["[bold]{0} %s <b> 'a' \"b\" \\ \x1b[31m \0"],
    ["two\nlines"],
    ["word " * (MAX_LENGTH // 5)],
]


def check_agent(
    cls: type[Agent],
    answers: Iterable[str | Sequence[str]] = (),
    abstains: Iterable[str | Sequence[str]] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    language: Language = "en",
    deadline: float = 10,
) -> list[list[str]]:
    """Build an agent as a bot would, and raise AssertionError where it breaks the contract.

    It must return in time, with a string, a list of them or None, for awkward messages too. It
    must have a reply for each of `answers` and none for each of `abstains`, which are messages,
    or histories that end with one. Returns its candidates for each of `answers`.
    """
    __tracebackhide__ = True
    if not (isinstance(cls, type) and issubclass(cls, Agent)):
        raise AssertionError(f"{cls!r} is not a subclass of ensemble.Agent")
    checked = check(cls.Settings, settings or {}, cls.__name__)
    files = (tuple(map(Path, getattr(checked, "files", ()))),)

    def ask(history: str | Sequence[str]) -> list[str]:
        dialogue = Dialogue.of([history] if isinstance(history, str) else history, language)
        dialogue = replace(dialogue, random=Random(0))
        call = Call(cls.__name__, lambda: as_texts(agent.respond(dialogue)))
        call.wait(deadline)
        if failure := call.failure():
            message = f"{cls.__name__}, given {dialogue.query[:60]!r}: {failure.error}"
            raise AssertionError(message) from call.error
        return call.result()

    with tempfile.TemporaryDirectory() as folder:
        agent = cls.build(
            Context(checked, Path(folder), files, Resources(BotFolder.open(language)))
        )
        for awkward in _AWKWARD:
            ask(awkward)
        for history in abstains:
            if texts := ask(history):
                raise AssertionError(f"{cls.__name__} answered {history!r} with {texts[0]!r}")
        replies = []
        for history in answers:
            if not (texts := ask(history)):
                raise AssertionError(f"{cls.__name__} had no reply to {history!r}")
            replies.append(texts)
    return replies
