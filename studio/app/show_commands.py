"""Undoable commands on a show's records."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import ValidationError

from gesture_db.errors import StudioError
from gesture_db.library import Library
from gesture_db.records import TakeRecord, alive
from gesture_db.show import ExampleRecord, RunRecord
from gesture_db.stored import Record
from gesture_db.takes import Range, Take
from studio.app.commands import Footage, gesture_record
from studio.app.session import command

ADAPTED = "adaptation"  # The name of a take that a pre-show check added.


@command("Change the show")
def save(library: Library, *records: Record) -> None:
    library.save(*records)


@command("Change the show")
def edit(library: Library, record: Record, changes: Callable[[Any], dict[str, Any]]) -> None:
    """`changes` is given the record as it is by then, so that quick edits don't undo one another."""
    record = next((own for own in getattr(library.manifest, record.table) if own.id == record.id), record)
    try:
        changed = record.changed(**changes(record))
    except ValidationError as error:
        first = error.errors()[0]
        raise StudioError(f"“{first['input']}” cannot be used: {first['msg']}.") from None
    if changed != record:
        library.save(changed)


@command("Change how writing is read")
def change_writing(library: Library, **fields: object) -> None:
    library.save(library.settings.changed(writing=library.settings.writing.changed(**fields)))


@command("Accent")
def set_accent(library: Library, gesture: str, share: float | None) -> None:
    library.save(gesture_record(library, gesture).changed(accent=share))


@command("Keep run")
def keep_run(library: Library, footage: Footage, name: str, fired: Sequence[tuple[str, float]]) -> None:
    """`fired` has gestures' names, and times on the clip's clock."""
    span, records = library.add_clip(footage.clip, footage.recording)
    ids = {gesture.name: gesture.id for gesture in library.gestures}
    cues = tuple((ids[label], at_s) for label, at_s in fired if label in ids)
    library.save(*records, RunRecord(name=name, span=span, cues=cues))


@command("Record examples")
def keep_examples(
    library: Library, clip: Take, examples: Sequence[tuple[Range, Sequence[float | None]]]
) -> None:
    whole, records = library.add_clip(clip)
    spans = ((whole.changed(start_s=part[0], end_s=part[1]), values) for part, values in examples)
    library.save(*records, *(ExampleRecord(span=span, values=tuple(values)) for span, values in spans))


@command("Delete examples")
def delete_examples(library: Library, output: int | None) -> None:
    """Those of one output, from 1, or all."""
    changed = []
    for example in alive(library.manifest.examples):
        values = tuple(None if output in (None, n) else value for n, value in enumerate(example.values, 1))
        changed.append(example.changed(values=values, deleted=set(values) == {None}))
    library.save(*changed)


@command("Adapt")
def adapt(library: Library, attempts: Sequence[tuple[str, Take]]) -> None:
    """Each attempt, with its gesture's id, becomes a take that `unadapt` can find again."""
    records: list[Record] = []
    for gesture, attempt in attempts:
        span, own = library.add_clip(attempt.shifted(-attempt.start_s))
        records += [*own, TakeRecord(gesture=gesture, span=span, name=ADAPTED)]
    library.save(*records)


@command("Remove adaptation")
def unadapt(library: Library) -> None:
    library.save(*(take.changed(deleted=True) for take in library.takes if take.name == ADAPTED))
