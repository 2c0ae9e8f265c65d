"""The hooks that a plugin may implement. The built-in parts use these and nothing else."""

from typing import Protocol

import pluggy

from ..storage.settings import Ask

hookspec = pluggy.HookspecMarker("ensemble")
hookimpl = pluggy.HookimplMarker("ensemble")


class Register(Protocol):
    def __call__(
        self, name: str, cls: type | str, ask: Ask = "always", optional: bool = False
    ) -> None:
        """Give `cls` as "module:Class" to put off a slow import until the part is used.

        An `optional` part is off unless bot.toml has a table for it, and gives up its name to
        any other.
        """


@hookspec
def register_agents(register: Register) -> None:
    """Register subclasses of `ensemble.Agent`."""


@hookspec
def register_selectors(register: Register) -> None:
    """Register subclasses of `ensemble.Selector`."""


@hookspec
def register_annotators(register: Register) -> None:
    """Register subclasses of `ensemble.Annotator`."""
