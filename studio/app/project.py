"""A project, as the Python API, the commands and the window all use it."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from gesture_db.errors import StudioError
from gesture_db.library import Library
from gesture_db.records import BACKGROUND

if TYPE_CHECKING:
    from gesture_db.takes import Take
    from studio.sdk.jobs import Job
    from studio.sdk.models import Lesson, Model, Recogniser


class Project:
    """Every change is on disk when the call returns. Heavy modules are imported on use, for `info`."""

    def __init__(self, library: Library) -> None:
        self.library = library

    @classmethod
    def create(cls, path: str | Path) -> Project:
        return cls(Library.create(path))

    @classmethod
    def open(cls, path: str | Path, *, recover: bool = True) -> Project:
        """Unless `recover` is off, a recording that a crash interrupted is added to the project."""
        library = Library(path)
        if recover:
            library.recover()
        return cls(library)

    @property
    def path(self) -> Path:
        return self.library.path

    @property
    def gestures(self) -> dict[str, int]:
        """The number of takes of each gesture."""
        counts = Counter(take.gesture for take in self.library.takes)
        return {gesture.name: counts[gesture.id] for gesture in self.library.gestures}

    def takes(self) -> list[Take]:
        """The takes that are learnt from, as edited, background among them. Muted ones are left out."""
        loaded = self.library.load([record for record in self.library.takes if not record.muted])
        return [take for take in loaded if any(len(track) for track in take.tracks)]

    def lesson(self) -> Lesson:
        from studio.sdk.models import Gesture, Lesson

        by_label: dict[str, list[Take]] = {}
        for take in self.takes():
            by_label.setdefault(take.label, []).append(take)
        gestures = tuple(
            Gesture(g.name, tuple(by_label[g.name]), frozenset(g.parts), g.mirror, g.sensitivity)
            for g in self.library.gestures
            if g.name in by_label
        )
        if not gestures:
            raise StudioError(
                f"{self.path} has no takes of a gesture to learn from. Record some in the window, "
                "or add them with `gesture-studio import PROJECT FILE`."
            )
        return Lesson(tuple(self.library.streams), gestures, tuple(by_label.get(BACKGROUND, ())))

    def train(self, model: str | None = None, job: Job | None = None) -> Model:
        """Train the named model, or the one chosen last ("auto" at first). It is stored and remembered."""
        from studio.app.stored_model import write_model
        from studio.sdk.jobs import Job

        self.library.refresh()
        name = model or self.library.settings.model
        recogniser, trained_from = self._recogniser(name)
        trained = recogniser.train(self.lesson(), job or Job())
        with self.library.editing():
            write_model(self.library.model_file, trained, trained_from)
            if name != self.library.settings.model:
                self.library.save(self.library.settings.changed(model=name))
        return trained

    def model(self, job: Job | None = None) -> Model:
        """The stored model if it fits the takes, or else one trained in memory. Writes nothing."""
        from studio.app.stored_model import read_model
        from studio.sdk.jobs import Job

        self.library.refresh()
        recogniser, trained_from = self._recogniser(self.library.settings.model)
        stored = read_model(self.library.model_file, recogniser, trained_from)
        return stored or recogniser.train(self.lesson(), job or Job())

    def _recogniser(self, name: str) -> tuple[Recogniser, str]:
        from studio.app.stored_model import fingerprint
        from studio.sdk.discovery import load_plugin

        recogniser = load_plugin("model", name)()
        return recogniser, fingerprint(self.library.manifest, name, recogniser)
