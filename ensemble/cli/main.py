"""Parsing the command line, and turning users' mistakes into one sentence."""

import argparse
import math
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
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
    raise argparse.ArgumentTypeError("give at least one name")


def _minutes(text: str) -> float:
    with suppress(ValueError):
        if 0 < (minutes := float(text)) < math.inf:
            return minutes
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def _count(text: str) -> int:
    with suppress(ValueError):
        if (count := int(text)) > 0:
            return count
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")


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

    parts = _Parser(add_help=False, parents=[bot])
    parts.add_argument("--only", type=_names, metavar="A,B", help="ask only these agents")
    parts.add_argument(
        "--selector", metavar="NAME", help="nrs, cosine, cosine-context, random, or your own"
    )
    parts.add_argument("--device", help="auto, cpu, mps, cuda or cuda:N")
    talk = _Parser(add_help=False, parents=[parts])
    talk.add_argument("--seed", type=int, metavar="N", help="the same replies on every run")

    chat = commands.add_parser("chat", parents=[talk], help="talk with a bot")
    chat.add_argument("--resume", type=Path, metavar="FILE", help="go on from a transcript")
    chat.add_argument("--json", action="store_true", help="print each reply as a line of JSON")

    simulate = commands.add_parser(
        "simulate", parents=[talk], help="measure a bot in talk with a simulated user"
    )
    simulate.add_argument("--dialogues", type=_count, metavar="N", help="conversations (4)")
    simulate.add_argument("--turns", type=_count, metavar="N", help="the bot's replies in each (5)")
    user = simulate.add_mutually_exclusive_group()
    user.add_argument("--user", metavar="BOT", help="the bot that plays the user (the same one)")
    user.add_argument(
        "--replay", type=Path, metavar="CORPUS", help="replay the user's side of these dialogues"
    )
    simulate.add_argument(
        "--compare", type=_names, metavar="A,B", help="other selectors (cosine,random), or none"
    )
    simulate.add_argument("--json", action="store_true", help="print it all as one JSON object")
    simulate.add_argument(
        "--transcripts", type=Path, metavar="FILE", help="write the conversations as .jsonl"
    )
    simulate.add_argument("--report", type=Path, metavar="FILE", help="write an HTML report")
    simulate.add_argument("--force", action="store_true", help="replace those files if they exist")

    train = commands.add_parser("train", help="make a bot from your dialogues")
    train.add_argument(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="dialogue files, folders of them, or a recipe.toml",
    )
    train.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new bot folder")
    train.add_argument("--from", dest="start", metavar="BOT|scratch", help="the bot to adapt")
    train.add_argument("--lang", choices=("en", "ja"), help="the dialogues' language")
    train.add_argument("--only", type=_names, metavar="PARTS", help="train only these, as in A,B")
    train.add_argument("--minutes", type=_minutes, metavar="M", help="the time to keep within")
    train.add_argument("--seed", type=int, metavar="N", help="the same bot on every run")
    train.add_argument("--device", help="auto, cpu, mps, cuda or cuda:N")
    train.add_argument("--corpora", type=Path, metavar="DIR", help="where a recipe's corpora are")

    evaluate = commands.add_parser(
        "evaluate", parents=[talk], help="see whether a bot beats its best agent on your data"
    )
    evaluate.add_argument(
        "data", type=Path, nargs="+", metavar="DATA", help="judged cases, dialogues, or speech acts"
    )
    evaluate.add_argument(
        "--cases", type=_count, metavar="N", help="the most from each (500 replies, or all judged)"
    )
    evaluate.add_argument(
        "--part",
        choices=("all", "test"),
        default="all",
        help="all the dialogues, or the tenth that 'ensemble train' keeps for testing",
    )
    evaluate.add_argument(
        "--no-agents", action="store_true", help="skip the slow table, for which the agents answer"
    )
    evaluate.add_argument("--json", action="store_true", help="print it all as one JSON object")

    tag = commands.add_parser("tag", parents=[bot], help="give each sentence its speech act")
    tag.add_argument("file", type=Path, metavar="FILE", help="a thread, e-mail, or dialogues")
    tag.add_argument("--device", help="auto, cpu, mps, cuda or cuda:N")
    tag.add_argument("--json", action="store_true", help="print each thread as a line of JSON")
    tag.set_defaults(only=[], selector=None)

    serve = commands.add_parser("serve", parents=[parts], help="answer OpenAI-style chat clients")
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="(8000)")
    serve.add_argument("--host", default="127.0.0.1", help="any other needs ENSEMBLE_TOKEN")
    serve.add_argument("--workers", type=_count, default=8, metavar="N", help="turns at once (8)")
    serve.add_argument(
        "--queue", type=_count, default=56, metavar="N", help="requests that may wait (56)"
    )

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
