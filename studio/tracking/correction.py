"""Coordinate correction: keeping to the writer's hand, among others and among false boxes."""

from __future__ import annotations

from math import inf

import numpy as np

from gesture_db.takes import Floats

REACH, PACE = (
    0.5,
    7.0,
)  # How far from where it should be a hand may turn up: in its sizes, and in sizes a second.
ALIKE = 1.5  # The factor by which its size may change at once.
LARGER = 1.2
TAKEOVER_S = 0.35  # A larger hand that stays for this long is the writer's.
LOST_S, FORGOTTEN_S = 0.4, 3.0


class _Track:
    def __init__(self, hand: Floats, now_s: float) -> None:
        self.place, self.size, self.velocity = hand[:2], float(hand[2]), np.zeros(2)
        self.began_s = self.seen_s = now_s

    def expected(self, now_s: float) -> Floats:
        return self.place + self.velocity * min(now_s - self.seen_s, 0.1)

    def match(self, hands: Floats, now_s: float) -> int | None:
        """Any other is an outlying point."""
        apart = np.hypot(*(hands[:, :2] - self.expected(now_s)).T) / (
            self.size * (REACH + PACE * (now_s - self.seen_s))
        )
        unlike = np.abs(np.log(hands[:, 2] / self.size)) / np.log(ALIKE)
        costs = np.where((apart < 1) & (unlike < 1), apart + unlike, inf)
        if not len(hands) or costs[best := int(costs.argmin())] == inf:
            return None
        step_s = max(now_s - self.seen_s, 1e-3)
        self.velocity = (self.velocity + (hands[best, :2] - self.place) / step_s) / 2
        self.place, self.seen_s = hands[best, :2], now_s
        self.size += 0.15 * (hands[best, 2] - self.size)
        return best


class Corrector:
    """The writer is nearest to the camera, so theirs is the largest box."""

    def __init__(self) -> None:
        self._writer: _Track | None = None
        self._rival: _Track | None = None

    def expected(self, now_s: float) -> Floats | None:
        """The writer's hand, unless it has been lost."""
        writer = self._writer
        return (
            np.append(writer.expected(now_s), writer.size)
            if writer and now_s - writer.seen_s < LOST_S
            else None
        )

    def is_contested(self, now_s: float) -> bool:
        """A hand that has only just been chosen may merely have been seen first."""
        return self._is_new(now_s) or self._has_rival(now_s)

    def _is_new(self, now_s: float) -> bool:
        return self._writer is not None and now_s - self._writer.began_s < TAKEOVER_S / 2

    def _has_rival(self, now_s: float) -> bool:
        return self._rival is not None and now_s - self._rival.seen_s < TAKEOVER_S / 2

    def choose(self, hands: Floats, now_s: float) -> int | None:
        """`hands` is (hands, 3): each one's centre and size."""
        writer, gone_s = self._writer, now_s - self._writer.seen_s if self._writer else inf
        if writer and gone_s < LOST_S:
            chosen = writer.match(hands, now_s)
            others = np.flatnonzero((hands[:, 2] > LARGER * writer.size) & (np.arange(len(hands)) != chosen))
            self._weigh_rivals(hands[others], now_s)
            return chosen if writer is self._writer else None
        # When the writer's hand drops for a moment, a bystander's must not take its place.
        least = writer.size / LARGER if writer and gone_s < FORGOTTEN_S else 0.0
        if not len(hands) or hands[largest := int(hands[:, 2].argmax()), 2] < least:
            return None
        self._writer = _Track(hands[largest], now_s)
        return largest

    def _weigh_rivals(self, larger: Floats, now_s: float) -> None:
        rival = self._rival if self._has_rival(now_s) else None
        if rival is None:
            self._rival = _Track(larger[larger[:, 2].argmax()], now_s) if len(larger) else None
        elif rival.match(larger, now_s) is not None and (
            now_s - rival.began_s > TAKEOVER_S or self._is_new(now_s)
        ):
            self._writer, self._rival = rival, None
