import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.motion.glitches import find_glitches
from studio.motion.repetitions import find_repetitions
from studio.testing.drawings import SHAPES, performance
from studio_plugins.demo.performer import perform
from tests import recordings
from tests import variations as vary


@given(st.sampled_from(list(SHAPES)), st.integers(1, 6), st.floats(0.6, 2.5), st.floats(0.7, 3))
def test_repetitions_are_split_and_trimmed(shape, count, seconds, rest_s):
    found = find_repetitions(performance([shape] * count, seconds, rest_s))
    assert len(found) == count
    assert all(0.7 * seconds < end_s - start_s < 1.2 * seconds + 0.4 for start_s, end_s in found)


def test_standing_still_holds_no_repetitions():
    standing = vary.with_values(perform("both bottom top", 0), lambda values: 0 * values + values[0])
    assert find_repetitions(vary.badly_tracked(standing, lost=0)) == []


def test_a_hesitation_does_not_split_a_repetition():
    halves = vary.one_after_another([performance(["circle", "square"], rest_s=0.7)] * 3)[0]
    assert [end_s - start_s > 3 for start_s, end_s in find_repetitions(halves, 3)] == [True] * 3


def test_the_way_back_is_not_a_repetition():
    assert len(find_repetitions(perform(",".join(["left bottom top, left top bottom"] * 3), 0))) == 3


@pytest.mark.parametrize(
    ("name", "label"),
    [("kinect-machete", "push"), ("myo-rps", "rock"), ("leap-quantumleap", "swipe_down_palm")],
)
def test_real_repetitions_are_found(name, label):
    recording, spans = vary.one_after_another(recordings.by_label(name)[label][:3], rest_s=2)
    found = find_repetitions(recording, 3)
    assert [start_s < np.mean(own) < end_s for own, (start_s, end_s) in zip(found, spans, strict=True)] == [
        True
    ] * 3


def test_empty_frames_and_jumps_are_marked():
    take = perform("both bottom top", 0)
    assert find_glitches(take) == []
    glitches = find_glitches(vary.with_glitches(take))
    assert [(round(30 * g.start_s), round(30 * g.end_s), g.empty) for g in glitches] == [
        (10, 12, True),
        (20, 20, False),
    ]
