"""Comparing models on a lesson by cross-validation."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

from gesture_db.errors import StudioError
from studio.learning.findings import Comparison
from studio.sdk.jobs import CancelledError, Job
from studio.sdk.models import Lesson, Recogniser

FOLDS = 3


def compare(
    lesson: Lesson, models: Sequence[str], made: Callable[[str], Recogniser], job: Job, folds: int = FOLDS
) -> list[Comparison]:
    """Each take is named once, by a model not trained on it. A gesture's only take is never tested."""
    folds = min(folds, max(len(gesture.takes) for gesture in lesson.gestures))
    if folds < 2:
        raise StudioError("Comparing needs a gesture with two takes or more. Record or import more takes.")
    results = []
    for number, model in enumerate(models):
        try:
            results.append(
                _tried(
                    lesson,
                    model,
                    made(model),
                    folds,
                    job.part(number / len(models), (number + 1) / len(models)),
                )
            )
        except CancelledError:
            raise
        except StudioError as error:
            results.append(Comparison(model, problem=str(error)))
    return results


def _tried(lesson: Lesson, name: str, recogniser: Recogniser, folds: int, job: Job) -> Comparison:
    labels = tuple(gesture.name for gesture in lesson.gestures)
    confusion, train_s, classify_s = [[0] * len(labels) for _ in labels], [], []
    for fold in range(folds):
        spared = [gesture.takes[fold::folds] if len(gesture.takes) > 1 else () for gesture in lesson.gestures]
        gestures = tuple(
            replace(gesture, takes=tuple(take for take in gesture.takes if take not in own))
            for gesture, own in zip(lesson.gestures, map(set, spared), strict=True)
        )
        step = job.part(fold / folds, (fold + 1) / folds, f"{name}, round {fold + 1} of {folds}")
        began_s = time.perf_counter()
        model = recogniser.train(replace(lesson, gestures=gestures), step)
        train_s.append(time.perf_counter() - began_s)
        for row, takes in zip(confusion, spared, strict=True):
            for take in takes:
                step.report(1, "")
                began_s = time.perf_counter()
                row[labels.index(model.classify(take).label)] += 1
                classify_s.append(time.perf_counter() - began_s)
    return Comparison(name, labels, tuple(map(tuple, confusion)), median(train_s), median(classify_s))
