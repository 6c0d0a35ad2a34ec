"""Progress and cancelling, for work that takes a while."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import TypeVar

from gesture_db.errors import StudioError

T = TypeVar("T")


class CancelledError(StudioError):
    def __init__(self, message: str = "Cancelled. Nothing was changed.") -> None:
        super().__init__(message)


class Job:
    """The worker calls `report`; anyone may call `cancel`."""

    def __init__(self, on_progress: Callable[[float, str], None] | None = None) -> None:
        self._on_progress = on_progress
        self._cancelled = Event()

    def report(self, fraction: float, doing: str) -> None:
        """Raises CancelledError once the job has been cancelled."""
        if self._cancelled.is_set():
            raise CancelledError
        if self._on_progress:
            self._on_progress(fraction, doing)

    def cancel(self) -> None:
        self._cancelled.set()

    def over(self, items: Sequence[T], doing: str) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(done / len(items), doing)
            yield item

    def part(self, start: float, end: float, title: str = "") -> Job:
        """A job whose whole is this share of ours. A title is shown instead of what it reports."""
        return Job(lambda fraction, doing: self.report(start + fraction * (end - start), title or doing))
