"""Trains a network that the studio ships. Usage: python -m studio.vision.weights NAME DATA_FOLDER"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gesture_db.files import replacing
from gesture_db.tables import read_takes
from studio.sdk.jobs import Job
from studio.vision.detector import mosaics, training
from studio.vision.training import alphabet
from studio.vision.writing.nibs import written_path


def recorded_writing(data: Path) -> list[alphabet.Written]:
    """The sets whose licences allow it. Every third writer of the words is kept back, to be measured on."""
    letters, digits, words = (
        read_takes(data / name / "takes.csv.gz")
        for name in ("air-pen-omniglot", "air-pen-pendigits", "air-words-6dmg")
    )
    kept_back = sorted({take.subject for take in words})[::3]
    takes = [*letters, *digits, *(take for take in words if take.subject not in kept_back)]
    return [(take.label, written_path(take.tracks[0])[1]) for take in takes]


TRAINERS: dict[str, Callable[[Path, Job], NDArray[np.uint8]]] = {
    "characters": lambda data, job: alphabet.character_graph(recorded_writing(data), job),
    "running": lambda data, job: alphabet.running_graph(recorded_writing(data), job),
    "hand_detector": lambda data, job: training.trained_graph(
        mosaics.photos_in(data / "hands-detect/images.zip", "train"), job
    ),
}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in TRAINERS:
        sys.exit(f"{__doc__}\nNAME is one of: {', '.join(TRAINERS)}")
    graph = TRAINERS[sys.argv[1]](
        Path(sys.argv[2]), Job(lambda share, _: print(f"\r{share:.0%}", end="", flush=True))
    )
    with replacing(file := Path(str(files("studio_resources"))) / f"weights/{sys.argv[1]}.onnx") as aside:
        aside.write_bytes(graph.tobytes())
    print(f"\rWrote {file}")
