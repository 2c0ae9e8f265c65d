"""Parsing the command line, and turning users' mistakes into one sentence."""

import argparse
import os
import sys
import threading
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import NoReturn

from ..errors import EnsembleError
from .output import errors, plain, show_logs


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see '{self.prog} --help').\n")


def _names(text: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise argparse.ArgumentTypeError("name at least one agent")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="ensemble", description="A chatbot made of many agents.")
    parser.add_argument("--version", action="version", version=version("dialogue-ensemble"))
    commands = parser.add_subparsers(dest="command", required=True)

    bot = _Parser(add_help=False)
    bot.add_argument("--bot", help="en (the default), ja, or a bot folder")
    bot.add_argument(
        "--plugin",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a Python file to load as a plugin; may be repeated",
    )

    chat = commands.add_parser("chat", parents=[bot], help="talk with a bot")
    chat.add_argument("--only", type=_names, metavar="A,B", help="ask only these agents")
    chat.add_argument("--selector", metavar="NAME", help="nrs, cosine, cosine-context, or your own")
    chat.add_argument("--device", help="auto, cpu, mps, cuda or cuda:N")
    chat.add_argument("--seed", type=int, metavar="N", help="the same replies on every run")
    chat.add_argument("--resume", type=Path, metavar="FILE", help="go on from a transcript")
    chat.add_argument("--json", action="store_true", help="print each reply as a line of JSON")

    plugins = commands.add_parser("plugins", parents=[bot], help="list parts, and what failed")
    plugins.add_argument("--build", action="store_true", help="also load each part's models")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    show_logs()
    try:
        status: int = resolve_name(f"{__package__}.{options.command}:main")(options)
    except EnsembleError as error:
        errors.print(plain(f"ensemble: {error}", "red"))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    return status


def run() -> NoReturn:
    status = main()
    if threading.active_count() > 1:
        # An ordinary exit would wait for a hung plugin's threads, or abort inside a loading torch.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
