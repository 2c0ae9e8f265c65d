"""`ensemble train`."""

import logging
import os
import shlex
from argparse import Namespace
from contextlib import nullcontext
from typing import TYPE_CHECKING

from rich.live import Live
from rich.table import Table

from ..training.clock import Clock
from ..training.recipe import recipe_for
from ..training.workshop import Workshop
from .bots import share_cores
from .output import console, errors, plain, table

if TYPE_CHECKING:
    from ..training.pipeline import Result


def main(options: Namespace) -> int:
    clock = Clock(options.minutes, drawn=errors.is_terminal)
    given = {
        "start": options.start,
        "language": options.lang,
        "only": options.only,
        "seed": options.seed,
    }
    recipe = recipe_for(options.data, options.corpora).model_copy(
        update={key: value for key, value in given.items() if value is not None}
    )
    Workshop(options.out)  # refuses a folder that is in use, before torch's slow import
    share_cores()
    from ..training.pipeline import train

    is_first = os.environ.get("RANK", "0") == "0"
    logging.getLogger("ensemble").setLevel(logging.INFO if is_first else logging.ERROR)
    try:
        with Live(clock, console=errors, transient=True) if is_first else nullcontext():
            results = train(recipe, options.out, device=options.device, clock=clock)
    except KeyboardInterrupt:
        errors.print("Stopped. The same command goes on from the last checkpoint.")
        raise
    if is_first:
        console.print(_table(results))
        command = f"ensemble chat --bot {shlex.quote(os.path.join('.', options.out))}"  # noqa: PTH118
        console.print(plain(f"\nTalk with it: {command}"), soft_wrap=True)
    return 0


def _table(results: dict[str, "Result"]) -> Table:
    result = table("part", "on the test part", "before", "after", "outcome")
    for name, each in results.items():
        measure = each.after or each.before
        values = (f"{m.value:.1f}" if m else "" for m in (each.before, each.after))
        result.add_row(*map(plain, (name, measure.name if measure else "", *values, each.outcome)))
    return result
