import itertools
import math

import numpy as np
import pytest

from deploy.robots.sim.puppet import Puppet
from perception.people.engagement import EngagementJudge
from perception.people.settings import VisionSettings
from perception.percepts.people import Engagement, Sighting

PASSING, APPROACHING, ENGAGED, LEAVING = Engagement


def levels(puppet, seconds, orders=None, gaze=None, fps=20):
    """Each level in turn with the time it began, through a camera's jitter: worst along the line of sight."""
    judge, random, log = EngagementJudge(VisionSettings()), np.random.default_rng(0), []
    for t in np.arange(seconds * fps) / fps:
        (orders or {}).get(t, lambda t: None)(t)
        figure = puppet.mannequin(t)
        joints = figure.joints + random.normal(0, (0.03, 0.005, 0.005))
        yaw = (gaze(t, figure) if gaze else figure.head_yaw) + random.normal(0, 0.1)
        log.append((judge.update(t, [Sighting(1, joints, head_yaw=yaw)]).people[0].engagement, t))
    return [next(group) for _, group in itertools.groupby(log, lambda entry: entry[0])]


def names(log):
    return [level for level, _ in log]


@pytest.mark.parametrize("fps", [5, 10, 30])
@pytest.mark.parametrize("place", [(0.6, 0), (1.5, 0.5), (2.3, 0)])
def test_someone_standing_near_and_facing_is_engaged_within_0_6_s_and_stays_so(place, fps):
    log = levels(Puppet(1, place), 10, fps=fps)
    assert names(log) == [PASSING, ENGAGED]
    assert log[1][1] <= 0.61


@pytest.mark.parametrize("speed", [0.2, 0.4])
def test_a_slow_walker_is_not_engaged_until_they_are_at_the_desk(speed):
    puppet = Puppet(1, (2.9, 0))
    level, t = levels(puppet, 10, {0: lambda t: puppet.walk_to(t, (1.1, 0), speed)})[-1]
    assert level == ENGAGED and puppet.position(t)[0] < 1.55


def test_a_pause_on_the_way_is_not_engagement_but_to_stay_there_is():
    puppet = Puppet(1, (3.5, 0))
    orders = {0: lambda t: puppet.walk_to(t, (2.3, 0))}
    level, t = levels(puppet, 5, orders)[-1]
    assert level == ENGAGED and 2.7 < t < 4


def test_a_visit_goes_through_each_level_once():
    puppet = Puppet(1, (5, 1))
    orders = {0: lambda t: puppet.walk_to(t, (1.1, 0)), 7: lambda t: puppet.walk_to(t, (5, -1))}
    assert names(levels(puppet, 11, orders)) == [PASSING, APPROACHING, ENGAGED, LEAVING]


@pytest.mark.parametrize("speed", [0.5, 1.4])
@pytest.mark.parametrize("distance", [1.0, 2.0])
def test_a_walker_who_stares_at_the_robot_is_never_engaged(distance, speed):
    puppet = Puppet(1, (distance, 4), heading=-math.pi / 2)
    puppet.walk_to(-1, (distance, -9), speed)
    log = levels(puppet, 7 / speed, gaze=lambda t, figure: math.atan2(-figure.joints[0, 1], -figure.joints[0, 0]))
    assert ENGAGED not in names(log)


@pytest.mark.parametrize(
    "puppet", [Puppet(1, (3.2, 0)), Puppet(1, (1.2, 0), heading=0), Puppet(1, (1.2, 0), heading=1.6)]
)
def test_someone_far_or_turned_away_is_passing(puppet):
    assert names(levels(puppet, 5)) == [PASSING]


def test_a_bow_a_look_aside_and_a_brief_turn_do_not_end_engagement():
    puppet = Puppet(1, (1.1, 0))
    orders = {1: lambda t: puppet.perform(t, "bow"), 8: lambda t: puppet.turn_to(t, (1.1, 5))}
    orders |= {10: lambda t: puppet.turn_to(t, (0, 0))}
    assert names(levels(puppet, 12, orders, gaze=lambda t, figure: figure.head_yaw + 1.5 * (5 < t < 7))) == [
        PASSING,
        ENGAGED,
    ]


@pytest.mark.parametrize(("to", "level"), [((1.0, -0.35), ENGAGED), ((1.3, -3.0), LEAVING)])
def test_a_step_along_the_desk_is_no_leaving_but_walking_off_sideways_is(to, level):
    puppet = Puppet(1, (1.3, 0.1))
    assert names(levels(puppet, 3.5, {1: lambda t: puppet.walk_to(t, to, 1.0)}))[-1] == level


def test_unseen_joints_become_none_and_the_head_is_guessed():
    joints = Puppet(1, (1.5, 0)).mannequin(0).joints.copy()
    joints[0] = np.nan
    nobody = Sighting(2, np.full((13, 3), np.nan))
    (person,) = EngagementJudge(VisionSettings()).update(0, [Sighting(1, joints), nobody]).people
    assert person.skeleton[0] is None
    assert person.head == pytest.approx((1.5, 0, 1.6), abs=0.1)
    assert {type(value) for value in (*person.head, person.distance_m, person.bearing_rad)} == {float}
