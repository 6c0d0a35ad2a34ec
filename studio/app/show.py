"""Playing a project with no window: armed, until it is told to stop."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

from gesture_db.errors import StudioError
from studio.app.machine import DEFAULT_SENSOR, SensorChoice, read_setup
from studio.app.project import Project
from studio.sdk.jobs import Job
from studio.sdk.models import Detection, Release
from studio.sdk.plugin import describe_failure
from studio.sensors.runner import Delivery, SensorRunner
from studio.stage.destination import Destination
from studio.stage.engine import Engine, Report
from studio.stage.events import Problem, Sent
from studio.stage.promptness import favour_cues

OPEN_WAIT_S = 30.0
LOOK_EVERY_S = 0.1
MOST_UNREAD = 10_000  # If nobody reads the log, it stops growing. Cues go on.


class Show:
    def __init__(self) -> None:
        self._events: SimpleQueue[Report] = SimpleQueue()
        self.engine = Engine(self._note)

    @classmethod
    @contextmanager
    def opened(
        cls, path: Path, sensors: Sequence[str], destinations: Sequence[str], job: Job
    ) -> Iterator[Show]:
        """Unless they are given, sensors and destinations are those that the window last used here."""
        project = Project.open(path, recover=False)
        setup, model, show = read_setup(project.library.manifest.id), project.model(job), cls()
        remembered = [choice for choice in setup.sensors if not choice.url.startswith("mouse:")]
        chosen = (
            [SensorChoice(url=url) for url in sensors] or remembered or [SensorChoice(url=DEFAULT_SENSOR)]
        )
        with show.engine as engine:
            engine.expect(project.library.streams)
            engine.set_model(model)
            engine.set_destinations(destinations or setup.destinations)
            engine.arm(True)
            favour_cues()
            for choice in chosen:
                engine.add_sensor(choice.url, choice.role)
            show._check_opened()
            yield show

    def follow(self, stopping: Callable[[], bool]) -> Iterator[Detection | Release | Problem]:
        """Until `stopping`, or until every sensor has played to its end."""
        shown: set[str] = set()
        while not stopping():
            self.engine.tend()
            status, finished = self.engine.status(), self.engine.finished
            problems = {own.problem for own in status.sensors} | {own.problem for own in status.destinations}
            yield from map(Problem, sorted(problems - shown - {""}))
            shown = problems
            try:
                event = self._events.get(timeout=LOOK_EVERY_S)
            except Empty:
                if finished:
                    return
                continue
            if isinstance(event, Detection | Release | Problem):
                yield event
            elif isinstance(event, Sent) and event.problem and event.problem not in shown:
                yield Problem(event.problem)

    def _note(self, event: Report) -> None:
        if not isinstance(event, Delivery) and self._events.qsize() < MOST_UNREAD:
            self._events.put(event)

    def _check_opened(self) -> None:
        parts: list[SensorRunner | Destination] = [*self.engine.sensors, *self.engine.destinations]
        for part in parts:
            part.tried.wait(OPEN_WAIT_S)
            if failure := part.failure:
                raise StudioError(describe_failure(part.url, failure))
        for sensor in self.engine.status().sensors:
            if not sensor.usable:
                raise StudioError(sensor.problem)
