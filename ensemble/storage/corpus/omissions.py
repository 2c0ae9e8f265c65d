"""The count of what reading a corpus left out."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

log = logging.getLogger(__name__)

_EXAMPLES = 3


@dataclass
class Omissions:
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[str] = field(default_factory=list)
    """The files of a folder that hold no dialogues."""
    guesses: set[str] = field(default_factory=set)
    """The encodings that could only be guessed."""

    def add(self, kind: str, count: int = 1) -> None:
        """`kind` has "(s)" where its plural has an s."""
        if count:
            self.counts[kind] += count

    def warn(self, corpus: Path) -> None:
        counts = [_counted(count, kind) for kind, count in self.counts.items()]
        if self.skipped:
            more = ["..."] if len(self.skipped) > _EXAMPLES else []
            names = ", ".join(self.skipped[:_EXAMPLES] + more)
            counts.append(f"{_counted(len(self.skipped), 'other file(s)')} ({names})")
        remarks = [f"left out {', '.join(counts)}"] if counts else []
        if self.guesses:
            remarks.append(f"took the text for {' and '.join(sorted(self.guesses))}")
        if remarks:
            log.warning("%s: %s.", corpus, "; ".join(remarks))


def _counted(count: int, kind: str) -> str:
    return f"{count:,} {kind.replace('(s)', '' if count == 1 else 's')}"
