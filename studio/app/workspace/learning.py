"""Training that follows every edit by itself, and what it finds out about the takes."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto

from studio.app import analysis, commands
from studio.app.workspace.desk import Desk, Topic
from studio.app.workspace.tasks import Lane, Task
from studio.learning.findings import Comparison, Review


class Stage(Enum):
    EMPTY = auto()
    TRAINING = auto()
    READY = auto()
    CANCELLED = auto()
    FAILED = auto()


class Learning:
    def __init__(self, desk: Desk, on_model: Callable[[], object]) -> None:
        """`on_model` is called when the stored model fits the takes again, or there are none."""
        self._desk, self._on_model = desk, on_model
        self.models = ["auto"]  # Those that suit the takes.
        self._kinds: set[str] | None = None
        self.stage = Stage.EMPTY
        self.problem = ""
        self.review = Review()
        self.scores: list[Comparison] = []
        self.scores_are_stale = False
        self.comparison_problem = ""
        self.comparing: Task | None = None
        self.training: Task | None = None
        self._judging: Task | None = None

    @property
    def odd_take(self) -> str:
        """The selected gesture's take that is least like its fellows, if any is flagged."""
        odd = [take.id for take in self._desk.shown_takes if take.id in self.review.odd and not take.muted]
        return min(odd, key=self.review.similarities.__getitem__, default="")

    def update(self) -> None:
        if self._desk.has_changed(Topic.PROJECT):
            self.scores_are_stale = bool(self.scores)
            self.train()
            if (kinds := self._desk.library.kinds or {"movement"}) != self._kinds:
                self._kinds = kinds
                self._desk.tasks.run(Lane.ANSWERS, analysis.models, kinds, then=self._offer)
        if self.training or self.comparing:
            self._desk.changed(Topic.LEARNING)

    def train(self) -> None:
        """Whatever was under way is for takes that have changed since."""
        self._stop()
        if self._desk.can_learn:
            self.training = self._desk.tasks.run(
                Lane.TRAINING, analysis.train, self._desk.path, then=self._trained, failed=self._failed
            )
            self._enter(Stage.TRAINING)
        else:
            self.review = Review()
            self._enter(Stage.EMPTY)
            self._on_model()

    def cancel(self) -> None:
        if self.training:
            self._stop()
            self._enter(Stage.CANCELLED)

    def choose(self, model: str) -> None:
        self._desk.do(commands.choose_model(model))

    def compare(self, *models: str) -> None:
        """With none named, all that suit the takes."""
        self.cancel_comparison()
        self.comparing = self._desk.tasks.run(
            Lane.COMPARING,
            analysis.compare,
            self._desk.path,
            list(models),
            then=lambda scores: self._compared(scores, ""),
            failed=lambda problem: self._compared([], problem),
        )
        self.scores_are_stale, self.scores, self.comparison_problem = False, [], ""

    def cancel_comparison(self) -> None:
        if self.comparing:
            self.comparing.cancel()
            self._compared([], "")

    def _offer(self, models: list[str]) -> None:
        self.models = models
        self._desk.changed(Topic.LEARNING)

    def _compared(self, scores: list[Comparison], problem: str) -> None:
        self.scores, self.comparison_problem, self.comparing = scores, problem, None
        self._desk.changed(Topic.LEARNING)

    def _trained(self, warnings: list[str]) -> None:
        if warnings:
            self._desk.complain(warnings[0])
        self.training = None
        self._enter(Stage.READY)
        self._on_model()
        self._judging = self._desk.tasks.run(
            Lane.TRAINING, analysis.judge, self._desk.path, then=self._judged
        )

    def _judged(self, review: Review) -> None:
        self.review = review
        self._desk.changed(Topic.LEARNING)

    def _failed(self, problem: str) -> None:
        self.training = None
        self._enter(Stage.FAILED, problem)

    def _enter(self, stage: Stage, problem: str = "") -> None:
        self.stage, self.problem = stage, problem
        self._desk.changed(Topic.LEARNING)

    def _stop(self) -> None:
        for task in (self.training, self._judging):
            if task:
                task.cancel()
        self.training = self._judging = None
