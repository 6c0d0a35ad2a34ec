"""What the OSC sensor and output have in common."""

from __future__ import annotations

import errno
import socket
from typing import Annotated, Any

from pydantic import Field

from gesture_db.errors import StudioError
from studio.sdk.network import port_in_use

LARGEST_PACKET = 65535

Port = Annotated[int, Field(ge=1, le=65535)]
Address = Annotated[str, Field(pattern=r"^(/[^\s\x00/#*,?\[\]{}]+)+$")]


def udp_socket(host: str, port: int) -> tuple[socket.socket, Any]:
    """A socket of the right family, and the address to bind it or send to."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise StudioError(
            f'No computer called "{host}" was found. Check the name, or use its IP address.'
        ) from error
    # Show software mostly listens on IPv4 alone, though "localhost" may give IPv6 first.
    family, kind, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return socket.socket(family, kind), address


def listening_socket(host: str, port: int) -> socket.socket:
    udp, address = udp_socket(host, port)
    try:
        udp.bind(address)
    except OSError as error:
        udp.close()
        if error.errno == errno.EADDRINUSE:
            raise port_in_use(port, host) from None
        raise StudioError(
            f"Could not listen on {host}, port {port}: {error.strerror}. "
            "Use one of this computer's own addresses, and a port above 1023."
        ) from None
    udp.settimeout(0.1)
    return udp
