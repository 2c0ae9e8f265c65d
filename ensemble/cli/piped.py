"""Chat for programs: a message a line in, a reply a line out, and all else on stderr."""

import io
import sys
from contextlib import redirect_stdout
from typing import cast

from ..errors import MessageError
from ..reply import Reply
from .commands import Session
from .output import json_line, progress, reply_fields, visible


def relay(session: Session, *, as_json: bool) -> None:
    lines, replies = cast(io.TextIOWrapper, sys.stdin), cast(io.TextIOWrapper, sys.stdout)
    lines.reconfigure(encoding="utf-8-sig", errors="replace")
    replies.reconfigure(encoding="utf-8")
    cast(io.TextIOWrapper, sys.stderr).reconfigure(encoding="utf-8", errors="backslashreplace")
    with redirect_stdout(sys.stderr):  # what a plugin prints is not a reply
        with progress(session.chat.bot):
            session.chat.bot.prepare()
        for line in lines:
            if not session.obey(line):
                print(_answer(session, line.rstrip("\r\n"), as_json), file=replies, flush=True)
            if session.ended:
                break


def _answer(session: Session, message: str, as_json: bool) -> str:
    """A refused message gets its line too, so that the lines in and out stay in step."""
    try:
        reply = session.say(message)
    except MessageError as error:
        session.note(str(error), "red")
        refusal = {"errors": [{"agent": None, "error": str(error)}]}
        return json_line(reply_fields(Reply("", None)) | refusal) if as_json else ""
    session.report(reply.errors)
    if as_json:
        return json_line(reply_fields(reply))
    return visible(" ".join(reply.text.splitlines()))
