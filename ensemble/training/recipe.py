"""A recipe: which corpora a bot's weights are made from."""

import tomllib
from pathlib import Path
from typing import get_args

from pydantic import Field

from ..dialogue import Language
from ..storage.files import read_text
from ..storage.settings import Settings, check


class Corpus(Settings):
    path: Path
    """Relative to the recipe, or else to the data folder."""
    word_vectors: int = Field(1, ge=0)
    """How many times word2vec reads it in an epoch."""
    selector: int = Field(1, ge=1)
    """How many times the selector does."""
    dialogues: int | None = Field(None, gt=0)
    """The most that the selector trains on."""
    candidates: int | None = Field(None, gt=0)
    """How many of those the agents answer, which is slow. All of them, unless this is set."""
    group: str | None = None
    """Corpora in one style, whose replies serve as each other's wrong answers."""


class Recipe(Settings):
    bot: str
    """The bot whose agents and encoder are used: "en", "ja" or a folder beside the recipe."""
    seed: int = 0
    corpus: list[Corpus] = Field(min_length=1)


def read_recipe(file: Path, data: Path) -> Recipe:
    recipe = check(Recipe, tomllib.loads(read_text(file)), str(file))

    def located(corpus: Corpus) -> Corpus:
        beside = file.parent / corpus.path
        path = beside if beside.exists() else data / corpus.path
        return corpus.model_copy(update={"path": path.resolve()})

    bot = recipe.bot if recipe.bot in get_args(Language) else (file.parent / recipe.bot).resolve()
    return recipe.model_copy(update={"bot": str(bot), "corpus": list(map(located, recipe.corpus))})
