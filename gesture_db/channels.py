"""Channels and streams: what a sensor's numbers mean."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from gesture_db.body import HANDS, BodyPart, part_of_armband, parts_of_joints, side_of


class Kind(StrEnum):
    POSITION = "position"
    ORIENTATION = "orientation"
    ANGLE = "angle"
    ACCEL = "accel"
    GYRO = "gyro"
    EMG = "emg"
    VALUE = "value"
    EXTRA = "extra"  # A rough guess, such as "the hand is closed". It counts only where its part is chosen.


@dataclass(frozen=True)
class Channel:
    name: str
    kind: Kind = Kind.VALUE
    unit: str = ""
    part: BodyPart | None = None  # None: not on any one part, so it counts for every gesture.

    @property
    def source(self) -> str:
        """The joint or device: `hand_left` of `hand_left.x`, `emg.left` of `emg.left.0`."""
        return self.name.rpartition(".")[0] or self.name

    @property
    def axis(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(frozen=True)
class Stream:
    """Channels sampled together, in the role that they play in a project ("body", "right armband")."""

    role: str
    channels: tuple[Channel, ...]

    def __reduce__(self) -> tuple[type, tuple[str, tuple[Channel, ...]]]:
        # Without the cached names, which another thread may be adding while this one sends the stream.
        return Stream, (self.role, self.channels)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.channels)

    @cached_property
    def folded_names(self) -> tuple[str, ...]:
        """What is compared to find a channel: `HandLeft.x` in a file is a project's `hand_left.x`."""
        plain = (name.casefold().replace("_", "").replace(" ", "") for name in self.names)
        # A hand or armband with no side is the right one.
        folded = tuple(name.removeprefix("right").replace(".right.", ".") for name in plain)
        return folded if len(set(folded)) == len(folded) else self.names

    def lacking_in(self, other: Stream) -> list[str]:
        """The names of our channels that the other stream does not have."""
        present = set(other.folded_names)
        return [name for name, own in zip(self.names, self.folded_names, strict=True) if own not in present]

    @property
    def parts(self) -> frozenset[BodyPart]:
        return frozenset(channel.part for channel in self.channels if channel.part)

    @classmethod
    def named(cls, names: Sequence[str], role: str | None = None) -> Stream:
        """A stream whose kinds, body parts and (unless given) role are read from its channels' names."""
        channels = channels_named(names)
        return cls(role or _role_for(channels), channels)


_PREFIXES = {"accel": Kind.ACCEL, "gyro": Kind.GYRO, "emg": Kind.EMG}
QUATERNION_AXES = ("qw", "qx", "qy", "qz")


def channels_named(names: Sequence[str]) -> tuple[Channel, ...]:
    """Kinds and parts by name. A lone `.x`, or half a quaternion, is only a plain value."""
    known = set(names)
    bare = [Channel(name, _kind_of(Channel(name), known)) for name in names]
    jointed = (Kind.POSITION, Kind.ORIENTATION, Kind.ANGLE)
    parts = parts_of_joints(list({channel.source for channel in bare if channel.kind in jointed}))
    for channel in bare:
        if channel.kind is Kind.EMG or (channel.kind in (Kind.ACCEL, Kind.GYRO) and side_of(channel.source)):
            parts[channel.source] = part_of_armband(channel.source)
    return tuple(Channel(channel.name, channel.kind, part=parts.get(channel.source)) for channel in bare)


def _kind_of(channel: Channel, known: set[str]) -> Kind:
    prefix, dot, _ = channel.name.partition(".")
    if not dot:
        return Kind.VALUE
    if prefix in _PREFIXES:
        return _PREFIXES[prefix]

    def has(*axes: str) -> bool:
        return all(f"{channel.source}.{axis}" in known for axis in axes)

    if channel.axis in ("x", "y", "z") and has("x", "y"):
        return Kind.POSITION
    if channel.axis in QUATERNION_AXES and has(*QUATERNION_AXES):
        return Kind.ORIENTATION
    return Kind.ANGLE if channel.axis in ("pitch", "yaw", "roll") else Kind.VALUE


def _role_for(channels: Sequence[Channel]) -> str:
    kinds = {channel.kind for channel in channels}
    points = {channel.source: channel.part for channel in channels if channel.kind is Kind.POSITION}
    if len(points) == 1:
        return next(iter(points))
    if points:
        parts = set(points.values()) - {None}
        return "points" if not parts else "hand" if parts <= HANDS else "body"
    if Kind.EMG in kinds:
        return "muscles"
    return "values" if kinds <= {Kind.VALUE} else "motion"
