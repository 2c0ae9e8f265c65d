"""Importing plugins, each apart from the others, and collecting what they register."""

import hashlib
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import get_args

import pluggy

from ..engine.calls import Call
from ..errors import BotError, EnsembleError
from ..parts import Agent, Annotator, Part, Selector
from ..reply import Failure
from ..storage.settings import Ask, Kind
from . import hooks

_BASES: dict[Kind, type[Part]] = {"agents": Agent, "selectors": Selector, "annotators": Annotator}


@dataclass(frozen=True)
class Registration:
    kind: Kind
    name: str
    target: type | str
    ask: Ask
    source: str
    optional: bool = False
    is_copy: bool = False

    def resolve(self) -> type[Part]:
        """The part's class, imported now if it was registered by name."""
        cls = pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target
        base = _BASES[self.kind]
        if not (isinstance(cls, type) and issubclass(cls, base)):
            raise EnsembleError(f"{cls!r} is not a subclass of ensemble.{base.__name__}")
        return cls


@dataclass
class Registry:
    parts: dict[tuple[Kind, str], Registration] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)

    def add(self, part: Registration) -> None:
        other = self.parts.get((part.kind, part.name))
        if other and part.optional and not other.optional:
            return
        if other and part.optional == other.optional:
            raise BotError(
                f"Two {part.kind} are named '{part.name}': "
                f"one from {other.source} and one from {part.source}."
            )
        self.parts[part.kind, part.name] = part

    def copy_as(self, kind: Kind, name: str, original: str) -> None:
        """A second part of one class, for a table that has a `type`."""
        if part := self.parts.get((kind, original)):
            self.add(replace(part, name=name, is_copy=True))
        elif not self.failures:
            raise BotError(f"[{kind}.{name}] has the type '{original}', and nothing is so named.")

    def names(self, kind: Kind) -> list[str]:
        return [part.name for part in self.parts.values() if part.kind == kind]


def discover(files: Iterable[Path], seconds: float) -> Registry:
    """What the installed plugins and the given files register. Each has `seconds` to do so."""
    registry = Registry()
    for name, source, load in list(_plugins(files)):
        call = Call(name, partial(_collect, load, source))
        call.wait(seconds)
        if failure := call.failure():
            registry.failures.append(Failure(name, f"{source} did not load: {failure.error}"))
        else:
            for part in call.result():
                registry.add(part)
    return registry


def _plugins(files: Iterable[Path]) -> Iterator[tuple[str, str, Callable[[], object]]]:
    for point in sorted(entry_points(group="ensemble"), key=_built_in_first):
        yield point.name, f"{point.dist.name if point.dist else ''} ({point.value})", point.load
    for file in dict.fromkeys(file.expanduser().resolve() for file in files):
        if not file.is_file():
            raise BotError(f"There is no plugin file at {file}.")
        yield file.stem, str(file), partial(_import_file, file)


def _built_in_first(point: EntryPoint) -> tuple[bool, str]:
    return not (point.dist and point.dist.name == "dialogue-ensemble"), point.name


def _import_file(file: Path) -> ModuleType:
    # Named after the whole path, so that a plugin called json.py shadows nothing.
    name = f"ensemble_plugin_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    SourceFileLoader(name, str(file)).exec_module(module)
    return module


def _collect(load: Callable[[], object], source: str) -> list[Registration]:
    # A manager for each plugin: in a shared one, a hook that raises loses everyone's results.
    manager = pluggy.PluginManager("ensemble")
    manager.add_hookspecs(hooks)
    manager.register(load(), source)
    manager.check_pending()
    parts: list[Registration] = []

    def register(
        kind: Kind, name: str, cls: type | str, ask: Ask = "always", optional: bool = False
    ) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)):
            raise EnsembleError(f"the name {name!r} is not letters, digits and hyphens")
        if ask not in get_args(Ask):
            raise EnsembleError(f"ask={ask!r} is not 'first', 'always' or 'last'")
        parts.append(Registration(kind, name, cls, ask, source, optional))

    for kind in _BASES:
        getattr(manager.hook, f"register_{kind}")(register=partial(register, kind))
    if not parts:
        raise EnsembleError("it registers nothing (is its hook marked @ensemble.hookimpl?)")
    return parts
