"""The selected gesture's pictures: small ones of them all, and the steps by which one is processed."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gesture_db.library import Library
from gesture_db.pictures import pixels_of
from gesture_db.records import TakeRecord
from studio.app import analysis
from studio.app.workspace.desk import Desk, Topic
from studio.app.workspace.tasks import Lane, Task

Pictures = dict[str, NDArray[np.uint8]]
THUMBNAIL_SIDE = 128


class Gallery:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.thumbnails: Pictures = {}  # By take id.
        self.stages: Pictures = {}  # By title.
        self.problem = ""
        self._wanted: list[TakeRecord] = []
        self._staged = ""
        self._loading: Task | None = None
        self._staging: Task | None = None

    def update(self) -> None:
        desk = self._desk
        if (
            desk.has_changed(Topic.SELECTION)
            and (takes := [t for t in desk.shown_takes if t.picture]) != self._wanted
        ):
            self._wanted = takes
            if self._loading:
                self._loading.cancel()
            self._loading = desk.tasks.run(
                Lane.READING, _thumbnails, desk.library, takes, self.thumbnails, then=self._loaded
            )

    def want_stages(self) -> None:
        """Of the selected take. They cost a process, so they are made only while they are in sight."""
        if (take := self._desk.take) and take.picture and take.id != self._staged:
            self._staged = take.id
            if self._staging:
                self._staging.cancel()
            self._staging = self._desk.tasks.run(
                Lane.ANSWERS,
                analysis.stages,
                self._desk.path,
                take,
                then=self._show,
                failed=lambda problem: self._show({}, problem),
            )

    def _loaded(self, thumbnails: Pictures) -> None:
        self.thumbnails = thumbnails
        self._desk.changed(Topic.SKETCHES)

    def _show(self, stages: Pictures, problem: str = "") -> None:
        self.stages, self.problem = stages, problem
        self._desk.changed(Topic.SKETCHES)


def _thumbnails(library: Library, takes: list[TakeRecord], old: Pictures) -> Pictures:
    return {
        t.id: old[t.id] if t.id in old else pixels_of(library.clip(t.span).picture, THUMBNAIL_SIDE)
        for t in takes
    }
