"""The twelve body parts, and which one a joint's name points to."""

from __future__ import annotations

import re
from enum import StrEnum


class BodyPart(StrEnum):
    TRUNK = "trunk"
    HEAD = "head"
    LEFT_ARM = "left arm"
    RIGHT_ARM = "right arm"
    LEFT_LEG = "left leg"
    RIGHT_LEG = "right leg"
    LOWER_LEFT_ARM = "lower left arm"
    UPPER_LEFT_ARM = "upper left arm"
    LOWER_RIGHT_ARM = "lower right arm"
    UPPER_RIGHT_ARM = "upper right arm"
    LEFT_HAND = "left hand"
    RIGHT_HAND = "right hand"

    @property
    def mirrored(self) -> BodyPart:
        return BodyPart(other_side(self.value))


HANDS = frozenset({BodyPart.LEFT_HAND, BodyPart.RIGHT_HAND})

FINGER_WORDS = {"index", "middle", "ring", "pinky", "little"}
_HAND = FINGER_WORDS | {"palm", "thumb", "wrist", "hand"}
_ARM = {"shoulder", "collar", "clavicle", "elbow", "arm", "forearm"} | _HAND
_LEG = {"hip", "thigh", "knee", "leg", "shin", "ankle", "heel", "foot", "toe"}
_HEAD = {"head", "neck", "nose", "eye", "ear", "mouth"}
_TRUNK = {"spine", "hip", "hips", "pelvis", "chest", "torso", "shoulder", "waist"}


def words(name: str) -> list[str]:
    """`HandTipLeft`, `hand_tip_left` and `hand tip.left` are the same three words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def side_of(name: str) -> str | None:
    found = set(words(name))
    return "left" if found & {"left", "l"} else "right" if found & {"right", "r"} else None


def other_side(name: str) -> str:
    """The same name with left and right exchanged."""
    swaps = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}
    return re.sub("|".join(swaps), lambda side: swaps[side[0]], name)


def parts_of_joints(joints: list[str]) -> dict[str, BodyPart | None]:
    """The part of each joint of one sensor. A wrist belongs to the hand only where fingers are tracked."""
    fingered = {side_of(joint) for joint in joints if FINGER_WORDS & set(words(joint))}
    armed = {side_of(joint) for joint in joints if "shoulder" in words(joint)}
    return {joint: _part_of_joint(joint, fingered, armed) for joint in joints}


def _part_of_joint(joint: str, fingered: set[str | None], armed: set[str | None]) -> BodyPart | None:
    found, side = set(words(joint)), side_of(joint)
    if side in fingered and found & _HAND and not (side in armed and found & {"wrist", "hand"}):
        return BodyPart(f"{side or 'right'} hand")
    if found & _HEAD:
        return BodyPart.HEAD
    if side and found & _ARM:
        return BodyPart(f"{side} arm")
    if side and found & _LEG:
        return BodyPart(f"{side} leg")
    return BodyPart.TRUNK if found & _TRUNK else None


def part_of_armband(name: str) -> BodyPart:
    """An armband is on the right forearm unless its name says otherwise."""
    return BodyPart(f"{'upper' if 'upper' in words(name) else 'lower'} {side_of(name) or 'right'} arm")
