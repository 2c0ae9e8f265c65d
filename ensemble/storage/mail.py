"""Saved e-mail, .eml or .mbox, as threads."""

import email
import email.policy
import re
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from ..dialogue import Turn
from ..errors import EnsembleError
from ..text import fingerprint, sentences, well_formed
from .corpus import Record
from .corpus.omissions import Omissions
from .corpus.source import read_bytes
from .quoting import chain

# Every header is taken as plain text: the parsers of addresses raise on many that are in use.
_POLICY = email.policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
_SEPARATOR = re.compile(rb"^From .*\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_PREFIXES = re.compile(r"(?i)\b(?:re|fwd?)\s?:\s*")


def read_mail(path: Path, megabytes: int, omissions: Omissions) -> list[Record]:
    """A thread for each subject. Of what is quoted, only what the thread lacks counts."""
    data = read_bytes(path, megabytes).removeprefix(b"\xef\xbb\xbf").lstrip()
    pieces = _SEPARATOR.split(_ESCAPED.sub(b"", data))[1:] if _SEPARATOR.match(data) else [data]
    messages = [email.message_from_bytes(piece, policy=_POLICY) for piece in pieces]
    if not any(message["from"] for message in messages):
        raise EnsembleError(f"{path} is not e-mail: it has no From line.")
    dates = [parsedate_tz(message["date"]) for message in messages]
    if all(dates):
        times = [mktime_tz(date) for date in dates if date]
        messages = [messages[n] for n in sorted(range(len(times)), key=times.__getitem__)]
    threads: dict[str, tuple[list[Turn], set[str]]] = {}
    for message in messages:
        subject = well_formed(_PREFIXES.sub("", message["subject"] or "")).strip() or path.name
        turns, known = threads.setdefault(subject, ([], set()))
        *quoted, own = chain(_body(message, omissions), omissions)
        for text in quoted:
            new = [each for each in sentences(text) if fingerprint(each) not in known]
            turns.append(Turn("", "\n".join(new)))
        sender = well_formed(message["from"] or "").strip(" <>")
        turns.append(Turn(sender.partition("<")[0].strip(' "'), own))
        known.update(fingerprint(each) for text in (*quoted, own) for each in sentences(text))
    return [Record(subject, tuple(turns)) for subject, (turns, _) in threads.items()]


def _body(message: EmailMessage, omissions: Omissions) -> str:
    try:
        parts = [
            part.get_content()
            for part in message.walk()
            if part.get_content_type() == "text/plain"
            and part.get_content_disposition() != "attachment"
        ]
    except LookupError:
        omissions.add("message(s) in an unknown charset")
        return ""
    omissions.add("message(s) with no plain text", not parts)
    text = "\n".join("\n\n".join(parts).splitlines())
    omissions.add("character(s) outside a message's charset", text.count("\ufffd"))
    return well_formed(text)
