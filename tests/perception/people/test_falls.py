"""Falls and their look-alikes, from the simulator's visitors."""

import numpy as np
import pytest

from deploy.robots.sim.puppet import Puppet
from perception.people.falls import FallDetector
from perception.people.settings import VisionSettings
from perception.percepts.people import Sighting


def whole(t, joints):
    return [Sighting(1, joints)]


def at_a_desk(t, joints):
    """Nothing shows below 0.9 m."""
    return [Sighting(1, np.where(joints[:, 2:] > 0.9, joints, np.nan))] if joints[0, 2] > 0.9 else []


def falls(orders, seconds, camera=whole, fps=10, **looks):
    """`orders` are by the time at which they are given."""
    puppet, detector, found = Puppet(1, (2.5, 0.0), **looks), FallDetector(), []
    for frame in range(round(seconds * fps)):
        t = frame / fps
        if order := orders.get(t):
            order(puppet, t)
        found += [(t, fall) for fall in detector.update(t, camera(t, puppet.mannequin(t).joints))]
    return found


@pytest.mark.parametrize(("height", "fps", "offset"), [(1.72, 30, 0.0), (1.1, 10, 0.0), (1.9, 5, -3.0)])
def test_a_fall_is_reported_once_they_stay_down_whatever_their_size_and_the_floors_height(height, fps, offset):
    def camera(t, joints):
        return whole(t, joints + np.array([0, 0, offset]))

    (t, fall), (_, over) = falls({1: Puppet.fall, 8: Puppet.stand}, 12, camera, fps, height=height)
    assert (fall.seen, fall.risen, over.risen) == ("fell", False, True)
    assert 3.5 < t < 4.5 and 1 < fall.start < 1.8


@pytest.mark.parametrize("camera", [whole, at_a_desk])
@pytest.mark.parametrize(
    "orders",
    [
        {1: Puppet.sit},
        {1: lambda puppet, t: puppet.perform(t, "bow")},
        {1: lambda puppet, t: puppet.reach(t, (2.0, 0.0, 0.1), 0.8)},
        {1: Puppet.fall, 2.5: Puppet.stand},
    ],
    ids=["sitting", "bowing", "reaching down", "getting up at once"],
)
def test_these_are_not_falls(orders, camera):
    assert falls(orders, 20, camera) == []


def test_to_drop_out_of_a_desks_view_is_a_fall_only_after_a_longer_wait():
    ((t, fall),) = falls({1: Puppet.fall}, 12, at_a_desk)
    assert fall.seen == "vanished" and 7 < t < 9


@pytest.mark.parametrize("fps", [8, 15, 30])
def test_a_short_persons_fall_behind_a_desk_is_seen_in_their_head(fps):
    assert [fall.seen for _, fall in falls({1: Puppet.fall}, 9, at_a_desk, fps, height=1.55)] == ["vanished"]


def test_to_sink_slowly_out_of_view_or_to_be_lost_while_standing_is_not():
    assert falls({}, 15, lambda t, joints: at_a_desk(t, joints - np.array([0, 0, 0.5 * min(t, 2)]))) == []
    assert falls({}, 15, lambda t, joints: whole(t, joints) if t < 2 else []) == []


def test_a_body_that_the_tracker_loses_and_finds_under_a_new_id_is_one_fall():
    def camera(t, joints):
        return [] if 1.8 < t < 3 else [Sighting(1 if t < 2 else 7, joints)]

    assert [(fall.person, fall.seen) for _, fall in falls({1: Puppet.fall}, 20, camera)] == [(7, "fell")]
    assert falls({1: Puppet.fall, 2.3: Puppet.stand}, 20, lambda t, j: [] if 1.65 < t < 5 else camera(t, j)) == []


def test_a_robot_that_looks_down_with_a_picture_that_lags_does_not_see_a_fall():
    detector, joints, found = FallDetector(), Puppet(1, (3.0, 0.0)).mannequin(0).joints, []
    for t in np.arange(0, 10, 0.05).tolist():
        tilt, pictured = np.interp([t, t - 0.1], [1, 1.4], [0, -0.7])
        seen = [Sighting(1, joints + np.array([0, 0, 3 * (tilt - pictured)]))] if pictured > -0.3 else []
        found += detector.update(t, seen, VisionSettings(camera_tilt_deg=np.degrees(tilt)).camera)
    assert found == []


@pytest.mark.parametrize(("is_back", "expected"), [(True, []), (False, [("vanished", 26)])])
def test_whoever_drops_from_view_as_the_robot_looks_down_has_fallen_only_if_missing_when_it_looks_up(is_back, expected):
    detector, joints, found = FallDetector(), Puppet(1, (1.1, 0.0)).mannequin(0).joints, []
    for t in np.arange(0, 40, 0.1).tolist():
        # The tracker slides down their body as the head leaves the picture.
        seen = [Sighting(1, joints - np.array([0, 0, np.interp(t, [1, 1.3], [0, 0.5]) * (t < 2)]))]
        camera = VisionSettings(camera_tilt_deg=np.interp(t, [1, 2.5, 20, 20.1], [5, -35, -35, 5])).camera
        falls_now = detector.update(t, seen * (t < 1.35 or (is_back and t > 20.2)), camera)
        found += [(fall.seen, round(t)) for fall in falls_now]
    assert found == expected


def test_a_deep_crouch_to_tie_a_shoelace_is_not_a_fall():
    side = np.array([(2.3, 0.5), (2.3, 0.3), (2.3, 0.1), (2.7, 0.3), (2.3, 0.42), (2.5, 0.07)])
    crouch = np.array([(2.15, 0.0, 0.5), *((x, y, z) for y in (-0.15, 0.15) for x, z in side)])
    assert falls({}, 20, lambda t, joints: whole(t, joints + np.clip(t - 1, 0, 1) * (crouch - joints))) == []


def test_someone_who_rolls_off_a_bench_has_fallen():
    def camera(t, joints):
        return whole(t, joints + np.array([0, 0, np.interp(t, [8, 8.4], [0.5, 0])])) if t >= 5 else []

    assert [fall.seen for _, fall in falls({1: Puppet.fall}, 12, camera)] == ["fell"]


def test_someone_whose_fall_was_not_seen_is_reported_after_lying_for_a_while():
    ((t, fall),) = falls({1: Puppet.fall}, 25, lambda t, joints: whole(t, joints) if t >= 5 else [])
    assert (fall.seen, t) == ("found lying", 20)
