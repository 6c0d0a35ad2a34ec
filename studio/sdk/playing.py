"""For sensors that play movement which already exists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from gesture_db.channels import Stream
from gesture_db.takes import Take
from studio.sdk.sensors import Outlet, Reading, SensorHost

BETWEEN_TAKES_S = 1.5  # Long enough to be a dropout, so the jump from one take to the next fires nothing.


def play(host: SensorHost, takes: Iterable[Take]) -> Iterator[Reading]:
    """Each row when it is due, one take after another."""
    outlets: dict[Stream, Outlet] = {}
    pause_s = 0.0
    for take in takes:
        for track in take.tracks:
            if track.stream not in outlets:
                outlets[track.stream] = host.stream(track.stream.role, track.stream.channels)
        own = [(outlets[track.stream], track.values) for track in take.tracks]
        times_s = np.concatenate([track.times_s for track in take.tracks]) - take.start_s
        tracks = np.repeat(np.arange(len(own)), [len(track) for track in take.tracks])
        rows = np.concatenate([np.arange(len(track)) for track in take.tracks])
        yield None
        times_s += host.now_s() + pause_s
        for at in np.argsort(times_s, kind="stable"):
            host.wait_until(times_s[at])
            outlet, values = own[tracks[at]]
            yield outlet.chunk(times_s[at], values[rows[at]])
        pause_s = BETWEEN_TAKES_S
