"""The project folder: a manifest replaced atomically, beside files that never change."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from gesture_db.errors import StudioError
from gesture_db.files import UNFINISHED_SUFFIX, replacing, writing
from gesture_db.records import FORMAT_VERSION, Manifest
from gesture_db.stored import Record, new_id

if TYPE_CHECKING:
    from filelock import BaseFileLock

MANIFEST = "project.json"
LOCK = ".lock"
LOCK_WAIT_S = 2.0


class ProjectBusyError(StudioError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is being edited in another window or program. Close it there, then try again."
        )


class ProjectFolder:
    """Opening reads the manifest alone. Writers take turns, and each sees the others' changes first."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._text = b""
        self._lock: BaseFileLock | None = None
        self._threads = RLock()
        self.manifest: Manifest
        self.refresh()

    @staticmethod
    def exists(path: str | Path) -> bool:
        return os.path.exists(Path(path) / MANIFEST)  # noqa: PTH110 - Path.exists raises if it may not look.

    @classmethod
    def create(cls, path: str | Path) -> Self:
        path = Path(path)
        with writing(path):
            if path.is_file() or any(f.suffix != UNFINISHED_SUFFIX for f in path.glob("*")):
                raise StudioError(
                    f"{path} already exists. Open it, or choose another name."
                    if cls.exists(path)
                    else f"{path} already exists, and is not a project. Choose another name for the project."
                )
            path.mkdir(parents=True, exist_ok=True)
        _write(path, Manifest(format=FORMAT_VERSION, id=new_id()))
        return cls(path)

    def remove_if_empty(self) -> None:
        """Undo `create`, leaving an empty folder, unless anyone has saved to the project since."""
        with self.editing():
            if (
                self.manifest != Manifest(format=self.manifest.format, id=self.manifest.id)
                or self.has_journals
            ):
                return
            (self.path / MANIFEST).unlink()
            shutil.rmtree(self.path / "recordings", ignore_errors=True)
        (self.path / LOCK).unlink(missing_ok=True)

    def refresh(self) -> None:
        """Take in what other programs have saved."""
        file = self.path / MANIFEST
        with self._threads:
            try:
                text = file.read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                raise StudioError(
                    f"There is no project at {self.path}. Check the name, or start one with "
                    "`gesture-studio import PROJECT FILE` or in the window."
                ) from None
            except OSError as error:
                raise StudioError(
                    f"Could not read {file}: {error.strerror}. Check its permissions."
                ) from error
            if not text or text != self._text:
                self.manifest, self._text = _parse(text, file), text

    def claim(self) -> None:
        """Become the only writer until as many calls of `release`, or until this process ends."""
        from filelock import FileLock, Timeout  # Imported late: readers such as `info` never lock.

        with self._threads, writing(self.path):
            self._lock = self._lock or FileLock(self.path / LOCK, timeout=LOCK_WAIT_S, thread_local=False)
            try:
                self._lock.acquire()
            except Timeout:
                raise ProjectBusyError(self.path) from None
            try:
                if self._lock.lock_counter == 1:
                    self.refresh()
                    self._sweep()
            except BaseException:
                self.release()
                raise

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Inside, the manifest is current and nobody else changes it."""
        with self._threads:
            self.claim()
            try:
                yield
            finally:
                self.release()

    def save(self, *records: Record) -> None:
        """Add or replace records: all of them, durably, or none."""
        with self.editing():
            manifest = self.manifest.with_records(records)
            self._text = _write(self.path, manifest)
            self.manifest = manifest

    def recording_file(self, recording: str) -> Path:
        return self.path / "recordings" / f"{recording}.h5"

    @property
    def journal_folder(self) -> Path:
        return self.path / "journals"

    @property
    def has_journals(self) -> bool:
        return any(self.journal_folder.glob("*.journal"))

    @property
    def model_file(self) -> Path:
        return self.path / "model.npz"

    def _sweep(self) -> None:
        """Remove what a killed writer left half written."""
        for pattern in (f".*{UNFINISHED_SUFFIX}", f"recordings/.*{UNFINISHED_SUFFIX}"):
            for leftover in self.path.glob(pattern):
                leftover.unlink(missing_ok=True)


def _write(folder: Path, manifest: Manifest) -> bytes:
    text = manifest.model_dump_json(exclude_defaults=True).encode()
    with replacing(folder / MANIFEST) as aside:
        aside.write_bytes(text)
    return text


def _parse(text: bytes, file: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(text)
    except ValidationError as error:
        _refuse_newer(_format_in(text), file)
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise StudioError(
            f"{file} is damaged{f' at {place}' if place else ''} ({first['msg']}). "
            "Put back a copy of it from a backup."
        ) from None
    _refuse_newer(manifest.format, file)
    return manifest


def _format_in(text: bytes) -> int:
    try:
        return int(json.loads(text)["format"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return FORMAT_VERSION


def _refuse_newer(version: int, file: Path) -> None:
    if version > FORMAT_VERSION:
        raise StudioError(
            f"{file} has format {version}, and this Gesture Studio reads up to format {FORMAT_VERSION}. "
            "Update Gesture Studio to open it."
        )
