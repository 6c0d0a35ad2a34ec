"""The trained model in a project, kept with a fingerprint of what it was trained from."""

from __future__ import annotations

import hashlib
import zipfile
from pathlib import Path

import numpy as np

from gesture_db.files import replacing
from gesture_db.records import Manifest, alive
from studio.sdk.models import Model, Recogniser

_FINGERPRINT = "__fingerprint__"


def fingerprint(manifest: Manifest, name: str, recogniser: Recogniser) -> str:
    """Changes with anything that training reads. Recordings never change, so their ids stand for them."""
    digest = hashlib.sha256(f"{name} {recogniser.version}".encode())
    for record in alive([*manifest.streams, *manifest.gestures, *manifest.takes]):
        digest.update(record.model_dump_json(exclude={"revision"}, exclude_defaults=True).encode())
    return digest.hexdigest()


def write_model(path: Path, model: Model, trained_from: str) -> None:
    with replacing(path) as aside, aside.open("wb") as file:
        np.savez(file, allow_pickle=False, **model.arrays(), **{_FINGERPRINT: np.array(trained_from)})


def read_model(path: Path, recogniser: Recogniser, trained_from: str) -> Model | None:
    """None if it is absent, damaged or out of date: the takes can always make it again."""
    try:
        with np.load(path, allow_pickle=False) as stored:
            if str(stored[_FINGERPRINT]) != trained_from:
                return None
            return recogniser.load({name: stored[name] for name in stored.files if name != _FINGERPRINT})
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        return None
