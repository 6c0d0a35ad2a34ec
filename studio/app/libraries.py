"""Transfers to and from a shared library, whose address this computer remembers."""

from __future__ import annotations

from pathlib import Path

from gesture_db.errors import StudioError
from gesture_db.library import Library
from gesture_db.records import Manifest
from gesture_db.sharing import Moved, SharedLibrary
from studio.app.machine import last_library, remember_library
from studio.sdk import extras
from studio.sdk.jobs import Job


def push(library: Library, url: str, job: Job | None) -> Moved:
    library.refresh()
    moved = (shared := _opened(library, url)).push(library, (job or Job()).report)
    remember_library(library.manifest.id, shared.name)
    return moved


def fetch(library: Library, url: str, job: Job | None) -> tuple[list[Manifest], Moved]:
    """Brings the files. The manifests are yet to be joined."""
    manifests = (shared := _opened(library, url)).states()
    moved = shared.fetch(manifests, library.path, (job or Job()).report)
    remember_library(library.manifest.id, shared.name)
    return manifests, moved


def _opened(library: Library, url: str) -> SharedLibrary:
    if not (url := url or last_library(library.manifest.id)):
        raise StudioError("Give the library's address: a shared folder, or a URL such as s3://bucket/name.")
    if url.startswith("s3://"):
        extras.require("s3")
    if "://" not in url:
        url = str(folder := Path(url).expanduser().resolve())
        if folder.is_relative_to(library.path.resolve()) or Library.exists(folder):
            raise StudioError(f"{url} is a project, and a library needs a folder of its own. Choose another.")
    return SharedLibrary(url)
