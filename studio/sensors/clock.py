"""The clock that sensors and the engine are given."""

from __future__ import annotations

import time
from threading import Event


class Clock:
    """Monotonic, and the same in every process of one machine."""

    def now_s(self) -> float:
        return time.perf_counter()

    def wait_until(self, time_s: float, interrupt: Event) -> None:
        interrupt.wait(max(0.0, time_s - self.now_s()))


class ManualClock(Clock):
    """Waiting takes no time, so a show that is stepped by hand runs as fast as it can be computed."""

    def __init__(self, time_s: float = 0.0) -> None:
        self.time_s = time_s

    def now_s(self) -> float:
        return self.time_s

    def wait_until(self, time_s: float, interrupt: Event) -> None:
        self.time_s = max(self.time_s, time_s)
