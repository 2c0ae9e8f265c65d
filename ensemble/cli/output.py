"""Printing text from users, agents and files so that it stays text."""

import logging
import os
import re

from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control codes, line separators, and the marks that reverse the direction of writing.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

console = Console(highlight=False)
errors = Console(stderr=True, highlight=False, soft_wrap=True)


def visible(text: str) -> str:
    """The text with whatever a terminal would obey spelled out, as in "\\x1b"."""
    return CONTROLS.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    """A `Text` is never read as markup."""
    return Text(visible(text), style)


def table(*headers: str) -> Table:
    result = Table(box=None, header_style="dim", pad_edge=False)
    for header in headers:
        justify = "right" if header in ("score", "ms") else "left"
        result.add_column(header, overflow="fold", justify=justify)  # type: ignore[arg-type]
    return result


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else "dim"
        errors.print(plain(record.getMessage(), style))


def show_logs() -> None:
    logging.basicConfig(handlers=[_Handler()])
    # The hub's advice on tokens and its retries are noise: a failed download has its own message.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
