"""Conversations between a bot and a simulated user, and what they show about the bot."""

from ..cli.output import progress
from .export import as_json, write_report, write_transcripts
from .run import Exchange, Run, Simulation, simulate
from .terminal import show

__all__ = [
    "Exchange",
    "Run",
    "Simulation",
    "as_json",
    "progress",
    "show",
    "simulate",
    "write_report",
    "write_transcripts",
]
