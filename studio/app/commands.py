"""Undoable commands on gestures, and those that bring movement into a project. See `Session.do`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PIL import Image

from gesture_db.body import BodyPart
from gesture_db.errors import StudioError
from gesture_db.library import Library
from gesture_db.pictures import jpeg_of
from gesture_db.records import BACKGROUND, Cut, GestureRecord, TakeRecord
from gesture_db.stored import Record, Span
from gesture_db.takes import Range, Take
from studio.app.session import command
from studio.app.take_commands import find, take_record, with_cuts
from studio.sdk.sensors import Picture

LONGEST_NAME = 80


@dataclass(frozen=True)
class Footage:
    """Live movement that is not in the project yet."""

    clip: Take
    recording: str | None = None  # The id that its journal and video already have.


def checked_name(library: Library, name: str, own: str | None = None) -> str:
    """The name without stray spaces, if a gesture other than `own` may have it."""
    name = " ".join(name.split())
    if not name:
        raise StudioError("Give the gesture a name, such as “wave”.")
    if len(name) > LONGEST_NAME:
        raise StudioError(f"That name has {len(name)} characters. Use at most {LONGEST_NAME}.")
    if name == BACKGROUND:
        raise StudioError(f"“{BACKGROUND}” is kept for movement that is no gesture. Choose another name.")
    if any(gesture.name == name and gesture.id != own for gesture in library.gestures):
        raise StudioError(f"There is already a gesture called “{name}”. Choose another name.")
    return name


@command("Rename gesture")
def rename_gesture(library: Library, gesture: str, name: str) -> None:
    _change(library, gesture, name=checked_name(library, name, gesture))


@command("Delete gesture")
def delete_gesture(library: Library, gesture: str) -> None:
    _change(library, gesture, deleted=True)


@command("Choose body parts")
def choose_parts(library: Library, gesture: str, parts: Iterable[BodyPart]) -> None:
    _change(library, gesture, parts=tuple(sorted(parts)))


@command("Choose body parts")
def toggle_part(library: Library, gesture: str, part: BodyPart) -> None:
    _change(library, gesture, parts=tuple(sorted({*gesture_record(library, gesture).parts} ^ {part})))


@command("Either side")
def set_mirror(library: Library, gesture: str, mirror: bool) -> None:
    _change(library, gesture, mirror=mirror)


@command("Sensitivity")
def set_sensitivity(library: Library, gesture: str, sensitivity: float) -> None:
    _change(library, gesture, sensitivity=min(1.0, max(-1.0, sensitivity)))


@command("Choose model")
def choose_model(library: Library, model: str) -> None:
    if model != library.settings.model:
        library.save(library.settings.changed(model=model))


@command("Import")
def import_takes(library: Library, takes: Sequence[Take], source: str) -> list[str]:
    return [record.id for record in library.add_takes(takes, source) if isinstance(record, TakeRecord)]


@command("Take pictures")
def keep_pictures(library: Library, pictures: Sequence[Picture], label: str, replaces: str = "") -> list[str]:
    records = library.add_takes(
        [Take((), label, picture=jpeg_of(Image.fromarray(own.pixels))) for own in pictures]
    )
    if replaces:
        library.save(take_record(library, replaces).changed(deleted=True))
    return [record.id for record in records if isinstance(record, TakeRecord)]


@command("Record takes")
def keep_takes(
    library: Library,
    footage: Footage,
    gesture: GestureRecord | None,
    ranges: Sequence[Range],
    *,
    muted: bool = False,
) -> list[str]:
    """The whole clip is stored, so that every trim can be widened later.

    The gesture joins the project unless one of its name is there. No gesture means background.
    """
    whole, records = library.add_clip(footage.clip, footage.recording)
    owner = None
    if gesture:
        owner = next((known.id for known in library.gestures if known.name == gesture.name), gesture.id)
        if all(known.id != owner for known in library.gestures):
            records.append(gesture)
    takes = [TakeRecord(gesture=owner, span=_part_of(whole, found), muted=muted) for found in ranges]
    library.save(*records, *takes)
    return [take.id for take in takes]


@command("Record again")
def replace_take(library: Library, take: str, footage: Footage, found: Range) -> list[str]:
    old = take_record(library, take)
    span, records = _stored(library, footage, found)
    library.save(*records, old.changed(span=span, cuts=(), muted=False))
    return [take]


@command("Record part again")
def replace_part(library: Library, take: str, part: Range, footage: Footage, found: Range) -> list[str]:
    old = take_record(library, take)
    span, records = _stored(library, footage, found)
    library.save(*records, with_cuts(old, [Cut(start_s=part[0], end_s=part[1], replacement=span)]))
    return [take]


def gesture_record(library: Library, gesture: str) -> GestureRecord:
    return find(library.gestures, gesture, "gesture")


def _change(library: Library, gesture: str, **fields: object) -> None:
    old = gesture_record(library, gesture)
    if (new := old.changed(**fields)) != old:
        library.save(new)


def _stored(library: Library, footage: Footage, found: Range) -> tuple[Span, list[Record]]:
    whole, records = library.add_clip(footage.clip, footage.recording)
    return _part_of(whole, found), records


def _part_of(whole: Span, part: Range) -> Span:
    return whole.changed(start_s=max(whole.start_s, part[0]), end_s=min(whole.end_s, part[1]))
