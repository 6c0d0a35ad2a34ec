"""All that is learnt for one group of forms."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gesture_db.takes import Floats
from studio.learning import thresholds
from studio.learning.holding import HoldTracker
from studio.learning.holds import Holds
from studio.learning.matcher import Matcher, Material
from studio.learning.space import Space
from studio.learning.syllabus import Group, Syllabus
from studio.sdk.jobs import Job

SENSITIVITY_RANGE = 1.8  # At its ends, the control multiplies or divides a threshold by this.


@dataclass(frozen=True)
class Section:
    space: Space
    labels: tuple[str, ...]  # Of each form.
    thresholds: Floats
    vigours: Floats  # Each form's gentlest take.
    longest: int  # Frames.
    bulk: float  # Turns a match's weight into an amount of movement, which sections can compare.
    holds: Holds

    @classmethod
    def learnt(
        cls, syllabus: Syllabus, group: Group, kind: type[Matcher], job: Job
    ) -> tuple[Section, Matcher]:
        material = Material.of(syllabus, group)
        matcher, spreads = kind.learnt(material, job)
        limits = thresholds.between(spreads, matcher, material)
        if syllabus.background:
            limits = thresholds.clear_of_background(limits, matcher, material)
        limits *= SENSITIVITY_RANGE ** np.array([form.gesture.sensitivity for form in group.forms])
        cores = [material.core_points(form) for form in range(len(group.forms))]
        section = cls(
            material.space,
            tuple(form.gesture.name for form in group.forms),
            np.clip(limits, 1e-3, 0.9),
            np.array([min(strength(material.space.vigour(points)) for points in own) for own in cores]),
            max(map(len, group.clips)),
            syllabus.movement(group)
            / (np.concatenate([p.energies for own in material.points for p in own]).mean() or 1),
            Holds.learnt(material),
        )
        return section, matcher

    @property
    def allowance(self) -> float:
        """A little over the thresholds, so that a match prefers the whole gesture to its best part."""
        return 1.2 * float(self.thresholds.mean()) + 0.08

    def similarities(self, matcher: Matcher, frames: Floats) -> Floats:
        """Of a whole take to each form."""
        strains = matcher.strains(self.space, frames, self.thresholds)
        strains = np.maximum(strains - min(0, strains.min()), 1e-6)
        if self.holds.radii[best := int(strains.argmin())]:
            held = HoldTracker(self.holds, self.space).strains_of(self.space.of_take(frames))[:, best].min()
            strains *= np.clip(held, 1e-3, 1e3) / strains[best]
        return np.array([similarity(strain) for strain in strains])


def strength(vigour: Floats) -> float:
    return float(np.sqrt((vigour**2).mean()))


def similarity(strain: float) -> float:
    """1 for a copy, 0.5 at the threshold, and falling towards 0 beyond it."""
    return float(1 - max(strain, 0) / 2 if strain <= 1 else 0.5 / strain**2)
