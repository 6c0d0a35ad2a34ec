"""What the engine reports, besides rows, pictures, detections and releases."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from studio.sdk.models import Meter
from studio.sdk.outputs import Cue
from studio.sensors.status import SensorStatus


@dataclass(frozen=True)
class Sent:
    """A cue has left for a destination, or could not. Over UDP, nobody knows whether it arrived."""

    time_s: float
    cue: Cue
    destination: str
    message: str = ""  # What was sent, such as "/gesture wave 0.82".
    problem: str = ""  # Why nothing was.


@dataclass(frozen=True)
class Problem:
    """Something to tell the user once, with its remedy."""

    text: str


@dataclass(frozen=True)
class Meters:
    by_label: dict[str, Meter]


@dataclass(frozen=True)
class DestinationStatus:
    url: str
    problem: str = ""


@dataclass(frozen=True)
class Status:
    sensors: tuple[SensorStatus, ...] = ()
    destinations: tuple[DestinationStatus, ...] = ()
    armed: bool = False
    recording: bool = False
    labels: tuple[str, ...] = ()  # The gestures of the model that is playing.


@dataclass(frozen=True)
class Recorded:
    """A closed journal. `read_journal` puts its first row at 0, which was `start_s` on the engine's clock."""

    path: Path
    start_s: float | None  # None: no rows came.
