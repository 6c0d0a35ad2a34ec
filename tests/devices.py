"""Real recordings, laid out for the stand-ins in `stand_ins/`, and one for Leap's WebSocket service."""

import json
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Thread

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from gesture_db.takes import Chunk, Take
from studio.sdk.models import Detection
from studio.stage.engine import Engine
from studio.tracking.joints import BODY
from tests import recordings

STAND_INS = Path(__file__).parent / "stand_ins"


def kinect_joints(take):
    """(rows, 25, 4): places and tracking states. The recordings lack hand tips and thumbs."""
    (track,) = take.tracks
    stand_for = [joint.replace("hand_tip", "hand").replace("thumb", "hand") for joint in BODY]
    places = track.values[:, [[track.stream.names.index(f"{j}.{axis}") for axis in "xyz"] for j in stand_for]]
    return np.concatenate([places, np.full((*places.shape[:2], 1), 2)], axis=2)


def leap_frames():
    """A real right hand, with its mirror image as the left."""
    frames = json.loads(recordings.path("native", "leap-json", "tap-1.json").read_text())["data"]

    def mirrored(thing, **fields):
        vectors = {
            k: [-v[0], *v[1:]] for k, v in thing.items() if k.endswith("Position") or k in ("wrist", "elbow")
        }
        return thing | vectors | fields

    for frame in frames:
        frame["hands"].append(mirrored(frame["hands"][0], id=99, type="left"))
        frame["pointables"] += [mirrored(own, handId=99) for own in reversed(frame["pointables"])]
    return frames


def lay_out(folder):
    np.save(folder / "kinect.npy", kinect_joints(recordings.takes("kinect-machete")[0])[:, None])
    muscles, motion = recordings.takes("myo-rps")[0].tracks
    np.save(folder / "emg.npy", muscles.values)
    np.save(folder / "imu.npy", np.roll(motion.values, 4, axis=1))
    (folder / "leap.json").write_text(json.dumps(leap_frames()))


@contextmanager
def leap_service(port=0, rate_hz=110):
    """Gives its port, and the list of what clients have told it."""
    texts, told = [json.dumps(frame | {"timestamp": "NOW"}) for frame in leap_frames()], []

    def talk(client):
        with suppress(ConnectionClosed):
            client.send(json.dumps({"version": 6, "serviceVersion": "4.1"}))
            told.extend([client.request.path, *(json.loads(client.recv()) for _ in range(2))])
            client.send(json.dumps({"event": {"type": "deviceEvent", "state": {"streaming": True}}}))
            began_s = time.monotonic()
            for number in count():
                time.sleep(max(0, began_s + number / rate_hz - time.monotonic()))
                client.send(texts[number % len(texts)].replace('"NOW"', str(round(1e6 * number / rate_hz))))

    with serve(talk, "127.0.0.1", port, compression=None) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.socket.getsockname()[1], told


class Host:
    """A live engine, and all that it has reported."""

    def __init__(self):
        self.events = []
        self.engine = Engine(self.events.append)

    @property
    def cues(self):
        return [event for event in list(self.events) if isinstance(event, Detection)]

    def rows(self, role):
        chunks = [e for e in list(self.events) if isinstance(e, Chunk) and e.stream.role == role]
        return Take.of(chunks).tracks[0] if chunks else ()

    def until(self, condition, seconds=40):
        deadline_s = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline_s, [sensor.problem for sensor in self.engine.status().sensors]
            time.sleep(0.02)
        return result

    def wait_for_rows(self, role, count):
        self.until(lambda: len(self.rows(role)) >= count)
        return self.rows(role)
