"""Where a plugin's numbers become chunks that the rest of the studio can trust."""

from __future__ import annotations

from math import inf

import numpy as np
from numpy.typing import ArrayLike

from gesture_db.channels import Stream
from gesture_db.errors import StudioError
from gesture_db.takes import Chunk
from studio.sdk.sensors import Outlet
from studio.sensors.clock import Clock
from studio.sensors.evening import Evener


class CheckedOutlet(Outlet):
    def __init__(self, stream: Stream, clock: Clock) -> None:
        self.stream = stream
        self._clock = clock
        self._evener = Evener()
        self._last_s = -inf

    def row(self, values: ArrayLike) -> Chunk:
        return self.chunk(self._evener.stamp(self._clock.now_s()), values)

    def chunk(self, times_s: ArrayLike, values: ArrayLike) -> Chunk:
        # Copied, because drivers reuse their buffers.
        times, rows = np.array(times_s, np.float64, ndmin=1), np.array(values, np.float64, ndmin=2)
        wanted = (len(times), len(self.stream.channels))
        if not len(times):
            return Chunk(self.stream, times, np.empty(wanted))
        if rows.shape != wanted or times.ndim != 1 or not np.isfinite(times).all():
            raise StudioError(
                f'The stream "{self.stream.role}" was given values of shape {rows.shape} '
                f"for {wanted[0]} times and {wanted[1]} channels. "
                "Its plugin must give a finite time and a full row for each sample."
            )
        rows[np.isinf(rows)] = np.nan
        times[0] = max(times[0], self._last_s)
        np.maximum.accumulate(times, out=times)
        self._last_s = times[-1]
        return Chunk(self.stream, times, rows)
