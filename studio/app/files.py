"""Takes from whatever files people have."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import cast, get_args

from gesture_db import tables
from gesture_db.channels import Stream
from gesture_db.errors import StudioError
from gesture_db.takes import Take
from studio.sdk.jobs import Job

VIDEOS = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg"})
WRITING_MODE = "fingertip"


def read_takes(*files: str | Path, rate_hz: float | None = None, track: str = "body") -> list[Take]:
    """The takes of table files, and one for each video, in file order.

    `rate_hz` is the number of rows a second in tables without times. `track` is what to follow in a video.
    """
    takes = []
    for is_video, run in groupby(map(Path, files), lambda file: file.suffix.lower() in VIDEOS):
        own = list(run)
        takes += (
            [take_of_video(file, track) for file in own]
            if is_video
            else tables.read_takes(*own, rate_hz=rate_hz)
        )
    return takes or tables.read_takes()


def tracked_in(streams: Sequence[Stream]) -> str:
    """What to follow in a video for a project with these sensors."""
    roles = {stream.role for stream in streams}
    if any(channel.unit == "picture" for stream in streams for channel in stream.channels):
        return WRITING_MODE
    if "outline" in roles:
        return "silhouette"
    if any(role.endswith("hand") for role in roles):
        return "body and hands" if "body" in roles else "hands"
    return "body"


def take_of_video(file: Path, track: str, job: Job | None = None) -> Take:
    from studio.tracking import videos
    from studio.tracking.tracker import Mode

    if track not in get_args(Mode):
        raise StudioError(f'"{track}" can\'t be tracked. Choose from: {", ".join(get_args(Mode))}.')
    return videos.take_of_video(file, cast(Mode, track), job)
