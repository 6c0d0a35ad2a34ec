"""Libraries that only some models need."""

from __future__ import annotations

from importlib.util import find_spec

from gesture_db.errors import StudioError


def require(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise StudioError(
            f"This model needs {' and '.join(missing)}. Choose the model auto, or install what is missing "
            f'from Gesture Studio\'s folder with: pip install ".[{extra}]"'
        )
