"""Runs one output plugin apart from everything else, so that a slow or dead one delays nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread

from studio.sdk.outputs import Cue, Output, Send
from studio.sdk.plugin import describe_failure
from studio.sensors.clock import Clock
from studio.stage.events import DestinationStatus, Sent

STALE_S = 0.5  # On stage, a late cue is worse than none.
RETRY_S = 1.0
MOST_WAITING = 256
STOP_WAIT_S = 0.5


class Destination:
    """Call `start` for a thread, or `step` by hand. Every cue that is offered is reported as a `Sent`."""

    def __init__(self, url: str, output: Output, clock: Clock, report: Callable[[Sent], object]) -> None:
        self.url = url
        self.tried = Event()  # It has opened, or failed to.
        self.failure: Exception | None = None
        self._output, self._clock, self._report = output, clock, report
        self._waiting: SimpleQueue[tuple[float, Cue] | None] = SimpleQueue()
        self._connection = ExitStack()
        self._send: Send | None = None
        self._thread = Thread(target=self._run, name="output", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Cues that are waiting leave first."""
        if self._thread.ident is None:
            self.step()
            self._disconnect()
        else:
            self._waiting.put(None)
            self._thread.join(STOP_WAIT_S)

    def offer(self, cue: Cue) -> None:
        if self._waiting.qsize() < MOST_WAITING:
            self._waiting.put((self._clock.now_s(), cue))
        else:
            self._report_late(cue)

    def step(self) -> None:
        """Send what is waiting."""
        while not self._waiting.empty() and (waiting := self._waiting.get()):
            self._deliver(*waiting)

    def status(self) -> DestinationStatus:
        failure = self.failure
        return DestinationStatus(self.url, describe_failure(self.url, failure) if failure else "")

    def _run(self) -> None:
        self._connect()
        while True:
            try:
                waiting = self._waiting.get(timeout=None if self._send else RETRY_S)
            except Empty:
                self._connect()
                continue
            if waiting is None:
                break
            self._deliver(*waiting)
        self._disconnect()

    def _deliver(self, offered_s: float, cue: Cue) -> None:
        if self._send is None and self._clock.now_s() - offered_s <= STALE_S:
            self._connect()
        if self._clock.now_s() - offered_s > STALE_S:
            self._report_late(cue)
            return
        message = ""
        if self._send:
            try:
                message = str(self._send(cue) or cue.label)
            except Exception as error:
                self.failure = error
                self._disconnect()
        self._report(Sent(self._clock.now_s(), cue, self.url, message, self.status().problem))

    def _report_late(self, cue: Cue) -> None:
        problem = f"{self.url} is too slow, so a cue was dropped instead of sent late. Check its connection."
        self._report(Sent(self._clock.now_s(), cue, self.url, problem=problem))

    def _connect(self) -> None:
        try:
            self._send = self._connection.enter_context(self._output.open())
            self.failure = None
        except Exception as error:
            self.failure = error
        self.tried.set()

    def _disconnect(self) -> None:
        self._send = None
        with suppress(Exception):  # A broken connection often can't be closed cleanly either.
            self._connection.close()
