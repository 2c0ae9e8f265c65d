"""Opening the bot that a command's options name."""

import logging
import os
import sys
from argparse import Namespace
from contextlib import redirect_stdout

from ..engine.bot import Bot, load

log = logging.getLogger(__name__)


def chosen_bot(options: Namespace, name: str | None = None, *, warn: bool = True) -> Bot:
    with redirect_stdout(sys.stderr):  # what a plugin prints is not a result
        bot = load(
            name or options.bot or "en",
            plugins=options.plugin,
            only=options.only,
            selector=options.selector,
            device=options.device,
        )
    for failure in bot.registry.failures if warn else ():
        log.warning("%s: %s", failure.agent, failure.error)
    return bot


def share_cores() -> None:
    """By default torch's idle threads spin, and any other busy thread makes it five times slower.

    This acts only before torch is imported.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
