"""`ensemble chat`."""

import sys
from argparse import Namespace

from ..storage.transcript import read_transcript
from .bots import chosen_bot
from .commands import Session
from .output import console, errors


def main(options: Namespace) -> int:
    interactive = sys.stdin.isatty() and sys.stdout.isatty() and not options.json
    bot = chosen_bot(options, options.bot or _language_of_transcript(options), warn=False)
    chat = bot.conversation(seed=options.seed)
    if options.resume:
        chat.resume(options.resume)
    session = Session(chat, console if interactive else errors, options.resume)
    session.report(bot.registry.failures)
    if interactive:
        from .terminal import converse

        converse(session)
    else:
        from .piped import relay

        relay(session, as_json=options.json)
    return 0


def _language_of_transcript(options: Namespace) -> str:
    japanese = options.resume and read_transcript(options.resume.expanduser()).language == "ja"
    return "ja" if japanese else "en"
