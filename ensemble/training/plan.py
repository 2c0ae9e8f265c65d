"""What a run will do: which bot it extends, and which parts learn, in which order."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from ..dialogue import Language
from ..engine.bot import Bot
from ..engine.member import Member
from ..errors import EnsembleError
from ..parts import Context, Settings, Tagger
from ..storage.folder import FORMAT, BotFolder
from ..storage.settings import Table
from .data import Data
from .recipe import SCRATCH, Recipe
from .words import Words

WORDS = "words"
SELECTOR = "selector"
SELECTOR_REPLIES = 30_000
"""On fewer, a selector forgets more than it learns, so it trains only when it is asked to."""

_WORDS_FILE = "words.safetensors"
_NAMES = {"en": "English", "ja": "Japanese"}


@dataclass(frozen=True)
class Learner:
    name: str
    part: Any
    """The class."""
    place: Path
    """Of its folder, within a bot."""
    context: Callable[[], Context]
    has_table: bool = False

    @property
    def effort(self) -> float:
        """Its share of a limited time, against the other parts'."""
        return float(getattr(self.part, "effort", 1))

    @property
    def tags(self) -> bool:
        """Whether it learns from act-labelled conversations, and not from dialogues."""
        return issubclass(self.part, Tagger)


def base_bot(recipe: Recipe, data: Data) -> str:
    """The bot that the new one extends. One made from scratch still has the shipped rules."""
    language = recipe.language or data.language()
    if recipe.start is None or recipe.start == SCRATCH:
        return language
    if (own := BotFolder.open(recipe.start).settings.language) != language:
        raise EnsembleError(
            f"The bot '{recipe.start}' speaks {_NAMES[own]}, and the data is in {_NAMES[language]}."
        )
    return recipe.start


def learners(bot: Bot, folder: BotFolder) -> dict[str, Learner]:
    """The parts that can learn: shared resources, annotators, agents, and last the selector."""

    def words() -> Context:
        return Context(Settings(), folder.stored(_WORDS_FILE), (), bot.resources)

    found = [Learner(WORDS, Words, Path(_WORDS_FILE), words)]
    members: list[Member[Any]] = [*bot.annotators, *bot.agents, bot.selector]
    for member in members:
        if hasattr(part := member.registration.resolve(), "train"):
            name = SELECTOR if member is bot.selector else member.name
            place = Path(member.registration.kind, member.name)
            found.append(Learner(name, part, place, member.context, member.table != Table()))
    return {learner.name: learner for learner in found}


def chosen(recipe: Recipe, able: dict[str, Learner]) -> list[str]:
    if unknown := sorted(recipe.parts_named() - able.keys()):
        raise EnsembleError(f"No part that learns is named '{unknown[0]}' ({', '.join(able)}).")

    def has_data(name: str) -> bool:
        if able[name].tags:
            return bool(recipe.acts)
        return any(corpus.readings(name) for corpus in recipe.corpus)

    wanted = [name for name in able if recipe.only is None or name in recipe.only]
    if not (names := list(filter(has_data, wanted))):
        raise EnsembleError(
            "No chosen part learns from this data: a tagger needs act-labelled conversations, "
            "and the other parts need dialogues."
        )
    return names


def new_settings(recipe: Recipe, base: str, out: Path, parts: list[Learner]) -> dict[str, Any]:
    """The new bot.toml."""
    if base not in get_args(Language):
        base = Path(os.path.relpath(Path(base).expanduser().resolve(), out)).as_posix()
    tables: dict[str, dict[str, Any]] = {
        "agents": dict(recipe.agents),
        "annotators": dict(recipe.annotators),
    }
    for learner in parts:
        if recipe.start == SCRATCH and learner.has_table:
            kind, name = learner.place.parts
            table = tables.setdefault(kind, {})
            table[name] = {"inherit": False} | table.get(name, {})
    return {"format": FORMAT, "extends": base} | {k: table for k, table in tables.items() if table}
