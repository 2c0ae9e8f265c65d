"""What a part is given to learn from, and how it says how well it does."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import EnsembleError
from ..parts import Context
from ..storage.corpus import Record

if TYPE_CHECKING:
    from .examples import Examples
    from .talks import Talks


class TooLittle(EnsembleError):
    """Raised by `train` to leave a part as it was. The message goes in the table of results."""


class Measure(NamedTuple):
    name: str
    value: float
    higher_is_better: bool = True

    def is_worse_than(self, other: "Measure") -> bool:
        return self.value < other.value if self.higher_is_better else self.value > other.value


@dataclass(frozen=True)
class Lesson:
    name: str
    context: Context
    """The part as it is in the bot that training starts from."""
    folder: Path
    """Where to store what is learned. It becomes the part's folder in the new bot."""
    scratch: Path
    """For checkpoints. It outlives a killed run, and is deleted when training ends."""
    train: Sequence[Record]
    validation: Sequence[Record]
    sibling: Callable[[str], Path]
    """The folder of another agent, with what it has learned in this run."""
    examples: Callable[[], "Examples"]
    """For a selector: true replies, with the agents' candidates."""
    fresh: bool = False
    """Whether to start from nothing."""
    seed: int = 0
    epochs: int | None = None
    avoid: re.Pattern[str] | None = None
    """Sentences that a generator should not learn to say."""
    deadline: float = math.inf
    """On the clock of `time.monotonic`."""
    talks: Callable[[], "Talks"] | None = None
    """For a selector: whole dialogues, as each agent would have carried them on."""
