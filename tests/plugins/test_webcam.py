import time

import numpy as np
import pytest

import studio
from studio.sdk.plugin import url_for
from studio.sensors.pictures import PackedPicture
from studio.testing import check_sensor
from studio.tracking import models
from studio.tracking.videos import video_frames
from studio_plugins.webcam import Webcam
from tests import recordings
from tests.helpers import run


def joint(track, name):
    return track.values[:, [track.stream.names.index(f"{name}.{axis}") for axis in "xyz"]]


def test_a_video_gives_the_joints_of_a_kinect_and_a_leap(clip):
    take = check_sensor(Webcam(file=clip("sign-book"), track="body and hands"), rows=12)
    body = take.track(recordings.takes("kinect-machete")[0].tracks[0].stream)
    assert (joint(body, "head")[:, 1] > joint(body, "spine_base")[:, 1] + 0.4).all()
    assert (joint(body, "shoulder_right")[:, 0] > joint(body, "shoulder_left")[:, 0] + 0.2).all()
    (whole,) = studio.read_takes(clip("webcam-palm-wall"), track="hands")
    (hand,) = whole.tracks
    leap = recordings.takes("leap-quantumleap")[0].tracks[0].stream
    assert {name.partition("_")[2] for name in hand.stream.names} >= set(leap.names)
    side = hand.stream.role.split()[0]
    assert (
        100
        < np.median(np.linalg.norm(joint(hand, f"{side}_middle_tip") - joint(hand, f"{side}_wrist"), axis=1))
        < 220
    )
    assert np.ptp(joint(hand, f"{side}_palm")[:, :2], axis=0).max() > 100  # It travels across the picture.


def test_a_camera_is_read_until_it_stops(clip, monkeypatch, host):
    frames = [frame[:, :, ::-1] for _, frame in video_frames(clip("sign-book"))][:30]

    class Camera:
        def __init__(self, number):
            self._frames = iter(frames)
            self.isOpened, self.release = lambda: number == 0, lambda: None

        def read(self):
            time.sleep(1 / 30)
            return (frame := next(self._frames, None)) is not None, frame

    monkeypatch.setattr("cv2.VideoCapture", Camera)
    absent, present = (host.engine.add_sensor("webcam:", sensor=Webcam(camera=number)) for number in (1, 0))
    host.until(lambda: "could not be opened" in absent.status().problem)
    host.until(lambda: "has stopped sending" in present.status().problem)
    assert len(host.rows(present.status().streams[0].role)) > 3


def test_it_runs_in_its_own_process_with_pictures(clip, host):
    host.engine.add_sensor(url_for("webcam", {"file": clip("sign-book")}))
    host.wait_for_rows("body", 5)
    assert any("head" in event.points for event in list(host.events) if isinstance(event, PackedPicture))


def test_videos_are_imported_as_takes_and_told_apart(clip, tmp_path):
    project, names = tmp_path / "show.gestures", ["sign-book", "two-people-walking"]
    run("import", project, *map(clip, names), check=True)
    assert studio.Project.open(project).gestures == dict.fromkeys(names, 1)
    assert "sign-book" in run("classify", project, clip("sign-book"), "--json", check=True).stdout
    assert not list(project.glob("videos/*"))


def test_a_damaged_video_is_named(clip, tmp_path):
    (cut := tmp_path / "cut.mp4").write_bytes(clip("sign-book").read_bytes()[:300])
    ended = run("import", tmp_path / "show.gestures", cut)
    assert ended.returncode == 1
    assert ended.stderr.strip().splitlines() == [
        f"Error: {cut} is cut off, or is not a video. Copy it again, or save it as MP4."
    ]


def test_a_wheel_with_another_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("GESTURE_STUDIO_MODELS", str(tmp_path))
    (tmp_path / "mediapipe-0.10.21-py3-none-any.whl").write_bytes(b"something else")
    with pytest.raises(studio.StudioError, match="not the file that Google published"):
        models.fetch_models()
    assert not models.has_models()


def test_without_an_index_it_says_how_else_to_get_the_models(tmp_path, monkeypatch):
    monkeypatch.setenv("GESTURE_STUDIO_MODELS", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(studio.StudioError, match="from another computer"):
        models.fetch_models()
