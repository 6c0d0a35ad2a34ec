"""The suite runs in two lanes at once: tests that play in real time, and tests that only compute.

The second lane gives way to the first, whose sensors would otherwise seem to stall.
"""

import os
from pathlib import Path

import pytest

COMPUTING = (
    "formats",
    "gesture_db",
    "learning",
    "motion",
    "tracking",
    "vision",
    "test_docs.py",
    "test_installing.py",
)
REAL_TIME_FIXTURES = {"show", "host"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        place = item.path.relative_to(Path(__file__).parent).parts[0]
        computes = place in COMPUTING and REAL_TIME_FIXTURES.isdisjoint(item.fixturenames)
        item.add_marker(pytest.mark.xdist_group("computing" if computes else "real-time"))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    computes = item.get_closest_marker("xdist_group").args == ("computing",)
    if computes and hasattr(item.config, "workerinput") and hasattr(os, "nice"):
        os.nice(19)
