"""Finding plugins by entry point. Listing them imports none."""

from __future__ import annotations

from importlib.metadata import entry_points
from typing import Any, Literal

from gesture_db.errors import StudioError

PluginKind = Literal["sensor", "output", "model"]


def plugin_names(kind: PluginKind) -> list[str]:
    return sorted(entry_points(group=f"studio.{kind}s").names)


def load_plugin(kind: PluginKind, name: str) -> Any:
    """The class that is registered under `name`."""
    found = entry_points(group=f"studio.{kind}s", name=name)
    if not found:
        raise StudioError(
            f'There is no {kind} called "{name}". Choose from: {", ".join(plugin_names(kind))}.'
        )
    try:
        return found[name].load()
    except Exception as error:
        raise StudioError(f'The {kind} "{name}" could not be loaded ({error}). Install it again.') from error
