import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.gestures import ontology
from perception.errors import InputError
from perception.gestures import network
from perception.gestures.qualities import NAMES
from perception.gestures.reader import GestureReader
from perception.gestures.skeleton import mirror_image
from perception.percepts.people import JOINTS, Sighting
from tests.performances import LABELS, perform, reports

BLOWS = ("punch", "slap", "kick")
LEGS = np.array([joint.endswith(("hip", "knee", "ankle")) for joint in JOINTS])[:, None]


def altered(frames, change):
    return [(t, [replace(person, joints=change(person.joints)) for person in people]) for t, people in frames]


@pytest.mark.parametrize("act", LABELS)
@pytest.mark.parametrize("how", [{}, {"fps": 10}, {"fps": 60, "heading": 1.0}, {"height": 1.2}], ids=str)
def test_each_gesture_is_found_at_any_rate_heading_and_height(act, how):
    seen = reports(perform(act, **how))
    assert {gesture.label for gesture in seen} == {LABELS[act]}
    assert any(map(ontology.is_raised, seen)) == (act in BLOWS)


@pytest.mark.parametrize("act", LABELS)
def test_all_but_a_kick_are_found_behind_a_desk(act):
    seen = reports(altered(perform(act), lambda joints: np.where(LEGS, np.nan, joints)))
    assert {gesture.label for gesture in seen} == (set() if act == "kick" else {LABELS[act]})


@pytest.mark.parametrize("act", LABELS)
def test_each_gesture_is_found_where_no_hand_is_read(act):
    frames = [(t, [replace(person, hand_openness=(None, None))]) for t, (person,) in perform(act)]
    assert {gesture.label for gesture in reports(frames)} == {LABELS[act]}


def test_a_left_handed_punch_gets_the_same_verdict():
    right = reports(perform("punch"))[-1]
    frames = altered(perform("punch"), mirror_image)
    left = reports([(t, [replace(one, hand_openness=one.hand_openness[::-1])]) for t, (one,) in frames])[-1]
    assert (left.label, left.confidence, left.start, left.end) == (
        right.label,
        right.confidence,
        right.start,
        right.end,
    )


@pytest.mark.parametrize("act", ["point", "nod", None])
def test_harmless_movement_is_met_with_silence(act):
    assert reports(perform(act)) == []


def test_the_alarm_follows_a_punch_within_half_a_second_even_after_minutes_of_waiting():
    frames = perform("punch", fps=10, start=120, seconds=123)
    landed = max(frames, key=lambda frame: -frame[1][0].joints[JOINTS.index("right_wrist"), 0])[0]
    first = next(filter(ontology.is_raised, reports(frames)))
    assert 119.5 < first.start < landed
    assert first.end <= landed + 0.5


@pytest.mark.parametrize("fps", [3, 5, 8, 9])
def test_a_slow_camera_raises_no_alarm(fps):
    assert not any(ontology.is_raised(gesture) for act in BLOWS for gesture in reports(perform(act, fps=fps)))


def test_a_gesture_keeps_its_start_and_is_finished_once_even_if_the_stream_ends_first():
    seen = reports(perform("wave", seconds=3))
    assert len({gesture.start for gesture in seen}) == 1
    assert [gesture.finished for gesture in seen] == [False] * (len(seen) - 1) + [True]
    assert set(seen[-1].qualities) == set(NAMES)


def test_a_gesture_ends_when_its_maker_vanishes():
    reader = GestureReader()
    for t, people in perform("wave", seconds=3):
        reader.update(t, people)
    assert [gesture.finished for gesture in reader.update(4.5, [])] == [True]


def test_two_people_far_apart_do_not_affect_each_other():
    one, two = perform("bow", person=1), perform("punch", person=2, place=(1.5, 3.0))
    together = reports([(t, a + b) for (t, a), (_, b) in zip(one, two, strict=True)])
    assert sorted(together, key=lambda gesture: gesture.person) == reports(one) + reports(two)


def test_qualities_are_those_of_the_body_that_made_the_gesture():
    punch, bow, kick, wave = (reports(perform(act))[-1].qualities for act in ("punch", "bow", "kick", "wave"))
    assert [qualities["limb"] for qualities in (punch, bow, kick, wave)] == ["arm", "trunk", "leg", "arm"]
    assert punch["reach"] == pytest.approx(0.53, abs=0.04)
    assert punch["hand openness"] < 0.1 < 0.9 < wave["hand openness"]
    assert bow["trunk bend"] == pytest.approx(46, abs=8)
    assert wave["repetitions"] >= 4
    assert wave["frame rate"] == 30


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10_000), st.floats(0, 1), st.sampled_from(list(LABELS)))
def test_any_joints_may_go_missing(seed, share, act):
    random = np.random.default_rng(seed)
    lasting = random.random((13, 1)) < share / 2
    frames = altered(
        perform(act, 10, 0.2, 2), lambda j: np.where(lasting | (random.random((13, 1)) < share / 2), np.nan, j)
    )
    for gesture in reports(frames):
        assert all(value == value for value in gesture.qualities.values())
        assert gesture.start <= gesture.end


def test_a_skeleton_of_one_point_and_a_clock_that_stalls_or_runs_back_give_nothing():
    assert reports([(t, [Sighting(1, np.zeros((13, 3)))]) for t in (0, 0, 0.1, 0.1, 1e9, 0.05, 0.2)]) == []


def test_reading_gestures_does_not_import_torch():
    code = "import sys; from perception.gestures.reader import *; GestureReader(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_newer_model_and_other_files_are_refused(tmp_path, monkeypatch):
    shipped = network.load()
    with monkeypatch.context() as later:
        later.setattr(network, "FORMAT", network.FORMAT + 1)
        shipped.save(tmp_path / "newer")
    (tmp_path / "text").write_text("not a model")
    for name, cause in (("newer", "newer Usher"), ("text", "not a gesture model"), ("absent", "no such")):
        with pytest.raises(InputError, match=cause):
            GestureReader(tmp_path / name)


def test_a_model_that_is_loaded_and_saved_again_keeps_its_weights(tmp_path):
    shipped = network.load()
    shipped.save(tmp_path / "again")
    again = network.load(tmp_path / "again").weights
    assert all(np.array_equal(weights, again[name]) for name, weights in shipped.weights.items())
