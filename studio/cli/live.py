"""Commands that play a show."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from gesture_db.errors import counted
from studio.cli.arguments import ProjectPath, Sensors
from studio.cli.output import progress, say, tell
from studio.cli.signals import stop_signals
from studio.cli.window import show_window

if TYPE_CHECKING:
    from studio.sdk.models import Detection

Destinations = Annotated[
    list[str] | None, typer.Option(metavar="URL", help="Such as osc://127.0.0.1:12000. Repeatable.")
]


def run(project: ProjectPath, sensor: Sensors = None, send: Destinations = None) -> None:
    """Recognise gestures and send their cues, with no window, until Ctrl+C."""
    ready = False
    stopping = stop_signals(at_once=lambda: not ready)
    from studio.app.show import Show
    from studio.sdk.models import Detection, Release

    with ExitStack() as stack:
        with progress("Loading the model") as job:
            show = stack.enter_context(Show.opened(project, sensor or (), send or (), job))
        status, ready = show.engine.status(), True
        say(
            f"ready: {counted(len(status.labels), 'gesture')} "
            f"from {', '.join(s.url for s in status.sensors)}, "
            f"cues to {', '.join(d.url for d in status.destinations) or 'nowhere'}"
        )
        for event in show.follow(stopping):
            with suppress(OSError):  # The show goes on if whoever was reading the log has gone.
                if isinstance(event, Detection):
                    say(f"{event.label} {event.similarity:.2f}")
                elif isinstance(event, Release):
                    say(f"{event.label} released")
                else:
                    tell(f"Warning: {event.text}")


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Print its cues, with no window.")] = False,
) -> None:
    """Play the built-in show, which needs no sensor."""
    if not headless:
        show_window(demo=True)
    from studio.app.demo import make_demo_project, perform
    from studio.app.shadow_play import SYNTHETIC, Play, script

    play = Play()

    def print_cue(cue: Detection) -> None:
        scene = f"scene {play.scene}: {play.caption}" if play.cue(cue.label) else "not in the script"
        say(f"{cue.fired_at:6.1f} s  cue {cue.label:<16} {cue.similarity:.2f}  {scene}")

    say(f"{script().title}, a shadow play. {SYNTHETIC}")
    with TemporaryDirectory() as folder, progress("Learning the gestures") as job:
        model = make_demo_project(Path(folder) / "demo.gestures").train(job=job)
    perform(model, print_cue)
    say(f"The play reached scene {play.scene} of {len(script().scenes)}.")
