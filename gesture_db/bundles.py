"""The files of a folder or a zip, alike."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from gesture_db import limits
from gesture_db.errors import StudioError

Opener = Callable[[], IO[bytes]]


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def files_in(path: Path, stack: ExitStack) -> dict[PurePosixPath, Opener]:
    """In order, without the hidden ones. They can be opened until `stack` closes."""
    found: dict[str, Opener]
    if path.is_dir():
        files = filter(Path.is_file, path.rglob("*"))
        found = {own.relative_to(path).as_posix(): partial(FileIO, own) for own in files}
    else:
        archive = stack.enter_context(ZipFile(path, metadata_encoding="utf-8"))
        members = [own for own in archive.infolist() if not own.is_dir()]
        if sum(own.file_size for own in members) > limits.MAX_ZIP_BYTES:
            raise StudioError(
                f"{path} unpacks to over {limits.MAX_ZIP_BYTES // 2**30} GiB. Import part of it."
            )
        found = {own.filename.replace("\\", "/").lstrip("/"): partial(archive.open, own) for own in members}
    return {name: found[text] for text in sorted(found) if not is_hidden(name := PurePosixPath(text))}


def is_hidden(name: PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts)


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turns a failure to read at `path` into a message."""
    try:
        yield
    except FileNotFoundError as error:
        raise StudioError(f"There is no file {error.filename}. Check its name and folder.") from None
    except OSError as error:
        raise StudioError(
            f"Could not read {error.filename or path}: {error.strerror}. Check its permissions."
        ) from None
    except (BadZipFile, UnicodeError, RuntimeError, NotImplementedError, zlib.error, EOFError) as error:
        raise StudioError(
            f"{path} can't be unpacked ({error}). Unpack it yourself, and use the folder."
        ) from None
