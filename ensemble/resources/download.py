"""Getting a pretrained model's files. Once they are here, the network is never asked again."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from ..errors import BotError, describe
from .shared import Report

_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def fetch_model(name: str, task: Callable[[str], AbstractContextManager[Report]]) -> Path:
    """The folder of a model, given as a folder or by its name on the Hugging Face hub."""
    if Path(name).is_dir():
        return Path(name)
    try:
        paths = [try_to_load_from_cache(name, file) for file in _FILES]
        if not all(isinstance(path, str) for path in paths):
            with task(f"Downloading {name.rpartition('/')[2]}") as report:
                paths = [hf_hub_download(name, file, tqdm_class=_bar(report)) for file in _FILES]
    except Exception as error:
        raise BotError(
            f"Cannot download the encoder '{name}' from huggingface.co, which the first run "
            f"needs ({describe(error)})."
        ) from error
    return Path(str(paths[0])).parent


def _bar(report: Report) -> type[tqdm]:
    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            report(self.n, self.total)

    return Bar
