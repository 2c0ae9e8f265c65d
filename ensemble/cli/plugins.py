"""`ensemble plugins`: what is registered, from where, and why something failed."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any

from ..engine.bot import registry_of
from ..engine.calls import Call
from ..engine.member import Member
from ..resources.shared import Resources
from ..storage.folder import BotFolder
from .output import console, plain, table


def main(options: Namespace) -> int:
    folder = BotFolder.open(options.bot or "en")
    seconds, resources = folder.settings.load_deadline, Resources(folder)
    listing = table("kind", "name", "ask", "status", "from")
    with redirect_stdout(sys.stderr):
        registry = registry_of(folder, options.plugin)
        failures = list(registry.failures)
        for part in registry.parts.values():
            member: Member[Any] = Member(part, folder, resources)
            status = "off"
            if member.enabled:
                used = part.kind != "selectors" or part.name == folder.settings.selector
                build = options.build and used
                call: Call[Any] = member.load() if build else Call(part.name, member.context)
                while not call.wait(seconds) and resources.progress.tasks:
                    pass  # a download or an index is under way
                failure = call.failure()
                failures += filter(None, [failure])
                status = "failed" if failure else "built" if build else "ok"
            ask = member.ask if part.kind == "agents" else ""
            listing.add_row(*map(plain, (part.kind[:-1], part.name, ask, status, part.source)))
    console.print(listing)
    for failure in failures:
        console.print(plain(f"{failure.agent}: {failure.error}", "red"), soft_wrap=True)
    return 0
