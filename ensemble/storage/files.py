"""Reading and writing whole files."""

import gzip
import os
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from ..errors import EnsembleError


def read_text(path: Path, error: type[EnsembleError] = EnsembleError) -> str:
    """The text of a TOML or JSON file. Both formats demand UTF-8."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as cause:
        raise error(f"Cannot read {path}: {cause.strerror}.") from None
    except UnicodeDecodeError:
        raise error(f"{path} is not UTF-8 text: save it as UTF-8.") from None


def read_toml(path: Path, error: type[EnsembleError] = EnsembleError) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, error))
    except tomllib.TOMLDecodeError as cause:
        raise error(f"{path} is not valid TOML: {cause}.") from None


def write_text(path: Path, text: str) -> None:
    """In UTF-8, and gzipped if the name says so."""
    data, zipped = text.encode(), path.suffix.lower() == ".gz"
    try:
        write_atomically(path, gzip.compress(data, compresslevel=4, mtime=0) if zipped else data)
    except OSError as error:
        raise EnsembleError(f"Cannot write {path}: {error.strerror}.") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` all at once, so that a reader or a crash never meets half a file."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
