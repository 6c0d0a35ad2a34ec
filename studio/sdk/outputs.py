"""The contract for outputs. Register one under the entry point group `studio.outputs`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from studio.sdk.plugin import Plugin


@dataclass(frozen=True)
class Cue:
    label: str
    similarity: float  # 0 to 1; 0 for a release.
    released: bool = False  # A held pose has ended.


Send = Callable[[Cue], str]
"""Sends one cue, and returns what was sent, in words for the log."""


class Output(Plugin, ABC):
    """Somewhere for cues to go. It has a thread of its own, so it may block; if it raises, it is reopened."""

    @abstractmethod
    def open(self) -> AbstractContextManager[Send]:
        """Connect, for as long as the context lasts."""
