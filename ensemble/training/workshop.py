"""The new bot's folder while it is being made.

Its bot.toml is written last, so a run that is killed leaves no half-made bot that would open.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import tomlkit

from ..errors import EnsembleError
from ..storage.files import write_atomically


class Workshop:
    def __init__(self, out: Path) -> None:
        self.out = out.expanduser().resolve()
        self.draft = self.out / "unfinished.toml"
        self.scratch = self.out / "checkpoints"
        self._notes = self.scratch / "run.json"
        if (self.out / "bot.toml").exists():
            raise EnsembleError(
                f"There is a bot at {out} already: name a new folder, and give that bot to --from "
                "if it should learn more."
            )
        in_use = self.out.exists() and (self.out.is_file() or any(self.out.iterdir()))
        if in_use and not self._notes.exists():
            raise EnsembleError(f"{out} is not an empty folder: name a new one.")

    def begin(self, plan: str, settings: dict[str, Any]) -> None:
        """Start a run, or take up the one that was stopped, if it had the same `plan`."""
        if not self._notes.exists():
            self._write({"plan": plan, "results": {}})
        elif self._read()["plan"] != plan:
            raise EnsembleError(
                f"{self.out} holds an unfinished run with other data or options: "
                "repeat that command, delete the folder, or name a new one."
            )
        write_atomically(self.draft, tomlkit.dumps(settings).encode())

    def results(self) -> dict[str, Any]:
        """Those of the parts that are done."""
        return dict(self._read()["results"])

    def record(self, name: str, result: Any) -> None:
        notes = self._read()
        notes["results"][name] = result
        self._write(notes)
        remove(self.scratch / name)

    def finish(self) -> None:
        self.draft.replace(self.out / "bot.toml")
        remove(self.scratch)

    def _read(self) -> Any:
        return json.loads(self._notes.read_bytes())

    def _write(self, notes: Any) -> None:
        write_atomically(self._notes, json.dumps(notes).encode())


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
