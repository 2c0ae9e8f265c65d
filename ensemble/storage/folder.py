"""A bot folder, and the chain of bots that it extends."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Self, get_args

from ..dialogue import Language
from ..errors import BotError
from .files import read_toml
from .settings import BotSettings, Kind, Table, check

FORMAT = 1
SHIPPED = (Path(__file__).parents[1] / "bots").resolve()


@dataclass(frozen=True)
class Layer:
    """One bot.toml."""

    file: Path
    settings: BotSettings

    def resolve(self, paths: list[Path]) -> tuple[Path, ...]:
        return tuple((self.file.parent / path.expanduser()).resolve() for path in paths)


class BotFolder:
    def __init__(self, layers: list[Layer]) -> None:
        """`layers` run from the shipped bot to the one that was opened."""
        self.layers = layers
        self.file = layers[-1].file
        stated = (layer.settings.model_dump(exclude_unset=True) for layer in layers)
        self.settings = BotSettings.model_validate(reduce(_merge, stated))
        self.plugins = [path for layer in layers for path in layer.resolve(layer.settings.plugins)]

    @classmethod
    def open(cls, bot: str | Path, **overrides: str | None) -> Self:
        """`overrides` that are not None take the place of top-level settings."""
        layers = [_read(_locate(bot, Path()))]
        while (child := layers[0]).file.parents[1] != SHIPPED:
            parent = _locate(child.settings.extends or child.settings.language, child.file.parent)
            if any(layer.file == parent for layer in layers):
                raise BotError(f"{child.file}: 'extends' goes round in a circle.")
            layers.insert(0, _read(parent))
        given = {key: value for key, value in overrides.items() if value is not None}
        folder = cls([*layers, Layer(layers[-1].file, check(BotSettings, given, "Option"))])
        if folder.settings.language != (inherited := layers[0].settings.language):
            raise BotError(f"{folder.file}: 'language' differs from that of '{inherited}'.")
        return folder

    def table(self, kind: Kind, name: str) -> Table:
        """A part's table, with what it inherits and with absolute paths."""
        table: Table = getattr(self.settings, kind).get(name, Table())
        files = [path for group in self.files(kind, name) for path in group]
        return table.model_copy(update={"files": files})

    def files(self, kind: Kind, name: str) -> tuple[tuple[Path, ...], ...]:
        """The files of a part's table, a group for each bot.toml, the inherited ones first."""
        groups: list[tuple[Path, ...]] = []
        for layer in self.layers:
            table: Table = getattr(layer.settings, kind).get(name, Table())
            if not table.inherit:
                groups.clear()
            if table.files:
                groups.append(layer.resolve(table.files))
        return tuple(groups)

    def stored(self, *names: str) -> Path:
        """A path in the nearest bot that has it, or else in the bot that was opened."""
        paths = [layer.file.parent.joinpath(*names) for layer in reversed(self.layers)]
        return next((path for path in paths if path.exists()), paths[0])


def _locate(bot: str | Path, base: Path) -> Path:
    path = SHIPPED / bot if bot in get_args(Language) else base / Path(bot).expanduser()
    file = path if path.suffix == ".toml" else path / "bot.toml"
    if not file.is_file():
        raise BotError(f"There is no bot at {path}: give 'en', 'ja' or a folder with a bot.toml.")
    return file.resolve()


def _read(file: Path) -> Layer:
    values = read_toml(file, BotError)
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise BotError(f"{file} has format {version}: upgrade dialogue-ensemble to open it.")
    if isinstance(encoder := values.get("encoder"), str) and (file.parent / encoder).is_dir():
        values["encoder"] = str(file.parent / encoder)
    return Layer(file, check(BotSettings, values, str(file)))


def _merge(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = inherited | own
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(inherited.get(key), dict)
        if both_tables and value.get("inherit", True):
            merged[key] = _merge(inherited[key], value)
    return merged
