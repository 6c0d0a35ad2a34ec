"""An import that waits to be looked at."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gesture_db.archives import is_archive
from gesture_db.errors import counted
from studio.app import analysis, commands
from studio.app.preview import Preview
from studio.app.workspace.desk import Desk, Topic
from studio.app.workspace.keeping import Keeping
from studio.app.workspace.tasks import Lane, Task


class Importing:
    def __init__(self, desk: Desk, keeping: Keeping) -> None:
        self._desk, self._keeping = desk, keeping
        self.files: list[Path] = []  # None: nothing waits.
        self.preview = Preview()
        self.reading: Task | None = None
        self._rate_hz: float | None = None
        self._names: dict[Path, list[str]] = {}

    def begin(self, files: Sequence[Path]) -> None:
        self.cancel()
        for archive in filter(is_archive, files):
            self._keeping.unpack(archive)
        self.files = [file for file in files if not is_archive(file)]
        if self.files:
            self._read()

    def set_rate(self, rate_hz: float | None) -> None:
        if self.files:
            self._rate_hz = rate_hz
            self._read()

    def name_column(self, file: Path, number: int, heading: str) -> None:
        self._names.setdefault(file, [column.heading for column in self.preview.columns[file]])[number] = (
            heading
        )
        self._read()

    def confirm(self) -> None:
        def added(takes: list[str]) -> None:
            self._desk.select_take(next(iter(takes), ""))
            self._desk.tell_done(f"Imported {counted(len(takes), 'take') if takes else 'the example poses'}.")

        if self.preview.takes and not self.reading:
            self._desk.do(
                commands.import_takes(self.preview.takes, ", ".join(file.name for file in self.files)), added
            )
            self.cancel()

    def cancel(self) -> None:
        if self.reading:
            self.reading.cancel()
        self.files, self._rate_hz, self._names = [], None, {}
        self._show(Preview())

    def _read(self) -> None:
        if self.reading:
            self.reading.cancel()
        asked = (
            self._desk.path,
            self.files,
            self._rate_hz,
            {file: list(own) for file, own in self._names.items()},
        )
        self.reading = self._desk.tasks.run(
            Lane.ANSWERS,
            analysis.preview,
            *asked,
            then=self._show,
            failed=lambda problem: self._show(Preview(problem=problem)),
        )
        self._desk.changed(Topic.FILES)

    def _show(self, preview: Preview) -> None:
        self.preview, self.reading = preview, None
        self._desk.changed(Topic.FILES)
