"""Let a bot talk with a second one, and see how it did: python examples/simulate.py [--bot ja]"""

import argparse
import sys

import ensemble
from ensemble.simulation import progress, show, simulate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--bot", default="en", help="en, ja or a bot folder")

try:
    bot = ensemble.load(parser.parse_args().bot)
    with progress(bot):
        # A second argument names the user: another bot, or a corpus to replay.
        simulation = simulate(bot, dialogues=3, turns=5, seed=1)
except ensemble.EnsembleError as error:
    sys.exit(str(error))

show(simulation)

# The results are plain objects too. The first run is under the bot's own selector.
slowest = max(simulation.runs[0].exchanges, key=lambda exchange: exchange.reply.ms)
print(f"\nThe slowest turn took {slowest.reply.ms:.0f} ms, for {slowest.message.text!r}")
