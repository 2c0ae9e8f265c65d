"""Chat for programs: a message a line in, a reply a line out, and all else on stderr."""

import io
import json
import logging
import sys
from contextlib import redirect_stdout
from typing import Any, cast

from ..errors import MessageError
from ..reply import Reply
from .commands import Session
from .output import CONTROLS, errors, visible


def relay(session: Session, *, as_json: bool) -> None:
    lines, replies = cast(io.TextIOWrapper, sys.stdin), cast(io.TextIOWrapper, sys.stdout)
    lines.reconfigure(encoding="utf-8-sig", errors="replace")
    replies.reconfigure(encoding="utf-8")
    cast(io.TextIOWrapper, sys.stderr).reconfigure(encoding="utf-8", errors="backslashreplace")
    with redirect_stdout(sys.stderr):  # what a plugin prints is not a reply
        _prepare(session)
        for line in lines:
            if not session.obey(line):
                print(_answer(session, line.rstrip("\r\n"), as_json), file=replies, flush=True)
            if session.ended:
                break


def _prepare(session: Session) -> None:
    bot = session.chat.bot
    if errors.is_terminal:
        from rich.live import Live

        with Live(bot.resources.progress, console=errors, transient=True):
            bot.prepare()
    else:
        logging.getLogger("ensemble").setLevel(logging.INFO)  # a line for each slow job
        bot.prepare()


def _answer(session: Session, message: str, as_json: bool) -> str:
    """A refused message gets its line too, so that the lines in and out stay in step."""
    try:
        reply = session.say(message)
    except MessageError as error:
        session.note(str(error), "red")
        refusal = {"errors": [{"agent": None, "error": str(error)}]}
        return _json(_fields(Reply("", None)) | refusal) if as_json else ""
    session.report(reply.errors)
    return _json(_fields(reply)) if as_json else visible(" ".join(reply.text.splitlines()))


def _fields(reply: Reply) -> dict[str, Any]:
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


def _json(fields: dict[str, Any]) -> str:
    line = json.dumps(fields, ensure_ascii=False)
    return CONTROLS.sub(lambda code: f"\\u{ord(code[0]):04x}", line)
