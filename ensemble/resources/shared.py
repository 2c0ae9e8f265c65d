"""A bot's handle on its shared resources."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

from ..storage.folder import BotFolder

if TYPE_CHECKING:
    from .encoder import Encoder
    from .word_vectors import WordVectors

log = logging.getLogger(__name__)
T = TypeVar("T")
Report = Callable[[float, float | None], None]
"""Takes how much is done, and how much there is to do."""


def columns() -> list[ProgressColumn]:
    description = TextColumn("{task.description}", markup=False)
    return [description, BarColumn(20), TaskProgressColumn(), TimeRemainingColumn()]


class Resources:
    def __init__(self, folder: BotFolder) -> None:
        self.language = folder.settings.language
        self.device = folder.settings.device
        self.encoder_name = folder.settings.encoder
        self.word_vectors_file = folder.stored("words.safetensors")
        self.progress = Progress(*columns())
        """The slow jobs under way, for an interface to draw."""
        self._locks: dict[str, Lock] = {}
        self._made: dict[str, Any] = {}

    def encoder(self, name: str | None = None) -> "Encoder":
        """A pretrained sentence encoder: the bot's own, unless another is named."""
        chosen = name or self.encoder_name

        def make() -> "Encoder":
            from .download import fetch_model

            folder = fetch_model(chosen, self.task)  # first, so that its bar shows at once
            from .encoder import Encoder

            return Encoder(folder, self.device)

        return self.once(f"encoder {chosen}", make)

    def word_vectors(self) -> "WordVectors":
        from .word_vectors import WordVectors

        return self.once("words", lambda: WordVectors.load(self.word_vectors_file))

    @contextmanager
    def task(self, description: str) -> Iterator[Report]:
        """Show a progress bar for as long as the block runs."""
        log.info("%s...", description)
        task = self.progress.add_task(description, total=None)
        try:
            yield lambda done, total: self.progress.update(task, completed=done, total=total)
        finally:
            self.progress.remove_task(task)

    def once(self, key: str, make: Callable[[], T]) -> T:
        """What `make` returns, made once for the bot however many parts ask."""
        with self._locks.setdefault(key, Lock()):
            if key not in self._made:
                self._made[key] = make()
            return cast(T, self._made[key])
