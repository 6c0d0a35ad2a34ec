"""A recording's HDF5 file: written once, whole, and never changed.

Each stream is a group named by its record's id, holding every clip's rows end to end:
`times_s` (rows), `values` (rows, channels), and `bounds` (clips + 1), the row at which each clip starts.
The group `pictures` holds their JPEGs in the same way, as `bytes` and `bounds`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np

from gesture_db.channels import Stream
from gesture_db.errors import StudioError
from gesture_db.files import replacing, writing
from gesture_db.takes import Chunk, Floats, Take

BLOCK_VALUES = 2**18


def write_clips(path: Path, clips: Sequence[Take], stream_ids: Mapping[str, str]) -> None:
    """`stream_ids` gives the record of each role that the clips' tracks play."""
    with writing(path):
        path.parent.mkdir(exist_ok=True)
    # Through a Python file, a full disk is an ordinary OSError, and HDF5 takes no locks of its own.
    with replacing(path) as aside, aside.open("wb+") as raw, h5py.File(raw, "w") as file:
        if any(clip.picture for clip in clips):
            file["pictures/bounds"] = np.cumsum([0, *(len(clip.picture) for clip in clips)], dtype=np.int64)
            file["pictures/bytes"] = np.frombuffer(b"".join(clip.picture for clip in clips), np.uint8)
        for role, stream_id in stream_ids.items():
            tracks = [next((t for t in clip.tracks if t.stream.role == role), None) for clip in clips]
            if present := [track for track in tracks if track is not None]:
                rows = Chunk.joined(present)
                group = file.create_group(stream_id)
                group["bounds"] = np.cumsum([0, *(len(track or ()) for track in tracks)], dtype=np.int64)
                group.create_dataset("times_s", data=rows.times_s, dtype=np.float64)
                group.create_dataset("values", data=rows.values, dtype=np.float64)


def read_clips(path: Path, count: int, streams: Mapping[str, Stream]) -> list[Take]:
    """Every clip of the file. `streams` is by record id."""
    tracks: list[list[Chunk]] = [[] for _ in range(count)]
    pictures = [b""] * count
    try:
        with path.open("rb") as raw, h5py.File(raw, "r") as file:
            if "pictures" in file:
                data, bounds = file["pictures/bytes"][()], file["pictures/bounds"][()]
                pictures = [data[bounds[clip] : bounds[clip + 1]].tobytes() for clip in range(count)]
            for stream_id, stream in streams.items():
                if stream_id in file:
                    group = file[stream_id]
                    rows = Chunk(stream, group["times_s"][()], _read(group["values"]))
                    if rows.values.shape != (len(rows), len(stream.channels)):
                        raise ValueError("its channels are not the project's")
                    for own, (first, last) in zip(tracks, pairwise(group["bounds"][()]), strict=True):
                        if last > first:
                            own.append(rows[first:last])
    except (OSError, LookupError, ValueError) as error:
        raise StudioError(
            f"The recording {path} is missing or damaged. Put back a copy of it from a backup."
        ) from error
    return [Take(tuple(own), picture=picture) for own, picture in zip(tracks, pictures, strict=True)]


def _read(dataset: h5py.Dataset) -> Floats:
    """In blocks: h5py keeps the interpreter to itself while it reads, which would hold up a window."""
    values = np.empty(dataset.shape)
    step = max(1, BLOCK_VALUES * len(values) // max(1, values.size))
    for first in range(0, len(values), step):
        dataset.read_direct(values, rows := np.s_[first : first + step], rows)
    return values
