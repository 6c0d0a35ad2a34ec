"""Giving an engine all that a project holds besides its gestures' model."""

from __future__ import annotations

from gesture_db.library import Library
from gesture_db.records import alive
from studio.learning.poses import PoseModel
from studio.stage.engine import Engine
from studio.stage.script import Script


def pose_model(library: Library) -> PoseModel | None:
    clips = [
        (library.clip(e.span).between(e.span.start_s, e.span.end_s), e.values)
        for e in alive(library.manifest.examples)
    ]
    if not (clips and library.settings.outputs):
        return None
    stream = clips[-1][0].tracks[0].stream
    examples = [(rows, values) for clip, values in clips if (rows := clip.track(stream))]
    return PoseModel(library.settings.outputs, examples) if examples else None


def stage(engine: Engine, library: Library) -> None:
    engine.expect(library.streams)
    engine.set_script(Script.of(library.manifest))
