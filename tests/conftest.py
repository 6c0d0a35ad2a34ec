"""What every test can rely on: no screen, no trace in the user's folders, the same examples each run."""

import os

import pytest
from hypothesis import HealthCheck, settings

import studio
from tests.helpers import ShowSoftware, drawings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("repeatable")


def _move_home(patch, home):
    patch.setenv("GESTURE_STUDIO_HOME", str(home / "studio"))
    for name in ("CONFIG", "DATA", "STATE"):
        patch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))


@pytest.fixture(scope="session", autouse=True)
def _shared_home(tmp_path_factory):
    """For fixtures that outlive one test."""
    with pytest.MonkeyPatch.context() as patch:
        _move_home(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    _move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def project(tmp_path):
    """Three drawings each of a circle, a zigzag and a square."""
    made = studio.Project.create(tmp_path / "show.gestures")
    made.library.add_takes(drawings())
    return made


@pytest.fixture
def show():
    software = ShowSoftware()
    with software.socket:
        yield software
