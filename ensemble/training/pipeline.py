"""Following a recipe: word vectors, then the agents' candidates, then the selector."""

from pathlib import Path

import torch

from ..engine.bot import Bot, load
from ..errors import EnsembleError
from ..resources.word_vectors import WordVectors
from ..storage.corpus import read_corpus
from ..storage.folder import BotFolder
from .examples import Example, with_candidates, without_candidates
from .recipe import Recipe
from .splits import Splits, split


def train(recipe: Recipe, out: Path) -> None:
    """Write a new bot folder that extends the recipe's bot with new weights."""
    if out.exists():
        raise EnsembleError(f"{out} exists: name a new folder.")
    language = BotFolder.open(recipe.bot).settings.language
    splits = [split(read_corpus(corpus.path)) for corpus in recipe.corpus]
    texts = [
        turn.text
        for corpus, parts in zip(recipe.corpus, splits, strict=True)
        for record in parts.train * corpus.word_vectors
        for turn in record.turns
    ]
    WordVectors.train(texts, language, recipe.seed).save(out / "words.safetensors")
    (out / "bot.toml").write_text(f"format = 1\nextends = '{recipe.bot}'\n", encoding="utf-8")

    bot = load(out)
    examples = selector_examples(bot, recipe, splits)
    torch.manual_seed(recipe.seed)
    selector = bot.selector.registration.resolve()
    folder = out / "selectors" / bot.selector.name
    selector.train(bot.selector.context(), *examples, folder)  # type: ignore[attr-defined]


def selector_examples(
    bot: Bot, recipe: Recipe, splits: list[Splits]
) -> tuple[list[Example], list[Example]]:
    """For training, and for validation."""
    train: list[Example] = []
    validation: list[Example] = []
    for corpus, parts in zip(recipe.corpus, splits, strict=True):
        group = corpus.group or corpus.path.name
        learned = parts.train[: corpus.dialogues]
        held_out = parts.validation[: max(len(learned) // 20, 100)]
        texts = [turn.text for record in (*learned, *held_out) for turn in record.merged()]
        with bot.resources.task(f"Encoding {corpus.path.name}") as report:
            bot.resources.encoder().keep(texts, report)
        answered = learned[: corpus.candidates]
        examples = with_candidates(bot, corpus.path, answered, group)
        train += [*examples, *without_candidates(learned[len(answered) :], group)] * corpus.selector
        validation += without_candidates(held_out, group)
    return train, validation
