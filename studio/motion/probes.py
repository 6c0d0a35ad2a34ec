"""Following one joint or channel with no training: where it is, how fast it goes, and when it strikes."""

from __future__ import annotations

from functools import lru_cache
from math import exp, inf

import numpy as np

from gesture_db.channels import Kind, Stream
from gesture_db.takes import Floats
from studio.motion.joints import points_of

GAP_S = 0.5
SMOOTHING_S = 0.03
LONE_POINT_SIZE = 200.0  # A pointer's, in pixels.
HIT_SPEED = 3.5  # Sizes a second. A body's size is about half a metre.
HIT_TRAVEL = 0.6  # Sizes. A tracker's jitter is fast too, but gets nowhere.
HIT_JOLT = 1.2  # Times gravity.
HIT_REST_S = 0.15
# The sensor faces the performer, so forward is towards it.
_DIRECTIONS = {
    "left": (0, -1),
    "right": (0, 1),
    "down": (1, -1),
    "up": (1, 1),
    "forward": (2, -1),
    "back": (2, 1),
}


@lru_cache(256)
def probes_in(stream: Stream) -> dict[str, tuple[int, ...]]:
    """The columns of each point and accelerometer."""
    found = {point.name: point.columns for point in points_of(stream)}
    for column, channel in enumerate(stream.channels):
        if channel.kind is Kind.ACCEL:
            found[channel.source] = (*found.get(channel.source, ()), column)
    return found


def size_of(stream: Stream, row: Floats) -> float:
    """How far a figure's points lie from their middle."""
    points = points_of(stream)
    if len(points) < 3:
        return LONE_POINT_SIZE
    places = row[np.array([point.columns[:2] for point in points])]
    places = places[np.isfinite(places).all(axis=1)]
    return float(np.sqrt(places.var(axis=0).sum())) or 1.0 if len(places) else 1.0


class Probe:
    def __init__(self, name: str) -> None:
        self.name = name
        self.place = self.velocity = self._usual = self._set_off = np.zeros(0)
        self._stream: Stream | None = None
        self._fits: dict[str, tuple[Stream, bool]] = {}
        self._columns: list[int] = []
        self._time_s, self._hit_s = -inf, -inf
        self._size, self._peak, self._spent, self._is_accelerometer = 1.0, 0.0, False, False

    def is_in(self, stream: Stream) -> bool:
        if stream.role not in self._fits or self._fits[stream.role][0] is not stream:
            self._fits[stream.role] = stream, self.name in probes_in(stream) or self.name in stream.names
        return self._fits[stream.role][1]

    def follow(self, stream: Stream, time_s: float, row: Floats) -> bool:
        """False if it is lost in this row."""
        if stream is not self._stream:
            self._stream, self._columns = (
                stream,
                list(probes_in(stream).get(self.name) or [stream.names.index(self.name)]),
            )
            self._is_accelerometer = stream.channels[self._columns[0]].kind is Kind.ACCEL
        place, step_s = row[self._columns], time_s - self._time_s
        if not np.isfinite(place).all() or (len(place) == 3 and not place.any()) or step_s <= 0:
            return False
        if step_s > GAP_S or place.shape != self.place.shape:
            self.velocity, self._usual, self._peak, self._size = 0 * place, place, 0.0, size_of(stream, row)
            self._set_off = place
        else:
            self.velocity = self.velocity + (1 - exp(-step_s / SMOOTHING_S)) * (
                (place - self.place) / step_s - self.velocity
            )
            self._usual = self._usual + (1 - exp(-step_s)) * (place - self._usual)
        self.place, self._time_s = place, time_s
        return True

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.velocity))

    def has_struck(self, direction: str, force: float) -> bool:
        """A point strikes when a fast move is checked, and an accelerometer when it is jolted."""
        if self._is_accelerometer:
            # Its unit is unknown. One that leaves gravity out is taken to be in g.
            vector = (self.place - self._usual) / max(1.0, float(np.linalg.norm(self._usual))) / HIT_JOLT
        else:
            vector = self.velocity / self._size / HIT_SPEED
        axis, sign = _DIRECTIONS.get(direction, (len(vector), 0))
        strength = float(sign * vector[axis] if axis < len(vector) else np.linalg.norm(vector)) / force
        self._peak = max(self._peak, strength)
        travel = float(np.linalg.norm(self.place - self._set_off)) / self._size
        is_checked = strength < 0.6 * self._peak and travel > HIT_TRAVEL * min(force, 1)
        if struck := not self._spent and self._peak >= 1 and (self._is_accelerometer or is_checked):
            self._spent, self._hit_s = True, self._time_s
        elif strength < 0.3 and self._time_s > self._hit_s + HIT_REST_S:
            self._spent, self._peak, self._set_off = False, 0.0, self.place
        return struck
