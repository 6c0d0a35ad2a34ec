"""Video files: their frames, and the movement in them as a take."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gesture_db.channels import Stream
from gesture_db.errors import StudioError
from gesture_db.takes import Chunk, Floats, Take
from studio.sdk.jobs import Job
from studio.tracking.landmarks import Pixels
from studio.tracking.models import fetch_models
from studio.tracking.tracker import WITHOUT_MEDIAPIPE, Mode, Tracker, lacks

LARGEST_SIDE = 960  # The models look at far less.
LEAST_SHARE = 0.25  # Of the best-seen part's frames. A hand that is seen less is not part of the take.


class NothingSeenError(StudioError):
    pass


def as_rgb(frame: Any) -> Pixels:
    import cv2

    if (shrink := LARGEST_SIDE / max(frame.shape[:2])) < 1:
        frame = cv2.resize(frame, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), np.uint8)


def video_frames(file: Path, job: Job | None = None) -> Iterator[tuple[float, Pixels]]:
    import cv2

    if not file.is_file():
        raise StudioError(f"There is no file {file}. Check its name and folder.")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    video, count = cv2.VideoCapture(str(file.absolute())), 0
    try:
        while (read := video.read())[0]:
            count += 1
            if job:
                job.report(
                    min(1, count / max(video.get(cv2.CAP_PROP_FRAME_COUNT), 1)), f"Tracking {file.name}"
                )
            yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, as_rgb(read[1])
    finally:
        video.release()
    if not count:
        raise StudioError(f"{file} is cut off, or is not a video. Copy it again, or save it as MP4.")


def take_of_video(file: Path, mode: Mode, job: Job | None = None) -> Take:
    """Labelled with the file's name."""
    for remedy in lacks():
        raise StudioError(f"{file} is a video. {remedy}")
    if mode not in WITHOUT_MEDIAPIPE:
        fetch_models()
    seen: dict[str, list[tuple[float, Floats]]] = {}
    with _without_native_logs(), closing(Tracker(mode)) as tracker:
        for time_s, frame in video_frames(file, job):
            for role, row in tracker.track(frame, time_s).rows.items():
                seen.setdefault(role, []).append((time_s, row))
    if not seen:
        raise NothingSeenError(
            f"No {mode.replace(' and ', ' or ')} could be seen in {file}. "
            "Film in more light, or follow something else with --track."
        )
    tracks = (
        Chunk(
            Stream(role, tuple(channels)),
            np.maximum.accumulate([at for at, _ in own]),
            np.array([row for _, row in own]),
        )
        for role, channels in tracker.channels.items()
        if len(own := seen.get(role, [])) >= LEAST_SHARE * max(map(len, seen.values()))
    )
    return Take(tuple(tracks), file.stem, name="1", source=str(file))


@contextmanager
def _without_native_logs() -> Iterator[None]:
    """MediaPipe and FFmpeg write to standard error directly, and have no switch for it."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
