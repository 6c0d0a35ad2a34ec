"""The contract for sensors. Register one under the entry point group `studio.sensors`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesture_db.channels import Channel, Stream
from gesture_db.takes import Chunk
from studio.sdk.plugin import Plugin


@dataclass(frozen=True, eq=False)
class Picture:
    """A camera's frame, for people to look at. Only the newest is kept, so it never holds up rows."""

    time_s: float
    pixels: NDArray[np.uint8]  # (height, width, 3), RGB.
    points: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # Joint to pixel (x, y).
    sensor: str = ""  # The host fills in the sensor's id.


@dataclass(frozen=True)
class Request:
    """Something that has happened in the studio, which a sensor may act on."""

    kind: Literal["cue", "click", "action"]
    name: str = ""  # The gesture that fired, or one of the sensor's `actions`.
    at: tuple[float, float] = (0.0, 0.0)  # Of a click: shares of the picture's width and height.


class Outlet(ABC):
    """Makes the chunks of one stream. NaN stands for a lost reading."""

    @abstractmethod
    def chunk(self, times_s: ArrayLike, values: ArrayLike) -> Chunk:
        """Rows whose times are known, on the host's clock."""

    @abstractmethod
    def row(self, values: ArrayLike) -> Chunk:
        """A row that has just arrived with no time of its own. The host evens out the jitter."""

    @abstractmethod
    def rows(self, values: ArrayLike) -> Chunk:
        """Rows that have arrived together with no times, perhaps after being held up."""

    @abstractmethod
    def timed(self, device_times_s: ArrayLike, values: ArrayLike) -> Chunk:
        """Rows that have just arrived, with times on the device's clock. The host follows its drift."""

    @abstractmethod
    def counted(self, rate_hz: float, values: ArrayLike) -> Chunk:
        """Rows that have just arrived from a device that samples steadily, and has no clock."""


class SensorHost(ABC):
    """What a running sensor may ask of the studio."""

    role: str | None  # The role that the user gave this sensor, if any.

    @property
    @abstractmethod
    def expected(self) -> tuple[Stream, ...]:
        """The project's streams, for a sensor whose numbers come without names. They may change."""

    @property
    @abstractmethod
    def pushed(self) -> Sequence[float] | None:
        """The values that the window last gave this sensor, such as the pointer's position."""

    @abstractmethod
    def stream(self, role: str | None, channels: Sequence[Channel] | Sequence[str]) -> Outlet:
        """Declare a stream, or declare it anew. Bare names get kinds and body parts as a table's do."""

    @abstractmethod
    def requests(self) -> list[Request]:
        """Those since the last call."""

    @abstractmethod
    def command(self, address: str, arguments: Sequence[object]) -> None:
        """Pass on an OSC message that may be remote control. It is heard only from within the engine."""

    @abstractmethod
    def withdraw(self, role: str) -> None:
        """A declared stream will send no more."""

    @abstractmethod
    def now_s(self) -> float: ...

    @abstractmethod
    def wait_until(self, time_s: float) -> None:
        """Returns early if the sensor is being stopped."""

    @abstractmethod
    def warn(self, problem: str) -> None:
        """Show the user a problem that doesn't stop the sensor, with its remedy."""


Reading = Chunk | Picture | None


class Sensor(Plugin, ABC):
    """A source of movement. The host gives it a process, and runs it again if it raises, crashes or hangs."""

    in_engine: ClassVar[bool] = False  # For built-ins with no driver, which need only a thread.
    gives_movement: ClassVar[bool] = True

    @abstractmethod
    def run(self, host: SensorHost) -> Iterator[Reading]:
        """Open the device, then yield what it sends. Returning means that there will be no more.

        The sensor counts as open from its first yield, and can be stopped only at a yield:
        so yield None at least twice a second while nothing arrives. Two silent seconds are a hang.
        """
