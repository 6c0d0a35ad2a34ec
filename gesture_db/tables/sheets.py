"""From a file on disk to the text of its tables."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path

from gesture_db import limits
from gesture_db.errors import StudioError

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BLOCK_BYTES = 2**24


@dataclass(frozen=True)
class Sheet:
    source: str  # How messages name it.
    title: str  # The label of its takes, if it has no label column.
    text: bytes  # UTF-8.
    names: tuple[
        str, ...
    ] = ()  # Headings to use in place of its own, if it has any. An empty one leaves a column out.

    def error(self, problem: str, line: int | None = None, column: str | None = None) -> StudioError:
        place = (f", line {line}" if line else "") + (f', column "{column}"' if column else "")
        return StudioError(f"{self.source}{place}: {problem}")

    def not_text(self) -> StudioError:
        return self.error('this is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx, then try again.')


def too_large(source: object, limit: str) -> StudioError:
    return StudioError(
        f"{source} has more than {limit}, the most for one table. Split it into smaller files."
    )


def sheets_of(path: Path) -> list[Sheet]:
    title = Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem
    try:
        with path.open("rb") as file:
            start = file.peek(4)
            if start.startswith(_ZIP):
                from gesture_db.tables.workbooks import read_workbook

                return read_workbook(file, str(path), title)
            if start.startswith(_OLD_EXCEL):
                raise StudioError(f"{path} is an old or locked Excel file. Save it as .xlsx or as CSV.")
            _check_size(path, path.stat().st_size)
            text = _unpacked(file, path) if start.startswith(_GZIP) else path.read_bytes()
    except FileNotFoundError:
        raise StudioError(f"There is no file {path}. Check its name and folder.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise StudioError(f"{path} is cut off or damaged. Copy or save it again.") from None
    except OSError as error:
        if path.is_dir():
            raise StudioError(f"{path} is a folder. Name the table files in it instead.") from None
        raise StudioError(f"Could not read {path}: {error.strerror}. Check its permissions.") from error
    return [Sheet(str(path), title, text.removeprefix(codecs.BOM_UTF8))]


def _unpacked(file: io.BufferedReader, path: Path) -> bytes:
    with gzip.open(file) as packed:
        # A large file is measured before any more of it is kept, so that refusing it takes no memory.
        text = packed.read(_BLOCK_BYTES * 4)
        size = len(text)
        while block := packed.read(_BLOCK_BYTES):
            size += len(block)
            _check_size(path, size)
        if size > len(text):
            packed.seek(0)
            return packed.read()
    _check_size(path, size)
    return text


def _check_size(path: Path, size: int) -> None:
    if size > limits.MAX_TEXT_BYTES:
        raise too_large(path, f"{limits.MAX_TEXT_BYTES / 2**30:g} GiB of text")
