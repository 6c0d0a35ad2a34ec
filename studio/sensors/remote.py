"""A sensor on another computer."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import zmq
from pydantic import Field, field_validator

from gesture_db.errors import StudioError
from studio.sdk.network import ListeningSensor, port_in_use
from studio.sdk.sensors import SensorHost
from studio.sensors import link
from studio.sensors.isolation import hosted
from studio.sensors.receiving import HANG_S, Receiver
from studio.sensors.sending import Sender

PORT = 6450


class Remote(ListeningSensor):
    """A sensor that is plugged into another computer, such as a Kinect on a Windows PC."""

    title = "Another computer"
    in_engine = True

    port: int = Field(PORT, ge=1, le=65535, description="The port to listen on")
    code: str = Field(
        default_factory=link.new_code, description="Only a computer that is given this can send"
    )

    @field_validator("code")
    @classmethod
    def _hard_to_guess(cls, code: str) -> str:
        if len(link.plain_code(code)) < link.CODE_LETTERS:
            raise ValueError(f"a code has at least {link.CODE_LETTERS} letters and digits")
        return code

    def run(self, host: SensorHost) -> Iterator[Any]:
        with link.host_socket(self.code) as socket:
            try:
                socket.bind(f"tcp://{self.interface}:{self.port}")
            except zmq.ZMQError as error:
                if error.errno == zmq.EADDRINUSE:
                    raise port_in_use(self.port, self.interface) from None
                raise StudioError(f"Could not listen on port {self.port}: {error}. Choose another.") from None
            receiver = Receiver(host, socket)
            command = f"gesture-studio send SENSOR --to {{computer}}:{self.port}"
            code = link.plain_code(self.code)
            directions = self.directions(f"On the other computer, run: {command} --code {code}")
            while True:
                reading = receiver.read()
                if host.now_s() > receiver.heard_s + HANG_S:
                    host.warn(directions)
                    reading = None
                yield reading


def send_to_studio(
    url: str, to: str, code: str, say: Callable[[str], object], stopping: Callable[[], bool]
) -> None:
    """The other end. It says each change in how things stand."""
    if not (parts := re.fullmatch(r"([\w.-]+)(?::(\d{1,5}))?", to.strip())):
        raise StudioError(f'"{to}" is not an address. Write it as HOST:PORT, such as 192.168.1.20:{PORT}.')
    sender = Sender(url, hosted(url), None, f"{parts[1]}:{parts[2] or PORT}", code)
    said, looked_s = "", time.monotonic()

    def report() -> bool:
        nonlocal said, looked_s
        if time.monotonic() > looked_s + 0.5:
            looked_s, news = time.monotonic(), sender.runner.status().problem or f"Sending {url} to {to}."
            if not sender.is_accepted:
                news = f"Waiting for {to}. Check the code, and that the studio there allows other devices."
            if news != said:
                say(said := news)
        return stopping()

    sender.run(report)
