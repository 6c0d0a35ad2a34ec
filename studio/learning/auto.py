"""`auto`: quick matching proposes, and a judge that sees the whole of each proposal decides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log
from typing import ClassVar, Self

import numpy as np

from gesture_db.takes import Floats
from studio.learning import thresholds
from studio.learning.arrays import Singles
from studio.learning.dtw import Templates
from studio.learning.judge import Judge
from studio.learning.matcher import Matcher, Material, Tracker, core
from studio.learning.model import BuiltIn
from studio.learning.space import Points, Space
from studio.learning.sweep import ALLOWANCE, DISTANCE, LENGTH
from studio.learning.views import Viewer
from studio.sdk.jobs import Job

STRANGERS = 16
MOST_FROM_BACKGROUND = 32
WARINESS = 0.45  # How much nearer to a take than to the background a match must be, for a steady performer.

# The terms of `_doubt`, fitted to cues on five kinds of sensor. docs/recognition.md has the method.
DOUBT = 0.8
SCORE = 2.7
LOOSENESS = 1.8
BREVITY = 0.65
DISTRUST = 0.3
MOST_DOUBT = 2.5  # Of the gesture that the judge itself ranks first.


@dataclass(frozen=True)
class Judged(Matcher):
    templates: Templates
    space: Space
    judge: Judge
    warnings: Singles  # A shelf of what, in the background, comes nearest to being a gesture.
    scarcity: float

    reach: ClassVar[float] = 1.6

    @classmethod
    def learnt(cls, material: Material, job: Job) -> tuple[Self, Floats]:
        templates, spreads = Templates.learnt(material, job.part(0, 0.5))
        job.report(0.5, "Comparing the gestures")
        viewer = Viewer(material.space)
        looks = [[viewer.look(p) for p in material.core_points(form)] for form in range(len(spreads))]
        strangers = _near_misses(templates, material, [thresholds.decoy(material, seed=1)], STRANGERS)
        warnings = _near_misses(templates, material, material.background, MOST_FROM_BACKGROUND)
        judge = Judge.learnt(
            viewer, looks, [viewer.look(points) for points in [*strangers, *warnings[:STRANGERS]]]
        )
        shelf = viewer.shelved([viewer.look(p) for p in warnings]) if warnings else judge.shelf[:, :, :0]
        return cls(templates, material.space, judge, shelf, material.group.scarcity), spreads

    @cached_property
    def viewer(self) -> Viewer:
        return Viewer(self.space)

    def follow(self, allowance: float = ALLOWANCE) -> Tracker:
        return self.templates.follow(allowance)

    def second_look(self, space: Space, points: Points, form: int, strain: float) -> float:
        look = self.viewer.look(points)
        scores, nearest = self.judge.weigh(self.viewer, look)
        if self.warnings.size:
            background = self.judge.distances(self.viewer, look, self.warnings).min()
            if nearest[form] > background * min(1.0, self.judge.looseness) ** WARINESS:
                return np.inf
        doubt = self._doubt(scores[form], len(points))
        return strain * (min(doubt, MOST_DOUBT) if scores.argmax() == form else doubt)

    def strains(self, space: Space, frames: Floats, thresholds: Floats) -> Floats:
        """The judge ranks the forms, and the winner is strained as it would be live."""
        points = space.of_take(frames)
        points = points[core(space.vigour(points))]
        scores, _ = self.judge.weigh(self.viewer, self.viewer.look(points))
        best = int(scores.argmax())
        strain = (
            (self.whole(space, frames)[best] + 1e-4)
            / thresholds[best]
            * self._doubt(scores[best], len(points))
        )
        behind = scores[best] - scores
        return (strain + behind) * np.exp(SCORE * behind)

    def _doubt(self, score: float, frames: int) -> float:
        """Less for a high score, for a long match, and for a performer whose own takes vary."""
        brevity = 30 / min(max(frames, 10), 90)
        judged = DOUBT - SCORE * min(score, 1.0) - LOOSENESS * log(self.judge.looseness)
        # With few gestures, the judge has had little to learn from.
        return exp(judged * (1 - DISTRUST * self.scarcity) + BREVITY * log(brevity))


class Auto(BuiltIn):
    matcher = Judged


def _near_misses(
    templates: Templates, material: Material, streams: Sequence[Floats], most: int
) -> list[Points]:
    """The best matches, taking the forms in turn."""
    found = []
    for frames in streams:
        columns = thresholds.matches_along(templates, material, frames)
        for form in range(columns.shape[1]):
            distances, lengths = columns[:, form, DISTANCE].copy(), columns[:, form, LENGTH].astype(int)
            for _ in range(-(-most // columns.shape[1])):
                if distances[end := int(distances.argmin())] < 2:
                    found.append((distances[end], form, frames[max(0, end + 1 - lengths[end]) : end + 1]))
                    distances[max(0, end - lengths[end] // 2) : end + lengths[end] // 2 + 1] = np.inf
    turns: Counter[int] = Counter()
    ranked = []
    for distance, form, frames in sorted(found, key=lambda own: own[0]):
        turns[form] += 1
        ranked.append((turns[form], distance, frames))
    return [material.space.of_take(frames) for *_, frames in sorted(ranked, key=lambda own: own[:2])[:most]]
