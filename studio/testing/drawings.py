"""Made-up pen strokes, for checks that must run anywhere."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gesture_db.channels import Stream
from gesture_db.takes import Chunk, Take

PEN = Stream.named(["pen.x", "pen.y"])
RATE_HZ = 60
_AROUND = np.linspace(0, 2 * np.pi, 48)
SHAPES = {
    "circle": np.column_stack([np.sin(_AROUND), np.cos(_AROUND)]) / 2,
    "zigzag": np.array([(0, 1), (1, 0.8), (0, 0.5), (1, 0.3), (0, 0)]),
    "square": np.array([(0, 1), (0, 0), (1, 0), (1, 1), (0, 1)]),
}


def drawn(shape: str, seed: int, seconds: float = 1.3) -> Take:
    """Each seed gives another size, slant and pace."""
    random, corners = np.random.default_rng([seed, list(SHAPES).index(shape)]), SHAPES[shape]
    times_s = np.arange(round(seconds * random.uniform(0.85, 1.15) * RATE_HZ)) / RATE_HZ
    done = np.linspace(0, 1, len(times_s))
    done -= random.uniform(0.3, 0.7) * np.sin(2 * np.pi * done) / (2 * np.pi)
    path = np.column_stack([np.interp(done, np.linspace(0, 1, len(corners)), axis) for axis in corners.T])
    path = (path - path[0]) @ (np.eye(2) + random.normal(0, 0.07, (2, 2))) * random.uniform(0.85, 1.15)
    return Take((Chunk(PEN, times_s, path + random.normal(0, 0.001, path.shape)),), shape)


def performance(shapes: Sequence[str], seconds: float = 1.3, rest_s: float = 1.0) -> Take:
    """New drawings, with a rest before and after each."""
    rest = np.zeros((round(rest_s * RATE_HZ), 2))
    strokes = [drawn(shape, 100 + at, seconds).tracks[0].values for at, shape in enumerate(shapes)]
    path = np.cumsum(
        np.vstack([rest, *(part for own in strokes for part in (np.diff(own, axis=0), rest))]), axis=0
    )
    return Take((Chunk(PEN, np.arange(len(path)) / RATE_HZ, path),))
