"""How the shipped weights are made: `python -m ensemble.training RECIPE --data DIR --out DIR`."""

import argparse
import logging
from pathlib import Path

from ..errors import EnsembleError
from .pipeline import train
from .recipe import read_recipe

parser = argparse.ArgumentParser(prog="python -m ensemble.training")
parser.add_argument("recipe", type=Path)
parser.add_argument("--data", type=Path, required=True, help="the folder of the public corpora")
parser.add_argument("--out", type=Path, required=True, help="a new bot folder")
options = parser.parse_args()
logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
logging.getLogger("ensemble").setLevel(logging.INFO)
try:
    train(read_recipe(options.recipe, options.data), options.out)
except EnsembleError as error:
    parser.exit(1, f"{error}\n")
