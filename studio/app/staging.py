"""Giving an engine all that a project holds besides its gestures' model."""

from __future__ import annotations

from gesture_db.library import Library
from gesture_db.records import alive
from gesture_db.show import Writing
from studio.learning.poses import PoseModel
from studio.stage.engine import Engine
from studio.stage.script import Script
from studio.vision.writing import handwriting
from studio.vision.writing.reader import Reader
from studio.vision.writing.scribe import Scribe


def pose_model(library: Library) -> PoseModel | None:
    lost = (
        library.damaged(own.span.recording for own in alive(library.manifest.examples))
        if library.manifest.examples
        else ()
    )
    clips = [
        (library.clip(e.span).between(e.span.start_s, e.span.end_s), e.values)
        for e in alive(library.manifest.examples)
        if e.span.recording not in lost
    ]
    if not (clips and library.settings.outputs):
        return None
    stream = clips[-1][0].tracks[0].stream
    examples = [(rows, values) for clip, values in clips if (rows := clip.track(stream))]
    return PoseModel(library.settings.outputs, examples) if examples else None


def writing_of(library: Library) -> Writing | None:
    """With the words that cues wait for. None if nothing is to be read."""
    writing, cues = (
        library.settings.writing,
        [cue for cue in alive(library.manifest.cues) if cue.trigger == "word"],
    )
    words = (*writing.words, *(cue.word for cue in cues if cue.word))
    return writing.changed(words=words) if writing.live else None


def scribe_for(writing: Writing | None) -> Scribe | None:
    if writing is None:
        return None
    reader = Reader.of(writing.only, writing.words, handwriting.samples())
    reader.alphabet.warm()
    return Scribe(reader, writing.joint)


def stage(engine: Engine, library: Library) -> None:
    engine.expect(library.streams)
    engine.set_script(Script.of(library.manifest))
