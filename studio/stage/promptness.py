"""Settings for a process whose first duty is sending cues."""

from __future__ import annotations

import gc
import sys


def favour_cues() -> None:
    """Call once everything is loaded."""
    # By default a thread that has a row to match may wait 5 ms for a busy one to let go of the interpreter.
    sys.setswitchinterval(0.0005)
    # Otherwise a full collection walks through every imported module, for tens of milliseconds.
    gc.freeze()
