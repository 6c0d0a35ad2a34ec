"""Ending a command tidily on Ctrl+C."""

from __future__ import annotations

import signal
from collections.abc import Callable


def stop_signals(at_once: Callable[[], bool] = lambda: False) -> Callable[[], bool]:
    """Gives whether SIGINT, SIGTERM or Windows' Ctrl+Break has come. While `at_once`, each exits instead."""
    stops = []

    def stop(number: int, _: object) -> None:
        stops.append(number)
        if at_once():
            raise SystemExit(0)

    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGINT)):
        signal.signal(number, stop)
    return lambda: bool(stops)
