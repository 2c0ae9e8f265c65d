"""The user's cache, for what can be built again."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from ..errors import BotError
from .weights import Arrays, load_weights, save_weights

log = logging.getLogger(__name__)
_ABOUT = "about"  # stored as an array, since a safetensors header may hold only 100 MB


def cache_folder() -> Path:
    return Path(os.environ.get("ENSEMBLE_CACHE") or user_cache_path("dialogue-ensemble"))


def cached(
    name: str,
    subject: str,
    inputs: Iterable[Path | str],
    build: Callable[[], tuple[Arrays, Any]],
) -> tuple[Arrays, Any]:
    """What `build` returns, kept for as long as the inputs (a file by its content) are the same.

    There is one file for each name and subject, so a new version replaces the old one.
    """
    path = cache_folder() / f"{name}-{_digest([subject])}.safetensors"
    version = _digest(inputs)
    with suppress(BotError):
        arrays, stored_version = load_weights(path)
        if stored_version == version:
            return arrays, json.loads(arrays.pop(_ABOUT).tobytes())
    arrays, about = build()
    try:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold users' corpora
        text: Any = np.frombuffer(json.dumps(about, ensure_ascii=False).encode(), np.uint8)
        save_weights(path, arrays | {_ABOUT: text}, version)
    except OSError as error:
        log.warning("Cannot write to %s (%s), so every start is slow.", path.parent, error.strerror)
    return arrays, about


def _digest(inputs: Iterable[Path | str]) -> str:
    digest = hashlib.sha256()
    for item in inputs:
        content = item.read_bytes() if isinstance(item, Path) else os.fsencode(item)
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]
