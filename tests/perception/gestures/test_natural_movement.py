"""Movements of the simulator's visitor that the generator does not hold."""

from dataclasses import replace

import numpy as np
import pytest

from deploy.robots.sim.acts import ACTS, REST
from deploy.robots.sim.puppet import Puppet
from knowledge.gestures import ontology
from perception.gestures.skeleton import hands_of, mirror_image
from perception.percepts.people import JOINTS
from tests.performances import perform, reports

WRIST = JOINTS.index("right_wrist")
CLOSE_UP = np.array([not joint.endswith(("head", "shoulder", "right_wrist")) for joint in JOINTS])[:, None]


def right_hand(wrist, tilt=0.0):
    """Open and upright, with its palm towards the desk."""
    fingers = [(across, up) for across in (0.03, 0.01, -0.01, -0.03) for up in (0.09, 0.125, 0.15, 0.17)]
    inward, up = np.array([(0, 0), (0.025, 0.02), (0.05, 0.045), (0.065, 0.07), (0.08, 0.09), *fingers]).T
    cos, sin = np.cos(tilt), np.sin(tilt)
    return wrist + np.column_stack([0 * up, -(inward * cos + up * sin), up * cos - inward * sin])


def test_a_palm_faces_the_same_way_whichever_hand_it_is():
    ((_, (person,)),) = perform(None, fps=1, seconds=1)
    right = right_hand(person.joints[WRIST])
    tips, _, left_palm, right_palm = hands_of(replace(person, hand_joints=(right * (1, -1, 1), right)))
    assert tips == pytest.approx([0, 0, 0.17])
    assert left_palm == pytest.approx([-1, 0, 0], abs=1e-4)
    assert right_palm == pytest.approx(left_palm)


@pytest.mark.parametrize("left_handed", [False, True])
@pytest.mark.parametrize("close_up", [False, True])
def test_a_low_wave_made_with_the_hand_alone_is_found_and_fits_its_definition(monkeypatch, close_up, left_handed):
    held = REST._replace(right=(0.26, 0.08, -0.13), right_open=1.0)
    monkeypatch.setitem(ACTS, "hold up", ((0.01, held), (5, held)))
    frames = []
    for t, (person,) in perform("hold up", start=-1, seconds=1.5):
        hand, joints = right_hand(person.joints[WRIST], 0.45 * np.sin(14 * t)), person.joints
        joints = np.where(CLOSE_UP & close_up, np.nan, joints)
        person = replace(person, joints=joints, hand_joints=(None, hand), hand_openness=(None, 1.0))
        if left_handed:
            hands = hand * (1, -1, 1), None
            person = replace(person, joints=mirror_image(joints), hand_joints=hands, hand_openness=(1.0, None))
        frames.append((t, [person]))
    wave = reports(frames)[-1]
    assert wave.label == "waving"
    assert not ontology.definitions().contradictions("waving", wave)


def _pose(right, left=REST.left, **rest):
    return REST._replace(right=right, left=left, **rest)


CHORES = {
    "eating": [(0.5, _pose((0.16, -0.12, 0.04), lean=0.25, right_open=0.3)), (0.6, _pose((0.33, 0, -0.27)))] * 4,
    "typing": [(0.2, _pose((0.32 + d, -0.07, -0.24), (0.32, -0.08 + d / 2, -0.24 + d))) for d in (0, 0.02, -0.01)] * 8,
    "writing on a board": [
        (0.3, _pose((0.3, 0.1 + 0.01 * n, 0.16 + 0.02 * (n % 2)), right_open=0.3)) for n in range(16)
    ],
    "brushing teeth": [(0.15, _pose((0.18, out, 0.04), right_open=0.1)) for out in (-0.02, -0.06)] * 15,
}


@pytest.mark.parametrize("chore", CHORES)
def test_everyday_life_is_met_with_silence(monkeypatch, chore):
    monkeypatch.setitem(ACTS, chore, ((0.9, CHORES[chore][0][1]), *CHORES[chore]))
    assert reports(perform(chore, fps=15, start=0.3, seconds=6)) == []


@pytest.mark.parametrize("thing", [(1.0, 0.1, 0.6), (1.05, 0.1, 0.7), (0.6, 0.0, 0.8)])
def test_leaning_over_the_desk_for_something_is_no_bow(thing):
    puppet = Puppet(1, (1.5, 0.0))
    puppet.reach(0.5, thing, 0.4)
    frames = [(t, [puppet.mannequin(t).sighting()]) for t in (np.arange(60) / 15).tolist()]
    assert "bowing" not in {gesture.label for gesture in reports(frames)}


def test_a_hand_held_out_fits_a_handshake_although_one_camera_sees_half_of_its_reach():
    frames = perform("handshake")
    for _, (person,) in frames:
        person.joints[:, 0] = (person.joints[:, 0] + person.joints[JOINTS.index("right_shoulder"), 0]) / 2
    offer = reports(frames)[-1]
    assert (offer.label, offer.qualities["reach"] < 0.25) == ("handshaking", True)
    assert not ontology.definitions().contradictions("handshaking", offer)


def test_a_fist_that_blurs_and_reads_as_open_while_it_strikes_still_raises_the_alarm():
    frames = [
        (t, [replace(person, hand_openness=(0.0, 0.75)) if 1.68 < t < 1.98 else person])
        for t, (person,) in perform("punch")
    ]
    assert any(map(ontology.is_raised, reports(frames)))
