"""For sensors that other devices send to."""

from __future__ import annotations

import socket

from pydantic import Field

from gesture_db.errors import StudioError
from studio.sdk.sensors import Sensor


class ListeningSensor(Sensor):
    """Listens on this computer alone until the user allows other devices."""

    set_up_first = True

    allow_other_devices: bool = Field(False, description="Let other devices on this network send to it")

    @property
    def interface(self) -> str:
        return "0.0.0.0" if self.allow_other_devices else "127.0.0.1"

    def directions(self, how: str) -> str:
        """What to tell the user while nothing has arrived. `{computer}` in `how` stands for this one."""
        if not self.allow_other_devices:
            return "Only this computer can send to it. Add it again with “Allow other devices” on."
        addresses = own_addresses()
        others = f" This computer is also {', '.join(addresses[1:])}." if addresses[1:] else ""
        return how.format(computer=next(iter(addresses), socket.gethostname())) + others


def own_addresses() -> list[str]:
    """Those by which other devices may reach this computer."""
    import psutil

    cards = psutil.net_if_addrs().values()
    found = (own.address for card in cards for own in card if own.family == socket.AF_INET)
    return [address for address in found if not address.startswith(("127.", "169.254."))]


def port_in_use(port: int, host: str) -> StudioError:
    return StudioError(
        f"Port {port} on {host} is in use. Close the program that is listening there "
        "(another studio, or Wekinator), or choose another port."
    )
