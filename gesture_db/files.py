"""Writing a file so that a kill or a power cut leaves either the old one or the new one."""

from __future__ import annotations

import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gesture_db.errors import StudioError

UNFINISHED_SUFFIX = ".unfinished"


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
            moved_into_place(aside, path) if durably else aside.replace(path)
        finally:
            aside.unlink(missing_ok=True)


def moved_into_place(aside: Path, path: Path) -> None:
    with aside.open("rb+") as written:
        os.fsync(written.fileno())
    aside.replace(path)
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
