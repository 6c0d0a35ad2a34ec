"""Trained parts are dataclasses of arrays. This stores them as named arrays, by their annotations."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from studio.sdk.models import Arrays

T = TypeVar("T")


def packed(part: Any, name: str) -> dict[str, NDArray[Any]]:
    if is_dataclass(part):
        inner = {field.name: getattr(part, field.name) for field in fields(part)}
    elif isinstance(part, tuple):
        inner = {"length": len(part), **{str(at): own for at, own in enumerate(part)}}
    else:
        return {name: np.asarray(part)}
    return {key: array for own in inner for key, array in packed(inner[own], f"{name}.{own}").items()}


def unpacked(kind: type[T], arrays: Arrays, name: str) -> T:
    """The class is always the caller's choice, and never the file's."""
    return _unpacked(kind, arrays, name)


def _unpacked(kind: Any, arrays: Arrays, name: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(*(_unpacked(hints[f.name], arrays, f"{name}.{f.name}") for f in fields(kind)))
    if get_origin(kind) is tuple:
        length = int(arrays[f"{name}.length"])
        return tuple(_unpacked(get_args(kind)[0], arrays, f"{name}.{at}") for at in range(length))
    plain = isinstance(kind, type) and issubclass(kind, int | float | str)
    return kind(arrays[name].item()) if plain else arrays[name]
