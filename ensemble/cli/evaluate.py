"""`ensemble evaluate`."""

import logging
import sys
from argparse import Namespace
from contextlib import redirect_stdout

from ..engine.bot import load
from ..evaluation.acts import confusion
from ..evaluation.report import as_json, show
from ..evaluation.run import Options, evaluate
from ..evaluation.tagging import Tagging, conversations_of
from ..storage.acts import is_labelled
from .output import json_line, progress, write_utf8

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
    paths = [path.expanduser() for path in options.data]
    labelled = {
        path: conversations_of(path, options.part == "test") for path in paths if is_labelled(path)
    }
    with progress(bot):
        tagged = [Tagging(path, confusion(bot.acts, each)) for path, each in labelled.items()]
        tables = evaluate(bot, [path for path in paths if path not in labelled], chosen)
    if (options.only or options.part != "all") and any(t.test == "judged" for t in tables):
        log.warning("--only and --part apply to dialogues, not to judged cases.")

    write_utf8()
    if options.json:
        fields = {"selector": bot.selector.name, "seed": chosen.seed, "tables": as_json(tables)}
        print(json_line(fields | {"acts": [each.as_json() for each in tagged]}), flush=True)
    else:
        show(tables)
        for number, each in enumerate(tagged):
            print(end="\n" * bool(number or tables))
            each.show()
    return 0
