"""A registered part as one bot holds it: built once, on first use, and called at arm's length."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, TypeVar, cast

from ..errors import BotError, EnsembleError, describe
from ..parts import Context, Part
from ..plugins.registry import Registration
from ..reply import Failure
from ..resources.shared import Resources
from ..storage.folder import BotFolder
from ..storage.settings import check
from .calls import Call

P = TypeVar("P", bound=Part)
T = TypeVar("T")


class Member(Generic[P]):
    def __init__(self, registration: Registration, folder: BotFolder, resources: Resources) -> None:
        self.registration = registration
        self.name = registration.name
        self.table = folder.table(registration.kind, self.name)
        self.ask = self.table.ask or registration.ask
        is_named = self.name in getattr(folder.settings, registration.kind)
        self.enabled = self.table.enabled and (is_named or not registration.optional)
        self._folder = folder
        self._resources = resources
        self._lock = Lock()
        self._loading: Call[P] | None = None
        self._overdue: list[Call[Any]] = []

    def context(self) -> Context:
        """What the part is built from. Its table is checked here, against the class's own rules."""
        kind, folder = self.registration.kind, self._folder
        values = dict(self.table.model_extra or {})
        if self.registration.is_copy:
            del values["type"]
        if self.table.files:
            values["files"] = self.table.files
        where = f"{folder.file}, [{kind}.{self.name}]"
        settings = check(self.registration.resolve().Settings, values, where)
        stored, files = folder.stored(kind, self.name), folder.files(kind, self.name)
        return Context(settings, stored, files, self._resources)

    def load(self) -> Call[P]:
        """Start building the part, unless that has begun."""
        with self._lock:
            if self._loading is None:
                self._loading = Call(self.name, self._build)
            return self._loading

    def built(self) -> P:
        """The part, once it has loaded, for a caller that cannot do without it."""
        try:
            return self.load().result()
        except BotError:
            raise
        except (Exception, SystemExit) as error:
            part = f"The {self.registration.kind[:-1]} '{self.name}'"
            raise BotError(f"{part} did not load: {describe(error)}") from error

    def _build(self) -> P:
        return cast(P, self.registration.resolve().build(self.context()))

    def trouble(self) -> str | None:
        """Why the part cannot be called now, if it cannot."""
        loading = self.load()
        if not loading.done:
            return "still loading"
        if loading.error is not None:
            return f"did not load: {describe(loading.error)}"
        if any(not call.done for call in self._overdue):
            return "skipped: still busy with an earlier turn"
        return None

    def start(self, job: Callable[[P], T]) -> Call[T]:
        def run() -> T:
            if trouble := self.trouble():
                raise EnsembleError(trouble)
            return job(self.load().result())

        return Call(self.name, run)

    def finish(self, call: Call[T]) -> Failure | None:
        """Stop waiting for a call. While it still runs, the part is not called again."""
        call.abandon()
        with self._lock:
            self._overdue = [each for each in (*self._overdue, call) if not each.done]
        return call.failure()
