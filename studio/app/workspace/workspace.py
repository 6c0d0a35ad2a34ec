"""An open project with its engine: the window calls these methods, and draws what `poll` says has changed."""

from __future__ import annotations

from itertools import count
from pathlib import Path

from gesture_db.body import BodyPart
from gesture_db.errors import some_of
from gesture_db.records import BACKGROUND, GestureRecord
from gesture_db.stored import new_id
from studio.app import analysis, commands, show_commands, take_commands
from studio.app.engine_client import Asked, EngineClient, Picture
from studio.app.project import Project
from studio.app.session import Session
from studio.app.shadow_play import Play
from studio.app.workspace.burst import PICTURES
from studio.app.workspace.capture import Capture, Plan
from studio.app.workspace.checkup import Checkup
from studio.app.workspace.cue_sheet import CueSheet
from studio.app.workspace.desk import Desk, Topic
from studio.app.workspace.editor import Editor
from studio.app.workspace.gallery import Gallery
from studio.app.workspace.importing import Importing
from studio.app.workspace.keeping import Keeping
from studio.app.workspace.learning import Learning
from studio.app.workspace.live import Live
from studio.app.workspace.poses import Poses
from studio.app.workspace.preferences import Preferences
from studio.app.workspace.recognitions import Recognitions
from studio.app.workspace.remote import Remote
from studio.app.workspace.running import Running
from studio.app.workspace.sketches import Sketches
from studio.app.workspace.slate import Slate
from studio.app.workspace.tasks import Lane
from studio.app.workspace.video import Filmer
from studio.sdk.models import Detection

SAME_ACCENT_S = 0.04


class Workspace:
    """Only opening and closing block. Everything else returns at once, and takes effect in a later `poll`."""

    def __init__(
        self, path: Path, preferences: Preferences, *, demo: bool = False, remember: bool = True
    ) -> None:
        session = Session(Project.open(path))
        self.preferences = preferences
        self.desk = desk = Desk(session)
        self.live = Live(desk, EngineClient(path, remember=remember))
        self.filmer = Filmer(path, desk.tasks)
        self.capture = Capture(desk, self.live, self.filmer, preferences)
        self.recognitions = Recognitions(desk, self.live, self.filmer)
        self.learning = Learning(desk, self.live.load_model)
        self.editor = Editor(desk, self.live.engine.now_s)
        self.sketches, self.gallery = Sketches(desk), Gallery(desk)
        self.sheet, self.running, self.poses = (
            CueSheet(desk, self.live),
            Running(desk, self.live),
            Poses(desk, self.live),
        )
        self.checkup = Checkup(desk, self.live, self.sheet)
        self.keeping = Keeping(desk)
        self.importing = Importing(desk, self.keeping)
        self.slate = Slate(desk, self.live)
        self._remote = Remote(self)
        self._prepared = False
        self.play = Play() if demo else None

    @property
    def name(self) -> str:
        return self.desk.path.stem

    @property
    def spare_name(self) -> str:
        """For a gesture that is recorded without one."""
        return next(name for number in count(1) if not self.desk.named(name := f"gesture {number}"))

    @property
    def idle(self) -> bool:
        return self.desk.tasks.idle and self.live.idle and not self.desk.has_changed(Topic.PROJECT)

    def poll(self) -> Topic:
        if not self._prepared:  # Not before the view is built, which the workers would slow.
            self._prepared = True
            self.live.find_plugins()
            for lane in (Lane.TRAINING, Lane.ANSWERS):
                self.desk.tasks.run(lane, analysis.prepare)
        self.desk.tasks.deliver()
        for event in self.live.engine.poll():
            for listener in (
                self.live,
                self.recognitions,
                self.capture,
                self.running,
                self.checkup,
                self.slate,
            ):
                listener.handle(event)
            if isinstance(event, Picture) and self.preferences.keep_video:
                self.filmer.add(event)
            elif isinstance(event, Detection) and self.play:
                self.play.cue(event.label)
            elif isinstance(event, Asked):
                self._remote.obey(event)
        for part in (
            self.capture,
            self.recognitions,
            self.learning,
            self.editor,
            self.sketches,
            self.gallery,
            self.keeping,
            self.sheet,
            self._remote,
        ):
            part.update()
        return self.desk.take_topics()

    def close(self) -> None:
        """A recording under way is left as its journal, which the next opening keeps."""
        try:
            self.live.engine.close()
            self.desk.tasks.close()
        finally:
            self.desk.session.close()

    def type_name(self, name: str) -> None:
        """The name that is being typed chooses that gesture, or a new one."""
        known = self.desk.named(name)
        self.desk.select(known.id if known else "")

    def record(self, name: str, repetitions: int | None) -> None:
        """Raises a StudioError if a gesture can't have that name."""
        gesture = self._gesture_called(name)
        if self.desk.is_shape(gesture.id) or self.live.only_pictures:
            self.take_pictures(name)
        else:
            self.capture.start(Plan(gesture, repetitions))

    def take_pictures(self, name: str) -> None:
        self.capture.start(Plan(self._gesture_called(name), PICTURES, pictures=True))

    def keep_that(self, name: str) -> None:
        self.capture.keep_that(self._gesture_called(name))

    def just_dance(self) -> None:
        self.capture.start(Plan(None, pictures=self.live.only_pictures))

    def record_again(self, *, selection_only: bool = False) -> None:
        take, part = self.desk.take, self.editor.selection if selection_only else None
        if take is None:
            return
        if take.picture:
            self.capture.start(Plan(self.desk.gesture, 1, take.id, pictures=True))
            return
        if selection_only and not (part and take_commands.overlap(part, take_commands.range_of(take))):
            self.desk.tell("First drag across the part of the take that you want to record again.")
            return
        self.editor.pause()
        self.capture.start(Plan(self.desk.gesture, 1 if self.desk.gesture else None, take.id, part))

    def test_cue(self) -> None:
        """The selected gesture's cues, or its name if it has none."""
        gesture = self.desk.gestures.get(self.desk.selected)
        label = gesture.name if gesture else "test"
        cues = [cue for cue in self.sheet.script.cues if gesture and cue.gesture == gesture.id]
        for cue in cues or (None,):
            self.live.ask(self.live.engine.test_cue(cue, label))
        self.desk.tell(f"Tested “{label}”. The Show page lists what was sent.")

    def toggle_accent(self) -> None:
        """At the playhead. If the accent is there already, it goes."""
        gesture, take, at_s = (
            self.desk.gestures.get(self.desk.selected),
            self.desk.take,
            self.editor.playhead_s,
        )

        def weigh(_: None) -> None:
            self.desk.tell("It now fires on the accent. Working out what that costs…")
            self.desk.tasks.run(
                Lane.ANSWERS, analysis.accent_cost, self.desk.path, name, then=self.desk.tell_done
            )

        if not (gesture and take and take.span.start_s < at_s <= take.span.end_s):
            self.desk.tell("First move the playhead to the moment of the take at which the cue should land.")
        elif (accent_s := self.editor.accent_s) is not None and abs(accent_s - at_s) < SAME_ACCENT_S:
            self.desk.do(
                show_commands.set_accent(gesture.id, None),
                lambda _: self.desk.tell_done("It fires at its end again."),
            )
        else:
            name, share = gesture.name, (at_s - take.span.start_s) / (take.span.end_s - take.span.start_s)
            self.desk.do(show_commands.set_accent(gesture.id, share), weigh)

    def rename_gesture(self, gesture: str, name: str) -> None:
        self.desk.do(commands.rename_gesture(gesture, name))

    def delete_gesture(self) -> None:
        if gesture := self.desk.gestures.get(self.desk.selected):
            self.desk.do(
                commands.delete_gesture(gesture.id),
                lambda _: self.desk.tell_done(f"Deleted “{gesture.name}”."),
            )

    def toggle_part(self, part: BodyPart) -> None:
        if self.desk.selected in self.desk.gestures:
            self.desk.do(commands.toggle_part(self.desk.selected, part))
        else:
            self.choose_parts(self.desk.parts ^ {part})

    def choose_parts(self, parts: frozenset[BodyPart]) -> None:
        if self.desk.selected in self.desk.gestures:
            self.desk.do(commands.choose_parts(self.desk.selected, parts))
        else:
            self._change_draft(parts=tuple(sorted(parts)))

    def suggest_parts(self) -> None:
        def suggested(parts: frozenset[BodyPart]) -> None:
            text = f"Chose what moves most: {', '.join(sorted(parts)) or 'the whole body'}."
            self.desk.do(commands.choose_parts(gesture, parts), lambda _: self.desk.tell(text))

        if (gesture := self.desk.selected) in self.desk.gestures:
            self.desk.tasks.run(Lane.ANSWERS, analysis.moving_parts, self.desk.path, gesture, then=suggested)

    def set_mirror(self, mirror: bool) -> None:
        if self.desk.selected in self.desk.gestures:
            self.desk.do(commands.set_mirror(self.desk.selected, mirror))
        else:
            self._change_draft(mirror=mirror)

    def set_sensitivity(self, gesture: str, sensitivity: float) -> None:
        self.desk.do(commands.set_sensitivity(gesture, sensitivity))

    def toggle_mute(self) -> None:
        if take := self.desk.take:
            self.desk.do(take_commands.toggle_mute(take.id))

    def delete_take(self) -> None:
        if take := self.desk.take:
            self.desk.do(
                take_commands.delete_take(take.id), lambda _: self.desk.tell_done("Deleted the take.")
            )

    def move_take(self, gesture: GestureRecord | None) -> None:
        if take := self.desk.take:
            text = f"Moved the take to “{gesture.name if gesture else BACKGROUND}”."
            self.desk.do(
                take_commands.move_take(take.id, gesture.id if gesture else None),
                lambda _: self.desk.tell_done(text),
            )

    def export(self, file: Path) -> None:
        def exported(files: list[Path]) -> None:
            self.desk.tell(f"Exported to {some_of([own.name for own in files])}.")

        self.desk.tasks.run(Lane.ANSWERS, analysis.export, self.desk.path, file, then=exported)

    def _gesture_called(self, name: str) -> GestureRecord:
        name = name.strip() or self.spare_name
        if known := self.desk.named(name):
            return known
        return self.desk.draft.changed(id=new_id(), name=commands.checked_name(self.desk.library, name))

    def _change_draft(self, **fields: object) -> None:
        self.desk.draft = self.desk.draft.changed(**fields)
        self.desk.changed(Topic.SELECTION)
