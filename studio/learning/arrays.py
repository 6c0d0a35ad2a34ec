"""Array types, and resampling."""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Ints = NDArray[np.int64]


@njit(cache=True, nogil=True, error_model="numpy")
def resampled(rows: Singles, spans: Singles, count: int) -> Singles:
    """Means over `count` equal stretches, where each row lasts for its span."""
    means = np.zeros((count, rows.shape[1]), np.float32)
    scale, start = count / spans.sum(), 0.0
    for row in range(len(rows)):
        end = start + spans[row] * scale
        for stretch in range(int(start), min(int(end) + 1, count)):
            share = np.float32(min(end, stretch + 1) - max(start, stretch))
            for column in range(rows.shape[1]):
                means[stretch, column] += share * rows[row, column]
        start = end
    return means


def insist(*conditions: object) -> None:
    """Compiled kernels check no bounds, and a stored model may be a stranger's."""
    if not all(conditions):
        raise ValueError("the model's arrays don't fit one another")


def within(indices: Ints, first: int, last: int) -> bool:
    return indices.dtype.kind == "i" and bool(((indices >= first) & (indices <= last)).all())
