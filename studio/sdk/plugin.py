"""What sensors and outputs share: they are settings, written as a URL and shown as a form."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any, ClassVar, Self, get_origin
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from gesture_db.errors import StudioError
from studio.sdk.discovery import PluginKind, load_plugin

# A question mark starts the settings only before `name=`, so that a file's name may hold one.
_URL = re.compile(r"(?P<name>[\w.+-]+)(?::(?P<place>.*?))??(?:\?(?P<query>\w+=[^?]*))?", re.DOTALL)


class Plugin(BaseModel):
    """Fields are the settings. `name://HOST:PORT?field=value` and `name:VALUE?field=value` both set them."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    title: ClassVar[str] = ""  # Its name in the window, if not the one that it is registered under.
    actions: ClassVar[tuple[str, ...]] = ()  # Buttons in the window. A sensor gets each press as a request.
    guide: ClassVar[tuple[str, ...]] = ()  # Steps to take elsewhere first, shown above its form.
    set_up_first: ClassVar[bool] = False  # The window shows its form, rather than starting on the defaults.

    @classmethod
    def lacks(cls) -> list[str]:
        """What it needs that this computer doesn't have, each with how to get it. It must be quick."""
        return []

    @classmethod
    def from_url(cls, url: str) -> Self:
        """`name:VALUE` sets the first field."""
        _, place, query = _parts(url)
        settings: dict[str, Any] = {}
        if place.startswith("//") and "host" in cls.model_fields:
            settings |= _host_and_port(url, place)
        elif place:
            settings[next(iter(cls.model_fields), place)] = place.removeprefix("//")
        for name, value in parse_qsl(query, keep_blank_values=True):
            field = cls.model_fields.get(name)
            several = field is not None and get_origin(field.annotation) is tuple
            settings[name] = [*settings.get(name, ()), value] if several else value
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            first = error.errors()[0]
            reason = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
            raise StudioError(
                f'In {without_secrets(url)}, "{first["loc"][0] if first["loc"] else url}" cannot be used: '
                f"{reason}. "
                f"Correct it; the settings are: {', '.join(cls.model_fields) or 'none'}."
            ) from None


def lacking(modules: Sequence[str], remedy: str) -> list[str]:
    """For `Plugin.lacks`: the remedy, unless all the modules are installed. None is imported."""
    return [] if all(map(find_spec, modules)) else [remedy]


def plugin_from_url(kind: PluginKind, url: str) -> Any:
    return load_plugin(kind, plugin_name(url)).from_url(url)


def plugin_name(url: str) -> str:
    return _parts(url)[0].lower()


def url_for(name: str, settings: Mapping[str, Any]) -> str:
    """The URL for what was entered in a plugin's form."""
    rest, place = dict(settings), ""
    if "host" in rest and "port" in rest:
        host = str(rest.pop("host")).strip()
        place = f"//{f'[{host}]' if ':' in host else host}:{rest.pop('port')}"
    query = urlencode(rest, doseq=True, safe="/")
    return f"{name}:{place}{'?' if query else ''}{query}"


def without_secrets(url: str) -> str:
    """For messages and logs."""
    return re.sub(r"([?&](?:pass)?code=)[^&]*", r"\1…", url)


def describe_failure(url: str, error: Exception) -> str:
    """A plugin's own message if it has one for users."""
    if isinstance(error, StudioError):
        return str(error)
    return f"{url} failed ({type(error).__name__}: {error}). Check its connection and settings."


def _parts(url: str) -> tuple[str, str, str]:
    if not (parts := _URL.fullmatch(url.strip())):
        raise StudioError(f'"{url}" is not an address. Write one like osc://127.0.0.1:6448 or replay:FILE.')
    return parts["name"], parts["place"] or "", parts["query"] or ""


def _host_and_port(url: str, place: str) -> dict[str, Any]:
    try:
        parts = urlsplit(place)
        given = {"host": parts.hostname, "port": parts.port, "address": parts.path.rstrip("/") or None}
        if parts.query or parts.fragment:
            raise ValueError("settings are written ?name=value")
    except ValueError as error:
        raise StudioError(f"{url} is not an address ({error}). Write it as name://HOST:PORT.") from None
    return {name: value for name, value in given.items() if value is not None}
