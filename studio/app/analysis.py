"""What a `Worker` is asked to do: training, and the questions that authors ask about their takes.

The caller imports this module only to name a function. So everything heavy is imported on use,
and answers are made of light types, which can be received without importing it either.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from gesture_db.body import BodyPart
from gesture_db.records import Span
from gesture_db.takes import Take
from studio.app.project import Project
from studio.app.take_commands import Range
from studio.sdk.jobs import Job


@dataclass(frozen=True)
class Verdict:
    """How the takes stand with one another."""

    similarity: dict[str, float]  # By take id.
    odd: frozenset[str]
    confusions: tuple[tuple[str, str, float], ...]  # Two gestures' names, and how alike they are.


@dataclass(frozen=True)
class Score:
    """How well one model tells the project's gestures apart."""

    model: str
    accuracy: float
    labels: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]  # A row for each gesture done, a column for each one named.
    train_s: float
    problem: str


@dataclass(frozen=True)
class Reason:
    """Why an attempt did not fire."""

    label: str
    sentence: str
    similarity: float
    attempt: Take
    ghost: Take


def prepare(job: Job) -> None:
    """Pay for imports and compiling before anyone is waiting."""
    from studio.app.warm_up import warm_up

    warm_up()


def train(path: Path, job: Job) -> None:
    """Store a model that fits the takes. The session that asks for this holds the project's lock."""
    from studio.app.stored_model import read_model, write_model

    project = _project(path)
    recogniser, trained_from = project.recogniser(project.library.settings.model)
    if read_model(project.library.model_file, recogniser, trained_from) is None:
        model = recogniser.train(project.lesson(), job)
        job.report(1, "Saving")
        write_model(project.library.model_file, model, trained_from)


def judge(path: Path, job: Job) -> Verdict:
    from studio.learning.feedback import review

    found = review(_project(path).lesson(), job)
    return Verdict(
        {take: float(own.similarity) for take, own in found.takes.items()},
        frozenset(take for take, own in found.takes.items() if own.odd),
        tuple((pair.first, pair.second, float(pair.similarity)) for pair in found.confusions),
    )


def score_models(path: Path, models: Sequence[str], job: Job) -> list[Score]:
    from studio.learning.evaluation import compare

    return [
        Score(
            row.model,
            float(row.accuracy or 0),
            tuple(row.labels),
            tuple(tuple(map(int, counts)) for counts in row.confusion),
            float(row.train_s or 0),
            str(row.error or ""),
        )
        for row in compare(_project(path).lesson(), models, job)
    ]


def explain_miss(path: Path, attempt: Take, label: str, job: Job) -> Reason:
    from studio.learning.explanation import explain

    project = _project(path)
    why = explain(project.model(job), project.lesson(), attempt, label)
    return Reason(label, why.sentence, why.similarity, attempt.between(why.start_s, why.end_s), why.ghost)


def repetitions(clip: Take, expected: int | None, job: Job) -> list[Range]:
    from studio.motion.repetitions import find_repetitions

    return find_repetitions(clip, expected)


def proposals(path: Path, span: Span, marked: Range, job: Job) -> list[Range]:
    from studio.learning.proposals import propose_repetitions

    return propose_repetitions(_project(path).library.clip(span), *marked)


def moving_parts(path: Path, gesture: str, job: Job) -> frozenset[BodyPart]:
    from studio.motion.parts import suggest_parts

    library = _project(path).library
    return suggest_parts(library.load([t for t in library.takes if t.gesture == gesture and not t.muted]))


def read_files(files: Sequence[Path], job: Job) -> tuple[list[Take], list[str]]:
    """The takes, and warnings about them."""
    from gesture_db.doubts import doubts_about
    from gesture_db.tables import read_takes

    takes = read_takes(*files)
    return takes, doubts_about(takes)


def export(path: Path, file: Path, job: Job) -> list[Path]:
    return _project(path).export(file)


def make_demo(path: Path, job: Job) -> None:
    from studio.app.demo import make_demo_project

    make_demo_project(path, train=False)


def _project(path: Path) -> Project:
    project = _opened(path)
    project.library.refresh()
    return project


@lru_cache(1)  # Keeps the recordings in memory from one edit to the next.
def _opened(path: Path) -> Project:
    return Project.open(path, recover=False)
