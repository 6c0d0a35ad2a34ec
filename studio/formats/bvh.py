"""Reading Biovision motion capture, as the places of its joints."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from gesture_db import limits
from gesture_db.channels import Stream
from gesture_db.takes import Chunk, Floats, Take
from studio.formats.sources import Source, numbers

_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    columns: dict[str, int] = field(default_factory=dict)  # By channel, in the order in which they apply.


def read(source: Source) -> list[Take]:
    with source.parsed_as("BVH file"):
        hierarchy, _, motion = source.text().partition("MOTION")
        joints, width = _joints(hierarchy.splitlines())
        _, count, _, _, step_s, *words = motion.replace(":", ": ").split()
        if len(words) != int(count) * width or not words:
            raise ValueError(f"it has {len(words) // width} of its {count} frames")
        if not 1e-5 < float(step_s) < 1e5 or int(count) * len(joints) > limits.MAX_CELLS // 40:
            raise ValueError("its frame time or length is past all likelihood")
        places = _places(joints, np.nan_to_num(numbers(words, 1).reshape(-1, width)))
    stream = Stream.named([f"{joint.name}.{axis}" for joint in joints for axis in "xyz"])
    track = Chunk(stream, np.arange(len(places), dtype=float) * float(step_s), places)
    return [Take((track,), source.title, name="1", source=str(source.path))]


def _joints(lines: list[str]) -> tuple[list[_Joint], int]:
    joints: list[_Joint] = []
    within: list[int | None] = []  # None: an end site, which is no joint.
    width, words = 0, (line.replace("{", " ").replace("}", " } ").split() for line in lines)
    for key, *rest in filter(None, words):
        if (key := key.upper()) in ("ROOT", "JOINT"):
            name = "_".join(rest).rpartition(":")[2].replace(".", "_")
            if (
                not name
                or any(own.name == name for own in joints)
                or 3 * len(joints) + 3 > limits.MAX_CHANNELS
            ):
                raise ValueError(f"it needs up to {limits.MAX_CHANNELS // 3} joints, each with its own name")
            joints.append(_Joint(name, within[-1] if within else None))
            within.append(len(joints) - 1)
        elif key == "END":
            within.append(None)
        elif key == "}":
            del within[-1 - len(rest) :]
        elif key == "OFFSET" and within[-1] is not None:
            joints[-1].offset = np.nan_to_num(numbers(rest, 3)[0])
        elif key == "CHANNELS":
            names = [own.lower() for own in rest[1:]]
            if len(set(names) & _CHANNELS) != len(names) or len(names) != int(rest[0]):
                raise ValueError(f"the channels of {joints[-1].name} are unknown")
            joints[-1].columns, width = (
                {name: width + at for at, name in enumerate(names)},
                width + len(names),
            )
    return joints, width


def _places(joints: list[_Joint], frames: Floats) -> Floats:
    places: list[Floats] = []
    turns: list[Rotation] = []
    for joint in joints:
        place, turn = np.tile(joint.offset, (len(frames), 1)), Rotation.identity(len(frames))
        for name, column in joint.columns.items():
            if name.endswith("position"):
                place[:, "xyz".index(name[0])] = frames[:, column]
            else:
                turn = turn * Rotation.from_euler(name[0], frames[:, [column]], degrees=True)
        if joint.parent is not None:
            place, turn = places[joint.parent] + turns[joint.parent].apply(place), turns[joint.parent] * turn
        places.append(place)
        turns.append(turn)
    return np.hstack(places)
