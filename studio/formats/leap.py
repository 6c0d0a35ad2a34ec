"""Leap Motion recordings: WebSocket frames as JSON, and those of LeapJS Playback."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any

import numpy as np

from gesture_db.channels import Stream
from gesture_db.takes import Chunk, Take
from studio.formats.lz_string import unpacked
from studio.formats.sources import Source
from studio.tracking.joints import hand_channels
from studio.tracking.leap import hands_of


def read(source: Source) -> list[Take]:
    seen: dict[str, list[list[float]]] = {}
    with source.parsed_as("Leap recording"):
        text = source.text().strip()
        whole = json.loads(text if text[:1] in "{[" else unpacked(text))
        frames = whole if isinstance(whole, list) else whole.get("data") or whole["frames"]
        if isinstance(frames[0], list):
            frames = [_named(frames[0], frame) for frame in frames[1:]]
        for time_s, hands in map(hands_of, map(_with_finger_types, frames)):
            for side, row in hands.items():
                seen.setdefault(side, []).append([time_s, *row])
        rows = {side: np.array(own, float) for side, own in seen.items()}
        if any(
            np.isinf(own).any() or not (np.diff(own[:, 0]) >= 0).all() or np.isnan(own[0, 0])
            for own in rows.values()
        ):
            raise ValueError("its times go backwards, or a number is infinite")
    if not rows:
        raise source.error("no hand is in view in it. Record it again.")
    tracks = (
        Chunk(Stream(f"{side} hand", tuple(hand_channels(side))), own[:, 0], own[:, 1:])
        for side, own in rows.items()
    )
    take = Take(tuple(tracks), source.title, name="1", source=str(source.path))
    return [take.shifted(-take.start_s)]


def _named(names: list[Any], values: list[Any]) -> dict[str, Any]:
    """Playback's second format gives the names once, and then only values."""
    frame: dict[str, Any] = {}
    for name, value in zip(names, values, strict=True):
        if isinstance(name, str):
            frame[name] = value
        else:
            ((key, inner),) = name.items()
            frame[key] = [_named(inner[0], own) for own in value] if isinstance(inner[0], list) else value
    return frame


def _with_finger_types(frame: dict[str, Any]) -> dict[str, Any]:
    """Where they are not given, each hand's fingers come thumb first."""
    counts = Counter[int]()
    for finger in frame["pointables"]:
        finger.setdefault("type", counts[finger["handId"]])
        counts[finger["handId"]] += 1
    return frame
