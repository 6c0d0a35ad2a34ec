"""Takes from whatever files people have."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import cast, get_args

from gesture_db import tables
from gesture_db.channels import Stream
from gesture_db.errors import StudioError
from gesture_db.pictures import holds_pictures, read_pictures, write_pictures
from gesture_db.takes import Take
from studio.sdk.jobs import Job
from studio.sdk.models import Detection, Model
from studio.sdk.sensors import Picture

VIDEOS = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg"})
WRITING_MODE = "fingertip"


def read_takes(*files: str | Path, rate_hz: float | None = None, track: str = "body") -> list[Take]:
    """The takes of table files, and one for each picture or video, in file order.

    `rate_hz` is the number of rows a second in tables without times. `track` is what to follow in a video.
    """
    takes: list[Take] = []
    for is_table, run in groupby(
        map(Path, files), lambda f: not (holds_pictures(f) or f.suffix.lower() in VIDEOS)
    ):
        if is_table:
            takes += tables.read_takes(*run, rate_hz=rate_hz)
        else:
            for file in run:
                takes += read_pictures(file) if holds_pictures(file) else _of_video(file, track)
    return takes or tables.read_takes()


def write_takes(takes: Sequence[Take], path: Path) -> list[Path]:
    """Movement goes to a table, and pictures to a zip of the same name."""
    pictures, movement = [t for t in takes if t.picture], [t for t in takes if not t.picture]
    if movement and path.suffix.lower() == ".zip":
        raise StudioError(
            "A zip holds only pictures. Export to a .csv, and any pictures go in a zip beside it."
        )
    written = tables.write_takes(movement, path) if movement else []
    if pictures:
        write_pictures(pictures, archive := path.with_name(f"{Path(path.name.removesuffix('.gz')).stem}.zip"))
        written.append(archive)
    return written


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


def _of_video(file: Path, track: str) -> list[Take]:
    from studio.tracking.videos import pictures_of_video

    return pictures_of_video(file) if track == "hand shapes" else [take_of_video(file, track)]


def spot_in_video(model: Model, file: Path) -> list[Detection]:
    """The hand shapes that would fire."""
    from studio.tracking.videos import video_frames

    listener = model.listen()
    events = (event for time_s, frame in video_frames(file) for event in listener.see(Picture(time_s, frame)))
    return [event for event in events if isinstance(event, Detection)]


def take_of_video(file: Path, track: str, job: Job | None = None) -> Take:
    from studio.tracking import videos
    from studio.tracking.tracker import Mode

    if track not in get_args(Mode):
        raise StudioError(f'"{track}" can\'t be tracked. Choose from: {", ".join(get_args(Mode))}.')
    return videos.take_of_video(file, cast(Mode, track), job)
