"""A recipe: which parts of a bot learn, and from which corpora."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import Field, NonNegativeInt, PositiveInt

from ..dialogue import Language
from ..errors import EnsembleError
from ..storage.acts import Relabel, is_labelled
from ..storage.files import read_toml
from ..storage.settings import Settings, check

SCRATCH = "scratch"


class Corpus(Settings):
    path: Path
    parts: list[str] | None = None
    """Those that learn from it. All of them, unless this is set."""
    times: dict[str, PositiveInt] = Field(default_factory=dict)
    """How many times a part reads it in an epoch, if more than once."""
    reserve: NonNegativeInt | None = None
    """Dialogues that no agent learns from, so that they can answer them for the selector."""
    selector_dialogues: PositiveInt = 5_000
    """The most that the selector learns from, the reserved ones among them."""
    group: str | None = None
    """Corpora in one style, whose replies serve as each other's wrong answers."""

    @property
    def style(self) -> str:
        return self.group or str(self.path)

    def readings(self, part: str) -> int:
        return self.times.get(part, 1) if self.parts is None or part in self.parts else 0


class Cases(Settings):
    """Judged cases, from which only the selector learns."""

    path: Path
    times: PositiveInt = 1


class Acts(Settings):
    """Act-labelled conversations, from which only taggers learn."""

    path: Path
    times: PositiveInt = 1
    conversations: PositiveInt | None = None
    """The most from each of its parts."""
    relabel: list[Relabel] = Field(default_factory=list)


class Recipe(Settings):
    start: str | None = Field(default=None, validation_alias="from")
    language: Language | None = None
    only: list[str] | None = None
    seed: int = 0
    epochs: dict[str, PositiveInt] = Field(default_factory=dict)
    avoid: re.Pattern[str] | None = None
    agents: dict[str, dict[str, Any]] = Field(default_factory=dict)
    annotators: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """These two are tables for the new bot.toml."""
    corpus: list[Corpus] = Field(default_factory=list)
    acts: list[Acts] = Field(default_factory=list)
    cases: list[Cases] = Field(default_factory=list)

    def parts_named(self) -> set[str]:
        tables = (names for corpus in self.corpus for names in (corpus.parts or (), corpus.times))
        return {*(self.only or ()), *self.epochs}.union(*tables)


def recipe_for(data: Sequence[Path], corpora: Path | None = None) -> Recipe:
    """The recipe that `data` names, or else the one that trains everything on those files."""
    if not any(path.suffix.lower() == ".toml" for path in data):
        paths = [path.expanduser().resolve() for path in data]
        return Recipe(
            corpus=[Corpus(path=path) for path in paths if not is_labelled(path)],
            acts=[Acts(path=path) for path in paths if is_labelled(path)],
        )
    if len(data) > 1:
        raise EnsembleError("Give one recipe alone, or dialogue files alone.")
    return _read(data[0], corpora)


def _read(file: Path, corpora: Path | None) -> Recipe:
    recipe = check(Recipe, read_toml(file), str(file))
    if not (recipe.corpus or recipe.acts):
        raise EnsembleError(f"{file} names no data: add a [[corpus]] or [[acts]] table.")

    def located(entry: Corpus | Cases | Acts) -> Corpus | Cases | Acts:
        beside = file.parent / entry.path.expanduser()
        path = beside if beside.exists() or not corpora else corpora / entry.path
        return entry.model_copy(update={"path": path.resolve()})

    start = recipe.start
    if start and start not in (SCRATCH, *get_args(Language)):
        start = str(file.parent / start)
    lists = {key: list(map(located, getattr(recipe, key))) for key in ("corpus", "cases", "acts")}
    return recipe.model_copy(update={"start": start, **lists})
