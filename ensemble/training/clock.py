"""A run's progress bars, and its time limit."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any

from rich.progress import Progress, TaskID

from ..resources.shared import columns

log = logging.getLogger(__name__)
_LOG_SECONDS = 30


class OutOfTime(Exception):
    pass


class Clock(Progress):
    """Every slow job reports its progress here, so here it can be stopped."""

    def __init__(self, minutes: float | None = None, *, drawn: bool = False) -> None:
        """Unless the bars are `drawn`, progress is logged now and then."""
        super().__init__(*columns())
        self._next_line = math.inf if drawn else monotonic() + _LOG_SECONDS
        self.end = monotonic() + 60 * minutes if minutes else math.inf
        self._is_enforced = False

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Within the block, a job that runs past the end raises OutOfTime."""
        self._is_enforced = True
        try:
            yield
        finally:
            self._is_enforced = False

    def update(self, task_id: TaskID, **fields: Any) -> None:
        now = monotonic()
        if self._is_enforced and now > self.end:
            raise OutOfTime
        super().update(task_id, **fields)
        if now > self._next_line:
            task = next(task for task in self.tasks if task.id == task_id)
            if task.time_remaining and task.elapsed and task.elapsed > _LOG_SECONDS:
                left = timedelta(seconds=task.time_remaining)
                log.info("%s: %d%%, %s left.", task.description, task.percentage, left)
                self._next_line = now + _LOG_SECONDS
