"""How a sensor is doing, in terms that can be shown."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from gesture_db.channels import Stream


class Health(StrEnum):
    STARTING = "starting"
    WAITING = "waiting"  # Open, but nothing is arriving.
    LIVE = "live"
    FAILED = "failed"  # It is tried again until it works or is removed.
    FINISHED = "finished"  # A file has played to its end.


@dataclass(frozen=True)
class SensorStatus:
    id: str
    url: str
    plugin: str
    health: Health
    streams: tuple[Stream, ...] = ()  # In the roles that they fill.
    rate_hz: float = 0.0  # Of its fastest stream.
    problem: str = ""  # With its remedy.
    usable: bool = True  # False: the model needs channels that no sensor is giving.
    gives_movement: bool = True

    @property
    def is_awaited(self) -> bool:
        """It should be giving movement that can be used, and is not."""
        return self.gives_movement and not (self.health is Health.LIVE and self.usable)
