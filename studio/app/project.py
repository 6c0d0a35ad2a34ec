"""A project, as the Python API, the commands and the window all use it."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gesture_db.collecting import uncollected
from gesture_db.errors import StudioError, StudioWarning
from gesture_db.library import Library
from gesture_db.records import BACKGROUND
from gesture_db.stored import Record

if TYPE_CHECKING:
    from gesture_db.exchange import Joined
    from gesture_db.sharing import Moved
    from gesture_db.takes import Take
    from studio.formats.reading import Columns
    from studio.learning.findings import Comparison
    from studio.sdk.jobs import Job
    from studio.sdk.models import Lesson, Model, Recogniser


@dataclass(frozen=True)
class Imported:
    """What an import added."""

    takes: dict[str, int]  # By label.
    warnings: list[str]  # Each is also issued as a StudioWarning.
    records: list[Record] = field(repr=False)  # Deleting these undoes it.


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

    @classmethod
    @contextmanager
    def open_or_create(cls, path: str | Path) -> Iterator[Project]:
        """If the block fails before it has saved anything, a project that was created for it is removed."""
        if Library.exists(path):
            yield cls.open(path)
            return
        path = Path(path)
        new_folders = [folder for folder in (path, *path.parents) if not folder.exists()]
        project = cls.create(path)
        try:
            yield project
        except BaseException:
            with suppress(OSError, StudioError):
                project.library.remove_if_empty()
                for folder in new_folders:
                    folder.rmdir()
            raise

    @property
    def path(self) -> Path:
        return self.library.path

    @property
    def gestures(self) -> dict[str, int]:
        """The number of takes of each gesture."""
        counts = Counter(take.gesture for take in self.library.takes)
        return {gesture.name: counts[gesture.id] for gesture in self.library.gestures}

    def summary(self) -> dict[str, Any]:
        """What is in the project, as plain data. Reads no recording."""
        takes = self.library.takes
        return {
            "gestures": self.gestures,
            "background": sum(take.gesture is None for take in takes),
            "muted": sum(take.muted for take in takes),
            "sensors": {stream.role: list(stream.names) for stream in self.library.streams},
            "model": self.library.settings.model,
            "format": self.library.manifest.format,
            "interrupted": self.library.has_journals,
        }

    def takes(self) -> list[Take]:
        """The takes that are learnt from, as edited, background among them. Muted ones are left out."""
        loaded = self.library.load([record for record in self.library.takes if not record.muted])
        return [take for take in loaded if take.picture or any(map(len, take.tracks))]

    def read(
        self,
        *files: str | Path,
        rate_hz: float | None = None,
        track: str | None = None,
        columns: Columns | None = None,
    ) -> list[Take]:
        """As `read_takes`, but following in a video whatever this project's gestures were recorded with."""
        from studio.app.files import read_takes, tracked_in

        usual = "hand shapes" if self.library.kinds == {"pictures"} else tracked_in(self.library.streams)
        return read_takes(*files, rate_hz=rate_hz, track=track or usual, columns=columns)

    @uncollected()
    def import_files(
        self,
        *files: str | Path,
        rate_hz: float | None = None,
        track: str | None = None,
        columns: Columns | None = None,
    ) -> Imported:
        """Add what `read` finds in them, all or none. A project that was exported whole is joined to this."""
        from gesture_db import archives
        from gesture_db.doubts import doubts_about
        from gesture_db.exchange import join

        if packed := [file for file in map(Path, files) if archives.is_archive(file)]:
            if len(packed) < len(files):
                raise StudioError(f"{packed[0]} is a whole project. Import it by itself.")
            with self.library.editing():
                before = Counter(self.gestures)
                joined = join(self.library, [archives.unpack(file, self.path) for file in packed])
            return Imported(dict(Counter(self.gestures) - before), [str(joined)] * bool(joined.conflicts), [])
        takes = self.read(*files, rate_hz=rate_hz, track=track, columns=columns)
        doubts = doubts_about(takes)
        for doubt in doubts:
            warnings.warn(doubt, StudioWarning, stacklevel=2)
        records = self.library.add_takes(takes, ", ".join(Path(file).name for file in files))
        return Imported(dict(Counter(take.label for take in takes if take.label)), doubts, records)

    def export(self, path: str | Path) -> list[Path]:
        """The takes as edited, or for a name ending `.gestures.zip` the whole project. Gives the files."""
        from gesture_db import archives

        self.library.refresh()
        if (path := Path(path)).name.lower().endswith(archives.ENDING) or (
            path.suffix == ".zip" and self.library.streams
        ):
            archives.pack(self.library, path)
            return [path]
        from studio.app.exporting import write_takes

        if not (takes := self.takes()):
            raise self._no_takes("to export")
        return write_takes(takes, path)

    def push(self, url: str | Path = "", job: Job | None = None) -> Moved:
        """With no URL, to the library that was last used on this computer."""
        from studio.app import libraries

        return libraries.push(self.library, str(url), job)

    def pull(self, url: str | Path = "", job: Job | None = None) -> tuple[Moved, Joined]:
        from gesture_db.exchange import join
        from studio.app import libraries

        with self.library.editing():
            manifests, moved = libraries.fetch(self.library, str(url), job)
            return moved, join(self.library, manifests)

    def lesson(self, *, accents: bool = True) -> Lesson:
        from studio.learning.accents import at_accent
        from studio.sdk.models import Gesture, Lesson

        by_label: dict[str, list[Take]] = {}
        for take in self.takes():
            by_label.setdefault(take.label, []).append(take)
        gestures = tuple(
            Gesture(
                g.name,
                tuple(at_accent(take, g.accent if accents else None) for take in by_label[g.name]),
                frozenset(g.parts),
                g.mirror,
                g.sensitivity,
            )
            for g in self.library.gestures
            if g.name in by_label
        )
        if not gestures:
            raise self._no_takes("of a gesture to learn from")
        lesson = Lesson(tuple(self.library.streams), gestures, tuple(by_label.get(BACKGROUND, ())))
        return lesson.of(*kinds) if len(kinds := self.library.kinds) == 1 else lesson

    def train(self, model: str | None = None, job: Job | None = None) -> Model:
        """Train the named model, or the one chosen last ("auto" at first). It is stored and remembered."""
        from studio.app.stored_model import write_model
        from studio.sdk.jobs import Job

        self.library.refresh()
        name = model or self.library.settings.model
        recogniser, trained_from = self.recogniser(name)
        trained = recogniser.train(self.lesson(), job or Job())
        with self.library.editing():
            write_model(self.library, trained, trained_from)
            if name != self.library.settings.model:
                self.library.save(self.library.settings.changed(model=name))
        return trained

    def model(self, job: Job | None = None) -> Model:
        """The stored model if it fits the takes, or else one trained in memory. Writes nothing."""
        from studio.app.stored_model import read_model
        from studio.sdk.jobs import Job

        self.library.refresh()
        recogniser, trained_from = self.recogniser(self.library.settings.model)
        stored = read_model(self.library.model_file, recogniser, trained_from)
        return stored or recogniser.train(self.lesson(), job or Job())

    def compare(
        self,
        models: Sequence[str] | None = None,
        folds: int = 3,
        job: Job | None = None,
        cluster: str | None = None,
    ) -> list[Comparison]:
        """Cross-validate those models, or all that suit the takes. Writes nothing.

        `cluster` is the address of a Dask scheduler.
        """
        from studio.app.mixing import recogniser_for, suited_models
        from studio.learning.evaluation import compare
        from studio.sdk.discovery import load_plugin
        from studio.sdk.jobs import Job

        for name in models or ():
            load_plugin("model", name)
        self.library.refresh()
        lesson, made = self.lesson(), partial(recogniser_for, kinds=self.library.kinds)
        return compare(
            lesson, models or suited_models(self.library.kinds), made, job or Job(), folds, cluster
        )

    def _no_takes(self, purpose: str) -> StudioError:
        return StudioError(
            f"{self.path} has no takes {purpose}. Record some in the window, "
            "or add them with `gesture-studio import PROJECT FILE`."
        )

    def recogniser(self, name: str) -> tuple[Recogniser, str]:
        """The named recogniser, and the fingerprint of a model that it would train from the takes."""
        from studio.app.mixing import recogniser_for
        from studio.app.stored_model import fingerprint

        recogniser = recogniser_for(name, self.library.kinds)
        return recogniser, fingerprint(self.library.manifest, name, recogniser)
