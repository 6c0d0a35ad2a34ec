"""Cues out as OSC."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field
from pythonosc.osc_message_builder import build_msg

from studio.sdk.outputs import Cue, Output, Send

from .endpoint import Address, Port, udp_socket


class OscOutput(Output):
    """Sends each gesture's name and similarity to show software, as OSC over UDP."""

    title = "OSC"

    host: str = Field("127.0.0.1", min_length=1, description="The computer that the show software runs on")
    port: Port = Field(12000, description="The port that it listens on")
    address: Address = Field("/gesture", description="The end of a held pose goes to this, plus /release")

    @contextmanager
    def open(self) -> Iterator[Send]:
        udp, target = udp_socket(self.host, self.port)

        def send(cue: Cue) -> str:
            label = cue.label.replace("\0", "")  # It would end the string early.
            if cue.released:
                udp.sendto(build_msg(f"{self.address}/release", [label]).dgram, target)
                return f"{self.address}/release {label}"
            udp.sendto(build_msg(self.address, [label, float(cue.similarity)]).dgram, target)
            return f"{self.address} {label} {cue.similarity:.2f}"

        with udp:
            yield send
