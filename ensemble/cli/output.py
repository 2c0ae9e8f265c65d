"""Printing text from users, agents and files so that it stays text."""

import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, cast

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from ..dialogue import Act
    from ..engine.bot import Bot
    from ..reply import Reply

# Control codes, line separators, and the marks that reverse the direction of writing.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

console = Console(highlight=False)
errors = Console(stderr=True, highlight=False, soft_wrap=True)
_loading = Spinner("dots", "Loading the models", style="dim")


def visible(text: str) -> str:
    """The text with whatever a terminal would obey spelled out, as in "\\x1b"."""
    return CONTROLS.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    """A `Text` is never read as markup."""
    return Text(visible(text), style)


def write_utf8() -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="replace")


def acts_text(acts: "Iterable[Act]") -> str:
    return ", ".join(f"{each.act} {each.probability:.2f}" for each in acts)


def reply_fields(reply: "Reply") -> dict[str, Any]:
    return {
        "text": reply.text,
        "agent": reply.agent,
        "candidates": [
            {"agent": each.agent, "text": each.text, "score": round(each.score, 4)}
            for each in reply.candidates
        ],
        "errors": [{"agent": each.agent, "error": each.error} for each in reply.errors],
        "acts": [{"text": each.text, "act": each.act} for each in reply.acts],
        "ms": round(reply.ms, 1),
    }


def json_line(fields: dict[str, Any]) -> str:
    line = json.dumps(fields, ensure_ascii=False)
    return CONTROLS.sub(lambda code: f"\\u{ord(code[0]):04x}", line)


def table(*headers: str) -> Table:
    result = Table(box=None, header_style="dim", pad_edge=False)
    for header in headers:
        justify = "right" if header in ("score", "ms") else "left"
        result.add_column(header, overflow="fold", justify=justify)  # type: ignore[arg-type]
    return result


def status(*bots: "Bot") -> RenderableType:
    """The bars of the bots' slow jobs, or else a spinner."""
    bars = dict.fromkeys(bot.resources.progress for bot in bots if bot.resources.progress.tasks)
    return Group(*bars) if bars else _loading


@contextmanager
def progress(*bots: "Bot") -> Iterator[None]:
    """Show on stderr what the bots are busy with, and whatever their plugins print."""
    with redirect_stdout(sys.stderr):
        if errors.is_terminal:
            with Live(get_renderable=lambda: status(*bots), console=errors, transient=True):
                yield
        else:
            logging.getLogger("ensemble").setLevel(logging.INFO)  # a line for each slow job
            yield


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else "dim"
        errors.print(plain(record.getMessage(), style))


def show_logs() -> None:
    logging.basicConfig(handlers=[_Handler()])
    # The hub's advice on tokens and its retries are noise: a failed download has its own message.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
