"""`rnn`: a recurrent network that says, step by step, which gesture is under way and when it ends."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gesture_db.takes import Floats
from studio.learning import sweep
from studio.learning.arrays import Singles
from studio.learning.matcher import Matcher, Material, Tracker, core
from studio.learning.model import BuiltIn
from studio.learning.space import Points, Space
from studio.sdk.extras import require
from studio.sdk.jobs import Job
from studio.sdk.runtime import session_for

USUAL_STEPS = 18  # In a gesture. Frames are averaged into steps, since long sequences train slowly.
LONGEST_STRIDE = 8


@dataclass(frozen=True)
class Recurrent(Matcher):
    graph: NDArray[np.uint8]
    forms: int
    stride: int
    energy: float  # Of a usual frame.

    threshold: ClassVar[float] = 0.45

    def __post_init__(self) -> None:
        self.session  # noqa: B018 - A damaged graph is found on loading, and not at the first frame.

    @classmethod
    def learnt(cls, material: Material, job: Job) -> tuple[Self, Floats]:
        require("rnn")
        job.report(0, "Loading torch")
        from studio.learning.rnn_training import trained_graph

        forms = len(material.points)
        cores = [points for form in range(forms) for points in material.core_points(form)]
        stride = int(np.clip(round(np.median([len(own) for own in cores]) / USUAL_STEPS), 1, LONGEST_STRIDE))
        energy = float(np.mean([points.energies.mean() for points in cores]))
        return cls(trained_graph(material, stride, job), forms, stride, energy), np.full(forms, np.nan)

    @cached_property
    def session(self) -> Any:
        return session_for(self.graph)

    def follow(self, allowance: float = sweep.ALLOWANCE) -> Tracker:
        return _Run(self).feed

    def whole(self, space: Space, frames: Floats) -> Floats:
        """By how surely each form ends, and by how much of the take it was under way for."""
        points = space.of_take(frames)
        points = points[core(space.vigour(points))]
        padded = points[np.minimum(np.arange(len(points) + self.stride), len(points) - 1)]
        found = _Run(self).feed(frames, padded)[self.stride - 1 :]
        under_way = np.average(found[:, :, sweep.PART_DISTANCE], 0, np.arange(1, len(found) + 1) ** 2)
        ended = found[len(found) // 2 :, :, sweep.DISTANCE].min(0)
        return (under_way + ended) / 2


class Rnn(BuiltIn):
    matcher = Recurrent
    most_takes = 200
    slow = True


class _Run:
    """One stream. What a step gives stands until the next one is complete."""

    def __init__(self, model: Recurrent) -> None:
        self._model = model
        self._state = np.zeros(model.session.get_inputs()[1].shape, np.float32)
        self._pending: list[Singles] = []
        self._blank = np.zeros((model.forms, 7), np.float32)
        self._blank[:, [sweep.DISTANCE, sweep.PART_DISTANCE]] = 1
        self._latest = self._blank

    def feed(self, _: Floats, points: Points) -> Singles:
        found = np.empty((len(points), *self._blank.shape), np.float32)
        for frame, (place, energy) in enumerate(zip(points.places, points.energies.tolist(), strict=True)):
            self._pending.append(place)
            if np.isnan(energy):
                self._state, self._pending, self._latest = 0 * self._state, [], self._blank
            elif len(self._pending) == self._model.stride:
                self._latest, self._pending = self._step(np.mean(self._pending, axis=0)), []
            found[frame] = self._latest
        return found

    def _step(self, step: Singles) -> Singles:
        model, row = self._model, self._blank.copy()
        outputs, self._state = model.session.run(None, {"steps": step[None, None], "state": self._state})
        odds = np.exp(outputs[0, 0, :-2] - outputs[0, 0, :-2].max())
        under_way, ending = (odds[1:] / odds.sum()).reshape(2, -1)
        progress, age = outputs[0, 0, -2:].tolist()
        frames = round(model.stride * np.exp(np.clip(2 * age, 0, 5)))
        row[:, sweep.DISTANCE], row[:, sweep.PART_DISTANCE] = 1 - ending, 1 - ending - under_way
        row[:, [sweep.LENGTH, sweep.PART_LENGTH]] = frames
        row[:, [sweep.WEIGHT, sweep.PART_WEIGHT]] = frames * model.energy
        row[:, sweep.PROGRESS] = min(max(progress, 0), 1)
        return row
