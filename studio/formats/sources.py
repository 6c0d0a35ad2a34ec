"""A file to be read, whether it lies on disk or in a zip."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from xml.etree.ElementTree import ParseError

import numpy as np

from gesture_db import limits
from gesture_db.bundles import Opener
from gesture_db.channels import Stream
from gesture_db.errors import StudioError
from gesture_db.takes import Chunk, Floats

START_BYTES = 4096


@dataclass(frozen=True)
class Source:
    path: PurePath
    opener: Opener

    @property
    def title(self) -> str:
        return PurePath(self.path.name.removesuffix(".lz")).stem

    def start(self) -> str:
        """Enough to tell what it is."""
        with self.opener() as file:
            return file.read(START_BYTES).decode("utf-8-sig", "replace").lstrip()

    def data(self) -> bytes:
        with self.opener() as file:
            if len(data := file.read(limits.MAX_NATIVE_BYTES + 1)) > limits.MAX_NATIVE_BYTES:
                raise self.error(
                    f"it is over {limits.MAX_NATIVE_BYTES // 2**20} MB. Split it into smaller files."
                )
        return data

    def text(self) -> str:
        try:
            return self.data().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise self.error("this is not UTF-8 text. Save it as UTF-8, then try again.") from None

    def error(self, problem: str) -> StudioError:
        return StudioError(f"{self.path}: {problem}")

    @contextmanager
    def parsed_as(self, kind: str) -> Iterator[None]:
        """A parser says what is wrong with a ValueError, or just trips over it."""
        try:
            yield
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            ParseError,
            RecursionError,
        ) as error:
            why = f" ({str(error)[:120]})" if type(error) is ValueError else ""
            raise self.error(f"this {kind} is cut off or damaged{why}. Save or copy it again.") from error

    def steady(self, stream: Stream, rows: Floats, rate_hz: float | None) -> Chunk:
        """For rows that come without times."""
        if rate_hz is None:
            raise self.error(
                "it has no times. Give the number of frames a second, with --rate HZ or in the preview."
            )
        return Chunk(stream, np.arange(len(rows)) / rate_hz, rows)


def numbers(words: list[str], width: int) -> Floats:
    if not 0 < width <= limits.MAX_CHANNELS + 2:
        raise ValueError(f"it has {width} channels, and from 1 to {limits.MAX_CHANNELS} are possible")
    if not words or len(words) % width:
        raise ValueError(f"{len(words)} numbers don't make frames of {width}")
    rows = np.array(words, float).reshape(-1, width)
    return np.where(np.isfinite(rows), rows, np.nan)


def inputs(count: int) -> Stream:
    """Nameless numbers, named as the OSC sensor names them."""
    return Stream.named([f"input {number + 1}" for number in range(count)])
