"""Rows from several sensors, each at its own rate, become steady frames that hold them all.

It is causal, and the same however the rows are split into chunks. A sensor that has dropped out
reads NaN, and so does one frame after any gap: what follows never takes a gap for movement.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gesture_db.takes import Floats

RATE_HZ = 30
GAP_S = 0.5  # Rows further apart than this are not joined up.
PATIENCE_FRAMES = 3  # How long a frame waits for a slower sensor.

# A frame closes a little before its tick, so that a sensor at our own rate completes it despite jitter.
_EARLY = 0.25
_RING = 128
_ORIGIN, _NEXT_FRAME = 0, 1
_LAST_ROW, _NEXT_TICK, _SAMPLES = 0, 1, 2


@dataclass(frozen=True)
class Frames:
    values: Floats  # (frames, columns)
    times_s: Floats  # The moment that each shows.
    arrivals_s: Floats  # The time of the row that completed each.

    def __len__(self) -> int:
        return len(self.values)


class Framer:
    """Averages each stream over each frame. `sampled` columns average their rows instead of their curve."""

    def __init__(self, widths: Sequence[int], sampled: NDArray[np.bool_], gaps_s: Sequence[float]) -> None:
        self._edges = np.cumsum([0, *widths])
        self._sampled = sampled
        self._gaps = np.minimum(np.array(gaps_s) * RATE_HZ, _RING / 2)
        self._clock = np.array([np.nan, 0.0])
        self._streams = np.full((len(widths), 3), np.nan)
        self._latest = np.full(self._edges[-1], np.nan)
        self._sums = np.zeros(self._edges[-1])
        self._ring = np.full((_RING, self._edges[-1]), np.nan)

    def feed(self, arrived: Sequence[tuple[int, Floats, Floats]]) -> Frames:
        """Takes each stream's number, times and rows. Returns the frames that they complete."""
        times_s = np.concatenate([times for _, times, _ in arrived])
        streams = np.concatenate([np.full(len(times), number) for number, times, _ in arrived])
        flat = np.concatenate([rows.ravel() for _, _, rows in arrived])
        values, ticks, arrivals_s = _frame_rows(
            times_s, streams, flat, self._edges, self._sampled, self._gaps,
            self._clock, self._streams, self._latest, self._sums, self._ring,
        )  # fmt: skip
        return Frames(values, self._clock[_ORIGIN] + np.maximum(ticks - 1, 0) / RATE_HZ, arrivals_s)


@njit(cache=True, nogil=True)
def _frame_rows(
    times_s: Floats,
    numbers: NDArray[np.int64],
    flat: Floats,
    edges: NDArray[np.int64],
    sampled: NDArray[np.bool_],
    gaps: Floats,
    clock: Floats,
    streams: Floats,
    latest: Floats,
    sums: Floats,
    ring: Floats,
) -> tuple[Floats, Floats, Floats]:
    starts = np.zeros(len(numbers) + 1, np.int64)
    for row in range(len(numbers)):
        starts[row + 1] = starts[row] + edges[numbers[row] + 1] - edges[numbers[row]]
    values, ticks, arrivals_s, count = np.empty((4, edges[-1])), np.empty(4), np.empty(4), 0
    for row in np.argsort(times_s, kind="mergesort"):
        if np.isnan(clock[_ORIGIN]):
            clock[_ORIGIN] = times_s[row]
        number, at = numbers[row], (times_s[row] - clock[_ORIGIN]) * RATE_HZ + _EARLY
        own = slice(edges[number], edges[number + 1])
        if not (streams[:, _LAST_ROW] >= at - gaps).any():  # All were silent: skip the silence.
            clock[_NEXT_FRAME] = np.floor(at)
        _add_row(
            at, flat[starts[row] : starts[row + 1]], sampled[own], gaps[number],
            streams[number], latest[own], sums[own], ring[:, own],
        )  # fmt: skip
        while _is_ready(clock[_NEXT_FRAME], streams, gaps):
            if count == len(ticks):
                values = np.concatenate((values, values))
                ticks, arrivals_s = np.concatenate((ticks, ticks)), np.concatenate((arrivals_s, arrivals_s))
            tick = clock[_NEXT_FRAME]
            for other in range(len(streams)):
                newest = min(tick, streams[other, _NEXT_TICK] - 1)
                alive = tick - streams[other, _NEXT_TICK] < gaps[other]
                for column in range(edges[other], edges[other + 1]):
                    values[count, column] = ring[int(newest) % _RING, column] if alive else np.nan
            ticks[count], arrivals_s[count] = tick, times_s[row]
            count += 1
            clock[_NEXT_FRAME] += 1
    return values[:count], ticks[:count], arrivals_s[:count]


@njit(cache=True, nogil=True)
def _is_ready(tick: float, streams: Floats, gaps: Floats) -> bool:
    anyone, everyone = False, True
    for number in range(len(streams)):
        ahead = streams[number, _NEXT_TICK] - tick
        if ahead > PATIENCE_FRAMES:
            return True
        anyone |= ahead > 0
        everyone &= not -gaps[number] < ahead <= 0
    return anyone and everyone


@njit(cache=True, nogil=True)
def _add_row(
    at: float,
    row: Floats,
    sampled: NDArray[np.bool_],
    gap: float,
    stream: Floats,
    latest: Floats,
    sums: Floats,
    ring: Floats,
) -> None:
    """`at` is in frames. A lost reading keeps the one before."""
    before = stream[_LAST_ROW]
    if not at - before <= gap:
        tick = np.floor(at)
        ring[:] = np.nan
        if np.isnan(before):
            ring[int(tick) % _RING] = row
        for column in range(len(row)):
            latest[column] = row[column]
            sums[column] = row[column] * (1.0 if sampled[column] else at - tick)
        stream[_LAST_ROW], stream[_NEXT_TICK], stream[_SAMPLES] = at, tick + 1, 1
        return
    at = max(at, before)
    for column in range(len(row)):
        new = row[column] if np.isfinite(row[column]) else latest[column]
        old = latest[column] if np.isfinite(latest[column]) else new
        slope = (new - old) / (at - before) if at > before else 0.0
        since, total, samples, tick = before, sums[column], stream[_SAMPLES], stream[_NEXT_TICK]
        if sampled[column]:
            total, samples = total + new, samples + 1
        while tick <= at:
            if not sampled[column]:
                total += (tick - since) * (old + slope * ((tick + since) / 2 - before))
                ring[int(tick) % _RING, column] = total
            elif samples:
                ring[int(tick) % _RING, column] = total / samples
            else:
                ring[int(tick) % _RING, column] = ring[int(tick - 1) % _RING, column]
            since, total, samples, tick = tick, 0.0, 0.0, tick + 1
        if not sampled[column]:
            total += (at - since) * (old + slope * ((at + since) / 2 - before))
        sums[column], latest[column] = total, new
    stream[_SAMPLES] = 0 if at >= stream[_NEXT_TICK] else stream[_SAMPLES] + 1
    stream[_LAST_ROW], stream[_NEXT_TICK] = at, np.floor(at) + 1
