"""The one way to store a model: a safetensors file, with its description as JSON in the header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import BotError
from .files import write_atomically

Arrays = dict[str, NDArray[np.float32]]
_SCALE = ".scale"


def save_weights(
    path: Path, arrays: Mapping[str, NDArray[np.float32]], about: Any, *, int8: bool = False
) -> None:
    """With `int8`, matrices are stored in a quarter of the space, with a scale for each row."""
    stored: dict[str, NDArray[Any]] = {}
    for name, array in arrays.items():
        if int8 and array.ndim == 2:
            scale = np.abs(array).max(axis=1, keepdims=True).clip(min=1e-12) / 127
            stored |= {name: np.round(array / scale).astype(np.int8), name + _SCALE: scale}
        else:
            stored[name] = np.ascontiguousarray(array)
    write_atomically(path, save(stored, {"about": json.dumps(about, ensure_ascii=False)}))


def load_weights(path: Path) -> tuple[Arrays, Any]:
    try:
        with safe_open(path, "numpy") as file:
            stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            about = json.loads(file.metadata()["about"])
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise BotError(f"{path} is missing or damaged ({error}).") from None
    arrays = {
        name: array * stored[name + _SCALE] if array.dtype == np.int8 else array
        for name, array in stored.items()
        if not name.endswith(_SCALE)
    }
    return arrays, about
