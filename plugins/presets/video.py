"""Resolume and TouchDesigner."""

from __future__ import annotations

from typing import ClassVar

from pydantic import Field

from studio.sdk.outputs import Cue

from ..osc.output import AnyMessage, OscMessage, OscOutputBase, Said, segment
from ..wire import Port


class Clip(OscMessage):
    layer: int = Field(1, ge=1, description="From the bottom")
    clip: int = Field(1, ge=1, description="From the left")

    def said(self, cue: Cue) -> list[Said]:
        return [(f"/composition/layers/{self.layer}/clips/{self.clip}/connect", [press]) for press in (1, 0)]


class Column(OscMessage):
    column: int = Field(1, ge=1, description="From the left")

    def said(self, cue: Cue) -> list[Said]:
        return [(f"/composition/columns/{self.column}/connect", [press]) for press in (1, 0)]


class Opacity(OscMessage):
    layer: int = Field(1, ge=1, description="From the bottom")
    opacity: float = Field(1, ge=0, le=1, description="From 0 to 1")

    def said(self, cue: Cue) -> list[Said]:
        return [
            (
                f"/composition/layers/{self.layer}/video/opacity",
                [float(self.opacity if cue.value is None else cue.value)],
            )
        ]


class Resolume(OscOutputBase):
    """Plays Resolume's clips and columns, and fades its layers."""

    title = "Resolume"
    guide = (
        "In Resolume, open Preferences > OSC.",
        "Turn on OSC Input, and check that its port is this one.",
    )
    messages: ClassVar = {
        "Play clip": Clip,
        "Play column": Column,
        "Layer opacity": Opacity,
        "OSC message": AnyMessage,
    }

    port: Port = Field(7000, description="Resolume's incoming port")


class Channel(OscMessage):
    sustained = True

    channel: str = Field("{gesture}", min_length=1, description="Its name in the OSC In CHOP")

    def said(self, cue: Cue) -> list[Said]:
        address = f"/{segment(cue.fill(self.channel))}"
        if cue.value is not None:
            return [(address, [float(cue.value)])]
        return [
            (address, [level]) for level in ([0.0] if cue.released else [1.0] if cue.held else [1.0, 0.0])
        ]


class TouchDesigner(OscOutputBase):
    """Each gesture is a channel that goes to 1 and back to 0."""

    title = "TouchDesigner"
    announces = True
    guide = (
        "In TouchDesigner, add an OSC In CHOP.",
        "Set its Network Port to this one.",
        "Turn on its queue, so that it sees a 1 that is followed at once by 0.",
    )
    messages: ClassVar = {"Channel": Channel, "OSC message": AnyMessage}

    port: Port = Field(10000, description="The OSC In CHOP's port")

    def announcement(self, cue: Cue) -> list[Said]:
        return Channel().said(cue)
