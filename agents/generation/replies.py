"""Agents 3 and 4: generated replies."""

from .generator import Generator
from .networks import CopyNetwork, HredNetwork


class Hred(Generator):
    architecture = HredNetwork
    effort = 3


class Copy(Generator):
    architecture = CopyNetwork
    effort = 3
