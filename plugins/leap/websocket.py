"""The tracking service's WebSocket protocol, version 6."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from gesture_db.errors import StudioError
from studio.sdk.sensors import SensorHost

PORT = 6437
ADVICE = (
    "No Leap tracking service was found. Install and start Ultraleap's software. With version 5 or later, "
    "also build its Python bindings (ultraleap/leapc-python-bindings) or run UltraleapTrackingWebSocket."
)
SILENT_S = 3.0
_JOINTS = ("carpPosition", "mcpPosition", "pipPosition", "dipPosition", "btipPosition")
_LOST = [float("nan")] * 3

Hands = tuple[float, dict[str, list[float]]]  # Seconds on the service's clock, and each side's row.


def frames(host: SensorHost, port: int, mounted: str) -> Iterator[Hands | None]:
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import connect

    try:
        with connect(
            f"ws://127.0.0.1:{port}/v6.json",
            proxy=None,
            compression=None,
            ping_interval=None,
            open_timeout=2,
            close_timeout=0.2,
        ) as service:
            for option in ({"background": True}, {"focused": True}, {"optimizeHMD": mounted == "head"}):
                service.send(json.dumps(option))
            heard_s = host.now_s()
            while host.now_s() < heard_s + SILENT_S:
                try:
                    hands = hands_in(service.recv(0.2))
                except TimeoutError:
                    hands = None
                heard_s = host.now_s() if hands else heard_s
                yield hands
    except (OSError, WebSocketException) as error:
        raise StudioError(ADVICE) from error
    raise StudioError("The Leap service is running, but its controller sends nothing. Plug it in.")


def hands_in(message: str | bytes) -> Hands | None:
    """None for anything but a whole frame."""
    try:
        frame = json.loads(message)
        rows = {hand["type"]: _row(hand, frame["pointables"]) for hand in frame["hands"]}
        return frame["timestamp"] / 1e6, {side: rows[side] for side in ("right", "left") if side in rows}
    except (ValueError, KeyError, TypeError):
        return None


def _row(hand: dict[str, Any], pointables: list[dict[str, Any]]) -> list[float]:
    fingers = {own["type"]: own for own in pointables if own["handId"] == hand["id"] and not own.get("tool")}
    joints = [hand["palmPosition"], hand.get("wrist") or fingers.get(2, {}).get("carpPosition", _LOST)]
    for kind in range(5):
        finger = fingers.get(kind, {})
        finger.setdefault("btipPosition", finger.get("tipPosition", _LOST))
        joints += [finger.get(name, _LOST) for name in _JOINTS[kind == 0 :]]
    return [float(value) for x, y, z in (*joints, hand.get("elbow", _LOST)) for value in (x, y, z)]
