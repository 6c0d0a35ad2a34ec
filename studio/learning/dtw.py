"""`dtw`: subsequence matching against the takes themselves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gesture_db.takes import Floats
from studio.learning.arrays import resampled
from studio.learning.matcher import Matcher, Material, Tracker
from studio.learning.model import BuiltIn
from studio.learning.space import Points
from studio.learning.sweep import ALLOWANCE, DISTANCE, Chain, Chains, Sweep
from studio.sdk.jobs import Job

MOST_TEMPLATES = 5  # Of one form.
FRAMES_A_STATE = 1.9
FEWEST_STATES, MOST_STATES = 6, 60


@dataclass(frozen=True)
class Templates(Matcher):
    chains: Chains

    @classmethod
    def learnt(cls, material: Material, job: Job) -> tuple[Self, Floats]:
        forms, spreads = [], []
        for number, form in enumerate(material.group.forms):
            job.report(number / len(material.points), f"Learning {form.gesture.name}")
            chains = [template(points) for points in material.core_points(number)]
            distances = distances_between(chains, material.points[number])
            chosen = _typical(distances, MOST_TEMPLATES)
            np.fill_diagonal(distances, np.inf)
            forms.append([chains[at] for at in chosen])
            spreads.append(np.median(distances[:, chosen].min(1)) if len(chains) > 1 else np.nan)
        return cls(Chains.of(forms)), np.array(spreads)

    def follow(self, allowance: float = ALLOWANCE) -> Tracker:
        sweep = Sweep(self.chains, allowance)
        return lambda _, points: sweep.feed(points.places, points.energies)


class Dtw(BuiltIn):
    matcher = Templates


def template(points: Points) -> Chain:
    states = int(np.clip(round(len(points) / FRAMES_A_STATE), FEWEST_STATES, MOST_STATES))
    unexplained = points.energies - (points.places**2).sum(1)
    rows = resampled(np.column_stack([points.places, unexplained]), np.ones(len(points), np.float32), states)
    places = rows[:, :-1].astype(float)
    return Chain(2 * places, (places**2).sum(1) + rows[:, -1], np.full(states, max(1, len(points) / states)))


def distances_between(chains: Sequence[Chain], takes: Sequence[Points]) -> Floats:
    """(takes, chains): the best match within each take."""
    each = Chains.of([[chain] for chain in chains])
    found = (Sweep(each).feed(take.places, take.energies) for take in takes)
    return np.minimum([own[:, :, DISTANCE].min(0) for own in found], 1.0)


def _typical(distances: Floats, most: int) -> list[int]:
    """The few takes that leave all the others nearest to one of them."""
    chosen: list[int] = []
    nearest = np.ones((len(distances), 1))
    for _ in range(min(most, len(distances))):
        totals = np.minimum(distances, nearest).sum(0)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
        nearest = distances[:, chosen].min(1, keepdims=True)
    return chosen
