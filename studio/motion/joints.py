"""The tracked points among a stream's channels. It needs no compiled code, so the window can use it."""

from __future__ import annotations

from dataclasses import dataclass

from gesture_db.body import BodyPart, words
from gesture_db.channels import Kind, Stream


@dataclass(frozen=True)
class Point:
    name: str
    columns: tuple[int, ...]  # Of x, y and perhaps z.
    part: BodyPart | None

    def named(self, *any_of: str) -> bool:
        return not set(any_of).isdisjoint(words(self.name))


def points_of(stream: Stream) -> list[Point]:
    found: dict[str, dict[str, int]] = {}
    for column, channel in enumerate(stream.channels):
        if channel.kind is Kind.POSITION:
            found.setdefault(channel.source, {})[channel.axis] = column
    columns = {name: tuple(axes[axis] for axis in sorted(axes)) for name, axes in found.items()}
    return [Point(name, own, stream.channels[own[0]].part) for name, own in columns.items()]
