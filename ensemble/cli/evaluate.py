"""`ensemble evaluate`."""

import logging
from argparse import Namespace

from ..evaluation.acts import confusion
from ..evaluation.report import as_json, show
from ..evaluation.run import Options, evaluate
from ..evaluation.tagging import Tagging, conversations_of
from ..storage.acts import is_labelled
from .bots import chosen_bot
from .output import json_line, progress, write_utf8

log = logging.getLogger(__name__)


def main(options: Namespace) -> int:
    bot = chosen_bot(options)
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
