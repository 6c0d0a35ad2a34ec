"""Camera frames in; the point that the writer writes with out."""

from __future__ import annotations

from math import inf
from typing import Any, Literal

import numpy as np

from gesture_db.channels import Channel, Kind
from gesture_db.takes import Floats
from studio.tracking import models
from studio.tracking.correction import Corrector
from studio.tracking.detector import hand_boxes
from studio.tracking.joints import HAND
from studio.tracking.landmarks import HAND_MIXES, Found, Pixels

PenMode = Literal["fingertip", "palm", "hand box"]
CHANNELS = [Channel(f"pen.{axis}", Kind.POSITION, "picture") for axis in "xy"]  # In the picture's heights.
HAND_M = 0.16
MOST_HANDS = 5
SURVEY_EVERY_S = 0.7
NEIGHBOURHOOD = 1.3  # In the hand's sizes, to each side.


class Pen:
    """A hand is a row: its centre, its size, and its nib, in pixels."""

    def __init__(self, mode: PenMode) -> None:
        self._corrector, self._surveyed_s = Corrector(), -inf
        self._nib = HAND.index("index_tip" if mode == "fingertip" else "palm")
        self._all = self._one = None
        if mode != "hand box":
            self._all = models.Landmarker("Hand", num_hands=MOST_HANDS, min_hand_detection_confidence=0.3)
            self._one = models.Landmarker("Hand", num_hands=1, min_hand_detection_confidence=0.2)

    def close(self) -> None:
        for landmarker in filter(None, (self._all, self._one)):
            landmarker.close()

    def place(self, frame: Pixels, now_s: float) -> Floats | None:
        hands = self._hands(frame, now_s)
        chosen = self._corrector.choose(hands[:, :3], now_s)
        return None if chosen is None else hands[chosen, 3:]

    def _hands(self, frame: Pixels, now_s: float) -> Floats:
        if not (self._all and self._one):
            boxes = hand_boxes(frame)
            return np.column_stack([boxes[:, :2], np.sqrt(boxes[:, 2:4].prod(1)), boxes[:, :2]])
        # Following one hand costs a fraction of looking for several, so the others are looked for seldom.
        expected, own = self._corrector.expected(now_s), np.empty((0, 5))
        if expected is not None:
            own = self._rows(self._one.find(_only_round(expected, frame), now_s), frame)
            is_there = len(own) and np.hypot(*(own[0, :2] - expected[:2])) < expected[2]
            if (
                is_there
                and now_s < self._surveyed_s + SURVEY_EVERY_S
                and not self._corrector.is_contested(now_s)
            ):
                return own
        self._surveyed_s, others = now_s, self._rows(self._all.find(frame, now_s), frame)
        return np.vstack(
            [own, *(hand for hand in others if not len(own) or np.hypot(*(hand - own[0])[:2]) > hand[2] / 3)]
        )

    def _rows(self, result: Any, frame: Pixels) -> Floats:
        pairs = zip(result.hand_landmarks, result.hand_world_landmarks, strict=True)
        hands = (Found.of(HAND_MIXES, *pair, frame) for pair in pairs)
        return np.reshape(
            [(*h.pixels.mean(0), HAND_M * h.pixels_a_metre, *h.pixels[self._nib]) for h in hands], (-1, 5)
        )


def _only_round(hand: Floats, frame: Pixels) -> Pixels:
    (left, top), (right, bottom) = (
        (hand[:2] + side * NEIGHBOURHOOD * hand[2]).clip(0).astype(int) for side in (-1, 1)
    )
    masked = np.full_like(frame, 128)
    masked[top:bottom, left:right] = frame[top:bottom, left:right]
    return masked
