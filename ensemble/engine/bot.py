"""A bot: its settings, its parts and what they share. It holds no conversation's state."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from threading import Event, Lock
from time import monotonic
from typing import Any, Self, get_args

from ..dialogue import Act, Dialogue, Threads, Turn
from ..errors import BotError, MessageError, describe
from ..parts import Agent, Annotator, Selector, Tagger
from ..plugins.registry import Registry, discover
from ..reply import Failure, Reply
from ..resources.shared import Resources
from ..storage.folder import BotFolder
from ..storage.settings import Kind
from .answers import as_acts, as_scores, as_tagged
from .calls import wait_until
from .conversation import Conversation, accept, accept_thread
from .member import Member
from .turn import Round


def load(
    bot: str | Path = "en",
    *,
    plugins: Iterable[str | Path] = (),
    only: Iterable[str] | None = None,
    selector: str | None = None,
    device: str | None = None,
) -> "Bot":
    """Open "en", "ja" or a bot folder. Its models load on first use, or on `prepare()`."""
    folder = BotFolder.open(bot, selector=selector, device=device)
    return Bot(folder, registry_of(folder, plugins), only)


def registry_of(folder: BotFolder, plugins: Iterable[str | Path]) -> Registry:
    registry = discover([*folder.plugins, *map(Path, plugins)], folder.settings.load_deadline)
    for name, table in folder.settings.agents.items():
        if name not in registry.names("agents") and hasattr(table, "type"):
            registry.copy_as("agents", name, str(table.type))
    return registry


class Bot:
    """Safe to share between threads."""

    def __init__(
        self, folder: BotFolder, registry: Registry, only: Iterable[str] | None = None
    ) -> None:
        self.settings = folder.settings
        self.language = self.settings.language
        self.registry = registry
        self.resources = Resources(folder)
        self._folder = folder
        self._lock = Lock()
        self._prepared = Event()  # shared with the copies that `with_selector` makes

        for kind in get_args(Kind):
            tables = getattr(self.settings, kind)
            self._members(kind, [name for name, table in tables.items() if table.enabled])
        self.agents: list[Member[Agent]] = self._members("agents", only)
        self.annotators: list[Member[Annotator]] = self._members("annotators")
        self.selector = self._selector(self.settings.selector)

    def with_selector(self, name: str) -> Self:
        """This bot under another selector. The two share their agents and loaded models."""
        twin = copy(self)
        if name != self.selector.name:
            twin.settings = self.settings.model_copy(update={"selector": name})
            twin.selector = self._selector(name)
        return twin

    def _selector(self, name: str) -> Member[Selector]:
        if selectors := self._members("selectors", [name]):
            return selectors[0]
        raise BotError(f"There is no selector: {self.registry.failures[0].error}.")

    def _members(self, kind: Kind, names: Iterable[str] | None = None) -> list[Member[Any]]:
        """The named parts of a kind, or all that are enabled."""
        known = self.registry.names(kind)
        if names is None:
            return [member for member in self._members(kind, known) if member.enabled]
        members: list[Member[Any]] = []
        for name in dict.fromkeys(names):
            if name in known:
                members.append(
                    Member(self.registry.parts[kind, name], self._folder, self.resources)
                )
            elif not self.registry.failures:  # else it may be a failed plugin's, which is reported
                choices = ", ".join(known) or "none"
                raise BotError(f"No {kind[:-1]} is named '{name}' (registered: {choices}).")
        return members

    def conversation(self, *, seed: int | None = None) -> Conversation:
        return Conversation(self, seed)

    def score(self, history: Sequence[str], texts: Sequence[str]) -> list[float]:
        """The selector's score for each text. The history ends with the query."""
        if isinstance(history, str) or isinstance(texts, str) or not history:
            raise MessageError("score takes two lists of strings, and the history needs a query.")
        dialogue = Dialogue.of([accept(text) for text in history], self.language)
        texts = [accept(text) for text in texts]
        return as_scores(self.selector.built().score(dialogue, texts), len(texts)) if texts else []

    def tag(self, comments: Sequence[Sequence[str]]) -> list[list[str]]:
        """The act of each sentence of a thread. A comment is a list of sentences, or a text."""
        (tagged,) = self.acts([accept_thread(comments)])
        return [[each.act for each in comment] for comment in tagged]

    def acts(self, threads: Threads) -> list[list[list[Act]]]:
        """From the last tagger to register, so a user's own outranks the built-in one."""
        for member in reversed(self.annotators):
            if isinstance(tagger := member.built(), Tagger):
                try:
                    return as_tagged(tagger.tag(threads), threads)
                except Exception as error:
                    raise BotError(f"{member.name} failed to tag: {describe(error)}") from error
        raise BotError("This bot has no tagger: enable [annotators.speech-acts] in its bot.toml.")

    def prepare(self) -> None:
        """Build the parts, side by side. Raises BotError for a mistake in the bot's own files.

        A part that takes more than `load_deadline` is left to join when it is ready. That clock
        stands still while the selector loads, and while anything downloads or indexes.
        """
        with self._lock:
            if not self._prepared.is_set():
                self._load_parts()
                self._prepared.set()
        self.selector.built()

    def _load_parts(self) -> None:
        """Optional parts come after the rest, one by one: a local LLM changes torch's defaults
        while it loads, and transformers cannot be imported by two threads at once."""
        members: list[Member[Any]] = [*self.agents, *self.annotators]
        self._load([member for member in members if not member.registration.optional])
        for member in members:
            if member.registration.optional:
                self._load([member])

    def _load(self, members: Sequence[Member[Any]]) -> None:
        selector = self.selector.load()
        loads = [selector, *(member.load() for member in members)]
        last_busy = monotonic()
        while True:
            pending = [call for call in loads if not call.done]
            for call in loads:
                if isinstance(call.error, BotError):
                    raise call.error
            if not selector.done or self.resources.progress.tasks:
                last_busy = monotonic()
            if not pending or monotonic() - last_busy > self.settings.load_deadline:
                break
            pending[0].wait(0.05)

    def annotated(self, turns: Sequence[Turn], turn: Turn) -> tuple[Turn, list[Failure]]:
        """`turn`, which follows `turns`, with the acts that the annotators give it."""
        dialogue = Dialogue((*turns, turn), self.language)
        calls = [a.start(lambda part: as_acts(part.annotate(dialogue))) for a in self.annotators]
        wait_until(monotonic() + self.settings.deadline, calls)
        acts: list[Act] = []
        errors = []
        for annotator, call in zip(self.annotators, calls, strict=True):
            if failure := annotator.finish(call):
                errors.append(failure)
            else:
                acts += call.result()
        return replace(turn, acts=tuple(acts)), errors

    def reply(self, turns: Sequence[Turn], seed: int) -> Reply:
        """The reply to turns that end with the user's."""
        dialogue = Dialogue(tuple(turns), self.language)
        reply = Round(self.agents, self.selector, self.settings, dialogue, seed).play()
        return replace(reply, errors=(*self.registry.failures, *reply.errors))
