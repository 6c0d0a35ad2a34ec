"""The engine: rows from sensors go to the model, and what it recognises goes to the outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from threading import RLock
from typing import Self

import numpy as np

from gesture_db.channels import Stream
from gesture_db.errors import MissingChannelsError
from gesture_db.takes import Chunk, Take
from studio.sdk.models import Detection, Listener, Meter, Model, Release
from studio.sdk.outputs import Cue, Output
from studio.sdk.plugin import plugin_from_url
from studio.sdk.sensors import Request
from studio.sensors.clock import Clock
from studio.sensors.isolation import hosted
from studio.sensors.roles import Roles, fills
from studio.sensors.runner import SILENT_S, Delivery, Runnable, SensorRunner
from studio.sensors.status import SensorStatus
from studio.stage.destination import Destination
from studio.stage.events import Problem, Recorded, Sent, Status
from studio.stage.recorder import Recorder

Report = Delivery | Detection | Release | Sent | Problem


class Engine:
    """A row is matched on the thread of the sensor that read it, so nothing queues between it and its cue.

    `report` is called from those threads and the outputs', and must not block. With `threads` off,
    nothing happens except in `step`. It starts disarmed.
    """

    def __init__(
        self,
        report: Callable[[Report], object],
        *,
        clock: Clock | None = None,
        threads: bool = True,
        keep_s: float = 0.0,
    ) -> None:
        self.clock = clock or Clock()
        # Both are replaced and never changed, so any thread may go through them.
        self.sensors: tuple[SensorRunner, ...] = ()
        self.destinations: tuple[Destination, ...] = ()
        self._report, self._threads = report, threads
        self._roles = Roles()
        self._recorder = Recorder(keep_s, report)
        self._lock = RLock()
        self._model: Model | None = None
        self._heard: dict[str, Stream] = {}  # The model's streams, by role.
        self._listener: Listener | None = None
        self._listening, self._armed, self._model_failed = True, False, False
        self._held: dict[str, bool] = {}  # Poses that are on, and whether the outputs were told so.
        self._last_row_s = -inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def expect(self, streams: Sequence[Stream]) -> None:
        """The project's streams, which live ones take their roles from."""
        self._roles.expect(streams)

    def set_model(self, model: Model | None) -> None:
        """The old one plays on until the new one is warm."""
        if model:
            _warm(model)
        with self._lock:
            self._model, self._model_failed = model, False
            self._heard = {stream.role: stream for stream in model.streams} if model else {}
            self._listen_afresh()

    def listen(self, listening: bool) -> None:
        with self._lock:
            if listening != self._listening:
                self._listening = listening
                self._listen_afresh()

    def add_sensor(self, url: str, role: str | None = None, sensor: Runnable | None = None) -> SensorRunner:
        """The sensor is made from the URL, unless it is given."""
        sensor = sensor or hosted(url)
        runner = SensorRunner(url, sensor, role, clock=self.clock, roles=self._roles, deliver=self._take_in)
        self.sensors += (runner,)
        if self._threads:
            runner.start()
        return runner

    def remove_sensor(self, sensor: str) -> None:
        leaving = [runner for runner in self.sensors if runner.id == sensor]
        self.sensors = tuple(runner for runner in self.sensors if runner.id != sensor)
        for runner in leaving:
            runner.stop()

    def set_destinations(self, urls: Sequence[str], outputs: Sequence[Output] | None = None) -> None:
        """Outputs are made from the URLs, unless they are given. Those that stay keep their connections."""
        outputs = outputs or [plugin_from_url("output", url) for url in urls]
        old = {destination.url: destination for destination in self.destinations}
        # By output, so that two spellings of one address don't send each cue twice.
        wanted = [
            (u, o) for at, (u, o) in enumerate(zip(urls, outputs, strict=True)) if o not in outputs[:at]
        ]
        self.destinations = tuple(old.pop(url) if url in old else self._open(url, o) for url, o in wanted)
        with self._lock:
            for destination in old.values():
                for label in [label for label, told in self._held.items() if told]:
                    destination.offer(Cue(label, 0.0, released=True))
        for destination in old.values():
            destination.stop()

    def arm(self, armed: bool) -> None:
        """Disarming first releases the poses that the outputs believe to be held."""
        with self._lock:
            if not armed:
                self._release_all()
            self._armed = armed

    def send(self, cue: Cue) -> None:
        """To every destination, armed or not."""
        for destination in self.destinations:
            destination.offer(cue)

    def start_recording(self, folder: Path, label: str) -> Path:
        path = self._recorder.start(folder, label)
        self._listen_afresh()
        return path

    def stop_recording(self) -> Recorded:
        recorded = self._recorder.stop()
        self._listen_afresh()
        return recorded

    def recent(self, start_s: float, end_s: float) -> Take:
        return self._recorder.recent(start_s, end_s)

    def meters(self) -> dict[str, Meter]:
        with self._lock:
            return self._listener.meters() if self._listener and not self._silent else {}

    def status(self) -> Status:
        return Status(
            tuple(self._with_fit(runner.status()) for runner in self.sensors),
            tuple(destination.status() for destination in self.destinations),
            self._armed,
            self._recorder.recording,
            tuple(model.labels) if (model := self._model) else (),
        )

    def tend(self) -> None:
        """Call a few times a second. Rows drive all else, but a pose must end when its rows do."""
        with self._lock:
            if self._held and self._silent:
                self._listen_afresh()

    def step(self) -> bool:
        """Without threads: a reading from each sensor, then the cues. False once all have finished."""
        for runner in self.sensors:
            if not runner.finished:
                runner.step()
        self.tend()
        for destination in self.destinations:
            destination.step()
        return not self.finished

    @property
    def finished(self) -> bool:
        return all(runner.finished for runner in self.sensors)

    def close(self) -> None:
        """A recording in progress is left on disk, for the project to recover."""
        self.listen(False)
        self.set_destinations(())
        for runner in self.sensors:
            self.remove_sensor(runner.id)
        if self._recorder.recording:
            self._recorder.stop()

    @property
    def _silent(self) -> bool:
        return self.clock.now_s() - self._last_row_s > SILENT_S

    def _open(self, url: str, output: Output) -> Destination:
        destination = Destination(url, output, self.clock, self._report)
        if self._threads:
            destination.start()
        return destination

    def _take_in(self, reading: Delivery) -> None:
        if isinstance(reading, Chunk):
            with self._lock:
                self._match(reading)
            self._recorder.keep(reading)
        self._report(reading)

    def _match(self, chunk: Chunk) -> None:
        stream = self._heard.get(chunk.stream.role)
        if self._listener is None or stream is None or (rows := chunk.as_stream(stream)) is None:
            return
        self._last_row_s = self.clock.now_s()
        try:
            events = self._listener.feed(rows)
        except Exception as error:  # A fault in a model plugin must not take the sensor down with it.
            if not self._model_failed:
                self._report(Problem(f"The model failed ({error}). Train it again, or choose another."))
            self._model_failed = True
            self._listen_afresh()
            return
        for event in events:
            self._fire(event)

    def _fire(self, event: Detection | Release) -> None:
        if isinstance(event, Detection):
            if self._armed:
                self.send(Cue(event.label, event.similarity))
            for runner in self.sensors:
                runner.request(Request("cue", event.label))
            if event.held:
                self._held[event.label] = self._armed
        elif event.label not in self._held:
            return
        elif self._held.pop(event.label):
            self.send(Cue(event.label, 0.0, released=True))
        self._report(event)

    def _release_all(self) -> None:
        for label in list(self._held):
            self._fire(Release(label, self.clock.now_s()))

    def _listen_afresh(self) -> None:
        with self._lock:
            self._release_all()
            wanted = self._listening and not self._recorder.recording
            self._listener = self._model.listen() if self._model and wanted else None

    def _with_fit(self, status: SensorStatus) -> SensorStatus:
        """Says so if the model can use nothing that the sensor sends, and nothing else feeds it."""
        heard = list(self._heard.values())
        live = [stream for runner in self.sensors for stream in runner.status().streams]
        if status.problem or not status.streams or not heard or any(fills(s, w) for s in live for w in heard):
            return status
        names = {name for stream in status.streams for name in stream.names}
        nearest = max(heard, key=lambda stream: len(names.intersection(stream.names)))
        if missing := min((nearest.lacking_in(stream) for stream in status.streams), key=len):
            return replace(status, problem=str(MissingChannelsError(status.url, missing)), usable=False)
        problem = f'The gestures were recorded with the role "{nearest.role}". Give {status.url} that role.'
        return replace(status, problem=problem, usable=False)


def _warm(model: Model) -> None:
    """The first rows load kernels and fill caches, which a cue must not wait for."""
    listener, random = model.listen(), np.random.default_rng(0)
    for time_s in np.arange(12) / 30:
        for stream in model.streams:
            listener.feed(Chunk(stream, np.array([time_s]), random.normal(size=(1, len(stream.channels)))))
    listener.meters()
