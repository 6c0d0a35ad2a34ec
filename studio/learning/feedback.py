"""How a lesson's takes stand with one another. It is the same whichever model is chosen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from gesture_db.takes import Floats
from studio.learning import thresholds
from studio.learning.dtw import Templates, distances_between, template
from studio.learning.findings import Review
from studio.learning.matcher import Material
from studio.learning.section import similarity
from studio.learning.syllabus import Syllabus
from studio.sdk.jobs import Job
from studio.sdk.models import Lesson

FELLOWS = 12
ODD = 1.8  # Times the usual distance between a gesture's takes.
CONFUSABLE = 1.5
TRIED_TAKES = 3


def review(lesson: Lesson, job: Job) -> Review:
    lesson = replace(lesson, gestures=tuple(replace(g, mirror=False) for g in lesson.gestures), background=())
    syllabus = Syllabus.of(lesson, FELLOWS)
    similarities: dict[str, float] = {}
    confusions: list[tuple[str, str, float]] = []
    odd, done = set(), 0
    for group in syllabus.groups:
        material = Material.of(syllabus, group)
        templates, spreads = Templates.learnt(material, Job())
        limits = thresholds.between(spreads, templates, material)
        for at, form in enumerate(group.forms):
            job.report(
                (done := done + 1) / len(lesson.gestures), f"Comparing the takes of {form.gesture.name}"
            )
            ids, apart = [take.id for take in form.gesture.takes], _from_fellows(syllabus, material, at)
            similarities |= {
                i: similarity(d / limits[at]) for i, d in zip(ids, apart, strict=True) if not np.isnan(d)
            }
            if len(apart) > 2:
                unusual = apart > max(ODD * np.median(apart), 0.9 * limits[at])
                odd |= {ids[take] for take in np.flatnonzero(unusual)}
        confusions += _confusions(material, templates, np.fmin(limits, CONFUSABLE * spreads + 0.03), limits)
    confusions.sort(key=lambda pair: -pair[2])
    return Review(similarities, frozenset(odd), tuple(confusions))


def _from_fellows(syllabus: Syllabus, material: Material, at: int) -> Floats:
    form = material.group.forms[at]
    points = [material.space.of_take(syllabus.features.of_take(take)) for take in form.gesture.takes]
    apart = distances_between([template(own) for own in material.core_points(at)], points)
    itself = np.array([[take is fellow for fellow in form.takes] for take in form.gesture.takes])
    return np.fmin.reduce(np.where(itself, np.nan, apart), axis=1)


def _confusions(
    material: Material, templates: Templates, nearness: Floats, limits: Floats
) -> Iterator[tuple[str, str, float]]:
    forms = material.group.forms
    tried = ([templates.whole(material.space, clip) for clip in form.clips[:TRIED_TAKES]] for form in forms)
    apart = np.array([np.median(own, axis=0) for own in tried])
    for first, second in combinations(range(len(forms)), 2):
        one, other = min((first, second), (second, first), key=lambda pair: apart[pair] / nearness[pair[1]])
        if apart[one, other] < nearness[other]:
            names = forms[first].gesture.name, forms[second].gesture.name
            yield *names, similarity(apart[one, other] / limits[other])
