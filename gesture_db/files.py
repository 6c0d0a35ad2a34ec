"""Writing a file so that a kill or a power cut leaves either the old one or the new one."""

from __future__ import annotations

import os
import secrets
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from gesture_db.errors import StudioError

T = TypeVar("T")

UNFINISHED_SUFFIX = ".unfinished"
WAITS_S = (0.005, 0.02, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()


def patiently(attempt: Callable[[], T]) -> T:
    """Windows refuses to replace a file that a reader or a scanner has open, or to open it meanwhile."""
    for wait_s in WAITS_S:
        with suppress(PermissionError):
            return attempt()
        time.sleep(wait_s)
    return attempt()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write at `path` into a message."""
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise StudioError(
            f"Could not write {path}: {reason}. Check that the folder exists, that you may write to it "
            "and that the disk has room, then try again."
        ) from error


@contextmanager
def replacing(path: Path, *, durably: bool = True) -> Iterator[Path]:
    """Yields a path to write aside. When the block succeeds, that file takes the place of `path`."""
    aside = path.with_name(f".{secrets.token_hex(4)}{UNFINISHED_SUFFIX}")
    with writing(path):
        try:
            yield aside
            moved_into_place(aside, path) if durably else patiently(lambda: aside.replace(path))
        finally:
            aside.unlink(missing_ok=True)


def save(path: Path, data: bytes) -> None:
    """Its folder is made if need be."""
    with replacing(path) as aside:
        path.parent.mkdir(parents=True, exist_ok=True)
        aside.write_bytes(data)


def moved_into_place(aside: Path, path: Path) -> None:
    with aside.open("rb+") as written:
        os.fsync(written.fileno())
    patiently(lambda: aside.replace(path))
    _sync_folder(path.parent)


def checksum_of(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _sync_folder(folder: Path) -> None:
    # Makes the rename itself durable. Windows and some network drives can't open or sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
