"""What is reported when the network names a gesture, and the last few seconds speak for or against it."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from deploy.robots.sim.acts import ACTS, REST
from knowledge.gestures import ontology
from perception.gestures.network import LABELS
from perception.gestures.qualities import turning_points
from perception.gestures.skeleton import RATE_HZ, WRISTS
from tests.performances import perform, reports


@dataclass
class Sure:
    """Of one gesture, between two times."""

    label: str
    start_s: float
    end_s: float = np.inf
    probability: float = 0.93
    labels = LABELS
    calibration = (1.0, 0.0)

    def at_rest(self, tracks):
        return [0]

    def step(self, features, state):
        state[0] += 1
        said = self.label if self.start_s <= state[0] / RATE_HZ < self.end_s else "none"
        return np.log([[self.probability if label == said else (1 - self.probability) / 7 for label in LABELS]] * 2)


def poses(label, stroke_m):
    if label == "waving":
        return [REST._replace(right=(0.25, 0.1 + out, 0.1)) for out in (0, stroke_m)]
    return [REST._replace(right=hand, left=hand) for out in (0, stroke_m / 2) for hand in [(0.3, out - 0.15, -0.15)]]


@pytest.fixture
def act(monkeypatch):
    def frames(label, stroke_m):
        """The hands come up at the third second, and go to and fro from then on."""
        strokes = poses(label, stroke_m)
        monkeypatch.setitem(ACTS, "act", ((0.5, strokes[0]), *((0.2, pose) for pose in strokes * 20)))
        return perform("act", fps=15, start=3, seconds=10)

    return frames


@pytest.mark.parametrize("label", ["waving", "clapping"])
@pytest.mark.parametrize(("stroke_m", "sure_from_s", "reported"), [(0.02, 4, True), (0.02, 8, False), (0.2, 8, True)])
def test_hands_that_have_long_been_up_greet_only_with_large_strokes(act, label, stroke_m, sure_from_s, reported):
    assert bool(reports(act(label, stroke_m), Sure(label, sure_from_s))) == reported


@pytest.mark.parametrize("label", ["waving", "clapping"])
def test_a_small_greeting_counts_from_someone_who_has_only_just_been_seen(act, label):
    assert reports(act(label, 0.02)[7 * 15 :], Sure(label, 0.5))


def test_a_trackers_glitch_is_not_the_raising_of_a_hand(act):
    frames = act("waving", 0.02)
    for _, (person,) in frames[7 * 15 : 7 * 15 + 2]:
        person.joints[WRISTS, 2] -= 0.4
    assert not reports(frames, Sure("waving", 8))


@pytest.mark.parametrize(("parting_m", "reported"), [(0.0, False), (0.12, True)])
def test_palms_that_meet_and_never_part_are_not_applause(act, parting_m, reported):
    def with_hands(t, person):
        wrists, apart = person.joints[WRISTS], parting_m * abs(np.sin(8 * t)) / 2
        tips = wrists.mean(axis=0) + np.array([(0, -apart, 0.15), (0, apart, 0.15)])
        hands = tuple(np.vstack([wrist, np.tile(tip, (20, 1))]) for wrist, tip in zip(wrists, tips, strict=True))
        return replace(person, hand_joints=hands) if t > 3.4 else person

    frames = [(t, [with_hands(t, person)]) for t, (person,) in act("clapping", 0.0)]
    assert bool(reports(frames, Sure("clapping", 4))) == reported


@pytest.mark.parametrize(("label", "reported"), [("waving", False), ("punching", True)])
def test_a_fifth_of_a_second_is_enough_for_a_blow_but_not_for_a_greeting(act, label, reported):
    assert bool(reports(act("waving", 0.2), Sure(label, 3.99, 4.19))) == reported


def test_turning_points_skip_small_strokes_and_the_unseen():
    assert turning_points(np.array([0.1, 0, 0.2, np.nan, 1, 0.9, 1.1, 0.2, 0.3, 0.9]), 0.5) == [0, 1.1, 0.2]


@pytest.mark.parametrize(("gives_way_m", "alarm"), [(0.4, True), (-0.1, False)])
def test_a_doubtful_punch_raises_the_alarm_only_if_someone_reels_from_it(gives_way_m, alarm):
    frames = []
    for (t, (one,)), (_, (other,)) in zip(perform("punch"), perform(None, person=2, place=(0.5, 0.0)), strict=True):
        moved = other.joints - (np.interp(t, [1.6, 2], [0, gives_way_m]), 0, 0)
        frames.append((t, [one, replace(other, joints=moved)]))
    seen = [gesture for gesture in reports(frames, Sure("punching", 1.8, 2.4, 0.8)) if gesture.person == 1]
    assert seen and any(map(ontology.is_raised, seen)) == alarm
