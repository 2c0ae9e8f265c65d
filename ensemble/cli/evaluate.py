"""`ensemble evaluate`."""

import io
import logging
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import cast

from ..engine.bot import load
from ..evaluation.report import as_json, show
from ..evaluation.run import Options, evaluate
from .output import json_line, progress

log = logging.getLogger(__name__)


def main(options: Namespace) -> int:
    with redirect_stdout(sys.stderr):  # what a plugin prints is not a result
        bot = load(
            options.bot or "en",
            plugins=options.plugin,
            only=options.only,
            selector=options.selector,
            device=options.device,
        )
    for failure in bot.registry.failures:
        log.warning("%s: %s", failure.agent, failure.error)
    chosen = Options(options.cases, options.part, not options.no_agents, options.seed or 0)
    with progress(bot):
        tables = evaluate(bot, options.data, chosen)
    if (options.only or options.part != "all") and any(t.test == "judged" for t in tables):
        log.warning("--only and --part apply to dialogues, not to judged cases.")

    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="replace")
    if options.json:
        fields = {"selector": bot.selector.name, "seed": chosen.seed, "tables": as_json(tables)}
        print(json_line(fields), flush=True)
    else:
        show(tables)
    return 0
