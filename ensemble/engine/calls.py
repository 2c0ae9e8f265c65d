"""Running code that may raise or hang."""

import sys
from collections.abc import Callable, Iterable
from threading import Event, Lock, Thread
from time import monotonic, perf_counter
from typing import Generic, TypeVar

from ..errors import describe
from ..reply import Failure

T = TypeVar("T")

_USUAL_SWITCH = sys.getswitchinterval()
_QUICK_SWITCH = 2e-5
_abandoned: set[object] = set()
_abandoned_lock = Lock()


def _set_switch_interval() -> None:
    # torch gives up the interpreter's lock hundreds of times a turn. Next to a thread that spins,
    # it would wait the usual 5 ms each time to get it back.
    sys.setswitchinterval(_QUICK_SWITCH if _abandoned else _USUAL_SWITCH)


class Call(Generic[T]):
    """A job on its own daemon thread, since a thread cannot be killed and must not block exit."""

    def __init__(self, name: str, job: Callable[[], T]) -> None:
        self.name = name
        self.error: BaseException | None = None
        self._start = perf_counter()
        self._end: float | None = None
        self._done = Event()
        Thread(target=self._run, args=(job,), name=f"ensemble-{name}", daemon=True).start()

    def _run(self, job: Callable[[], T]) -> None:
        try:
            self._result = job()
        except BaseException as error:  # sys.exit() in a plugin ends only this call
            self.error = error
        self._end = perf_counter()
        with _abandoned_lock:
            if self in _abandoned:
                _abandoned.remove(self)
                _set_switch_interval()
            self._done.set()

    def abandon(self) -> None:
        """Stop waiting, and for as long as the job still runs, keep it from slowing the rest."""
        with _abandoned_lock:
            if not self.done:
                _abandoned.add(self)
                _set_switch_interval()

    @property
    def done(self) -> bool:
        return self._done.is_set()

    @property
    def ms(self) -> float:
        """How long the job took, or has taken so far."""
        return ((self._end or perf_counter()) - self._start) * 1000

    @property
    def succeeded(self) -> bool:
        return self.done and self.error is None

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job ended in time."""
        return self._done.wait(seconds)

    def result(self) -> T:
        """What the job returned or raised, however long that takes."""
        self.wait()
        if self.error is not None:
            raise self.error
        return self._result

    def failure(self) -> Failure | None:
        """Why there is no result now, if there is none."""
        if not self.done:
            return Failure(self.name, f"timed out after {self.ms / 1000:.1f} s")
        return None if self.error is None else Failure(self.name, describe(self.error))


def wait_until(moment: float, calls: Iterable[Call[T]]) -> None:
    """Wait for all the calls, but not past a `monotonic` reading."""
    for call in calls:
        call.wait(moment - monotonic())
