"""Cues out as OSC."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import ClassVar, Literal
from urllib.parse import quote

from pydantic import Field, field_validator
from pythonosc import slip
from pythonosc.osc_message_builder import build_msg

from studio.sdk.outputs import Connection, Cue, Message, Output

from ..wire import Host, Port, Tcp, Udp, Wired
from .endpoint import Address

Transport = Literal["udp", "tcp", "tcp 1.0"]
Argument = str | int | float
Said = tuple[str, Sequence[Argument]]


def segment(text: str) -> str:
    """Text as one part of an address, with nothing left in it that OSC gives a meaning to."""
    return quote(text, safe="")


class OscMessage(Message):
    def said(self, cue: Cue) -> list[Said]:
        raise NotImplementedError


class AnyMessage(OscMessage):
    address: str = Field("/cue", description="Such as /light/1. {gesture} stands for the gesture's name")
    arguments: str = Field("", description='Such as: 1 0.5 "some text" {gesture} {similarity} {value}')

    @field_validator("address")
    @classmethod
    def _is_address(cls, address: str) -> str:
        if not re.fullmatch(r"/[^\s\x00]*", address):
            raise ValueError("an address starts with / and has no spaces")
        return address

    @field_validator("arguments")
    @classmethod
    def _has_whole_quotes(cls, arguments: str) -> str:
        shlex.split(arguments, posix=False)
        return arguments

    def said(self, cue: Cue) -> list[Said]:
        words = shlex.split(self.arguments, posix=False) or ["{value}"] * (cue.value is not None)
        return [(cue.fill(self.address, segment), [_argument(word, cue) for word in words])]


def _argument(word: str, cue: Cue) -> Argument:
    """Its type comes from what was typed, so a gesture called 7 is still text."""
    if word in ("{value}", "{similarity}"):
        return float(cue.fill(word))
    if re.fullmatch(r"[+-]?\d{1,9}", word):
        return int(word)
    if re.fullmatch(r"[+-]?(\d{1,20}\.\d*|\.\d+)", word):
        return float(word)
    return cue.fill(word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "\"'" else word)


class OscConnection(Wired):
    def __init__(self, output: OscOutputBase) -> None:
        super().__init__((Udp if output.route == "udp" else Tcp)(output.host, output.port))
        self._output = output

    def send(self, cue: Cue) -> str:
        said = (
            cue.message.said(cue) if isinstance(cue.message, OscMessage) else self._output.announcement(cue)
        )
        return "; ".join(self.say(*own) for own in said)

    def say(self, address: str, arguments: Sequence[Argument] = ()) -> str:
        # A NUL would end a string early.
        clean = [own.replace("\0", "") if isinstance(own, str) else own for own in arguments]
        packet = build_msg(address, clean).dgram
        if self._output.route != "udp":
            packet = (
                slip.encode(packet)
                if self._output.route == "tcp"
                else len(packet).to_bytes(4, "big") + packet
            )
        self.wire.write(packet)
        return " ".join([address, *(f"{own:.2f}" if isinstance(own, float) else str(own) for own in clean)])


class OscOutputBase(Output):
    host: Host = "127.0.0.1"
    port: Port

    @property
    def route(self) -> Transport:
        return "udp"

    def announcement(self, cue: Cue) -> list[Said]:
        return []

    def open(self) -> Connection:
        return OscConnection(self)


class OscOutput(OscOutputBase):
    """Any program that takes OSC. A gesture with no cue of its own is sent with its name and similarity."""

    title = "OSC"
    announces = True
    messages: ClassVar = {"OSC message": AnyMessage}

    port: Port = Field(12000, description="The port that it listens on")
    address: Address = Field("/gesture", description="The end of a held pose goes to this, plus /release")
    transport: Transport = Field("udp", description="tcp is OSC 1.1, with SLIP; tcp 1.0 sends lengths")

    @property
    def route(self) -> Transport:
        return self.transport

    def announcement(self, cue: Cue) -> list[Said]:
        if cue.written:
            return [("/text", [cue.label])]
        return [
            (f"{self.address}/release", [cue.label])
            if cue.released
            else (self.address, [cue.label, float(cue.similarity)])
        ]
