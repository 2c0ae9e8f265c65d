"""`ensemble serve`."""

import os
import socket
from argparse import Namespace
from pathlib import Path
from typing import Any

import uvicorn

from ..engine.member import Member
from ..errors import EnsembleError
from ..server.access import TOKEN, is_loopback
from ..server.app import application
from .bots import chosen_bot, share_cores
from .output import errors, plain, progress


def main(options: Namespace) -> int:
    host, token = options.host, os.environ.get(TOKEN, "").strip()
    if not (token or is_loopback(host)):
        raise EnsembleError(f"To serve on '{host}', set {TOKEN} to the key that clients must give.")
    share_cores()
    bot = chosen_bot(options)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, options.port), family=family)
    except (OSError, OverflowError) as error:
        raise EnsembleError(f"Cannot listen on {host}, port {options.port}: {error}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    with progress(bot):
        bot.prepare()
    members: list[Member[Any]] = [*bot.agents, *bot.annotators]
    for member in members:
        if trouble := member.trouble():
            errors.print(plain(f"{member.name}: {trouble}", "yellow"))
    name = Path(options.bot or "en").expanduser().resolve().stem
    address = f"[{host}]" if ":" in host else host
    errors.print(plain(f"Serving '{name}' at http://{address}:{listener.getsockname()[1]}/v1"))
    app = application(bot, name, token, options.workers, options.queue)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
    return 0
