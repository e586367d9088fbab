"""Mannequins through Pepper's optics, where the truth is known."""

import math
from contextlib import closing

import numpy as np
import pytest

from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.looks import usual_looks
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from knowledge.bodies.aiming import look_at
from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.frames import Frame

RED = "#b03030"


@pytest.fixture(scope="module")
def film():
    def frames(puppets, seconds, fps=8, yaw=lambda t: 0.0, pitch=-0.2):
        for t in np.arange(seconds * fps) / fps:
            joints = {**lobby.body.neutral, "HeadPitch": pitch, "HeadYaw": yaw(t)}
            yield Frame(
                t, lobby.render(Stage(tuple(p.mannequin(t) for p in puppets)), joints), lobby.body.camera(joints)
            )

    with closing(Lobby("pepper")) as lobby:
        yield frames


def watch(frames, **settings):
    finder = PeopleFinder(VisionSettings(**settings))
    return [finder.find(frame) for frame in frames]


def ids(sightings):
    return [sighting.id for sighting in sightings]


@pytest.mark.parametrize(
    ("distance", "height", "seated", "skin"),
    [
        (0.5, 1.75, False, "#3b2219"),
        (1.1, 1.55, False, "#f6d7c3"),
        (1.5, 1.75, True, "#6b4226"),
        (2.0, 1.2, False, "#3b2219"),
        (4.0, 1.8, False, "#c68863"),
        (4.0, 1.2, False, "#f6d7c3"),
    ],
)
def test_people_are_placed_from_half_a_metre_to_four(film, distance, height, seated, skin):
    puppet = Puppet(1, (distance, 0.1 * distance), height=height, skin=skin)
    if seated:
        puppet.sit(-5)
    x, y, z = puppet.mannequin(2).joints[0]
    (seen,) = watch(film([puppet], 2.5, fps=3, pitch=max(-0.7, -math.atan2(z - 1.25, x))))[-1]
    assert seen.joints[0, 0] == pytest.approx(x, rel=0.15 if height > 1.5 else 1 / 3, abs=0.15)
    assert seen.joints[0, 1] / seen.joints[0, 0] == pytest.approx(y / x, abs=0.04)
    assert seen.joints[0, 2] == pytest.approx(z, abs=0.12)
    assert math.cos(seen.head_yaw) < -0.9
    assert seen.joints[1, 1] < seen.joints[7, 1], "facing the robot, their left is its right"
    assert np.isnan(seen.joints[6]).all() or distance > 2, "ankles are out of the picture"


def test_ids_outlast_the_robot_looking_away_for_longer_than_an_occlusion(film):
    pair = [Puppet(1, (1.5, 0.3)), Puppet(2, (1.5, -0.3), shirt=RED)]
    seen = watch(film(pair, 9, fps=5, yaw=lambda t: np.interp(t, [0.6, 1.4, 7, 7.8], [0, 1.2, 1.2, 0])))
    before, after = (ids(sorted(frame, key=lambda s: s.joints[0, 1])) for frame in (seen[2], seen[-1]))
    assert seen[20] == []
    assert len(before) == 2
    assert after == before


def test_someone_still_walking_up_when_the_robot_looks_down_keeps_their_id(film):
    puppet = Puppet(1, (2.8, 0))
    puppet.walk_to(0, (1.1, 0))
    up, down = (list(film([puppet], 7, fps=5, pitch=pitch)) for pitch in (-0.2, 0.44))
    seen = watch([*up[:7], *down[7:30], *up[30:]])
    assert (ids(seen[6]), seen[20], ids(seen[-1])) == ([1], [], [1])


def test_someone_else_in_the_same_place_gets_another_id(film):
    frames = [*film([Puppet(1, (1.5, 0))], 0.5), *list(film([Puppet(2, (1.5, 0), shirt=RED)], 2))[8:]]
    seen = watch(frames)
    assert (ids(seen[3]), ids(seen[-1])) == ([1], [2])


def test_an_id_outlasts_someone_walking_in_front(film):
    walker = Puppet(2, (1.6, 1.2), heading=-math.pi / 2, shirt=RED)
    walker.walk_to(0, (1.6, -1.6), 0.8)
    seen = watch(film([Puppet(1, (2.6, 0)), walker], 4))
    assert {sighting.id for frame in seen for sighting in frame} == {1, 2}
    assert ids(seen[-1]) == [1]


def test_the_nearest_four_win_in_a_crowd_of_ten(film):
    near = [(1.5, 0.1), (1.8, -0.55), (2, 0.75), (2.4, -0.28)]
    far = [(3.2, 0.75), (3.2, 1.5), (3.4, -1.5), (3.6, -0.8), (3.8, 0), (4, 1.3)]
    crowd = [
        Puppet(i, place, shirt=(RED, "#30a030", "#3a6ea5", "#dddddd")[i % 4]) for i, place in enumerate(near + far)
    ]
    seen = watch(film(crowd, 1.5))[-1]
    np.testing.assert_allclose([sighting.joints[0, :2] for sighting in seen], near, atol=0.35)


def test_an_ignored_region_stays_put_when_the_head_turns(film):
    pair = [Puppet(1, (2, 0.5)), Puppet(2, (2, -0.5), shirt=RED)]
    seen = watch(film(pair, 1.5, yaw=lambda t: 0.1 * t), ignore=[{"bearing_deg": (8, 25)}])
    assert all(len(frame) == 1 and frame[0].joints[0, 1] < 0 for frame in seen[2:])


def test_the_robots_own_arms_hide_joints_and_are_nobody(film):
    frames = list(film([Puppet(1, (1.8, 0))], 0.4))
    below = np.broadcast_to(np.arange(480)[:, None] > 330, (480, 640))
    (plain,), (covered,), nobody = (
        watch(Frame(f.t, f.image, f.camera, mask) for f in frames)[-1] for mask in (None, below, below | True)
    )
    assert np.isfinite(plain.joints[3]).all()
    assert np.isnan(covered.joints[3]).all()
    assert np.isfinite(covered.joints[1]).all()
    assert nobody == []


def test_an_empty_lobby_holds_nobody(film):
    assert not any(watch(film([], 3, fps=4, yaw=lambda t: t - 1.5)))


def test_a_sudden_turn_right_round_loses_nobody_for_good(film):
    seen = watch(film([Puppet(1, (1.5, 0))], 2, yaw=lambda t: 2.0 * (0.5 < t < 1)))
    assert (ids(seen[3]), ids(seen[6]), ids(seen[-1])) == ([1], [], [1])


@pytest.mark.parametrize("number", range(2, 7))
def test_a_visitor_of_any_build_hair_and_dress_is_found(film, number):
    seen = watch(film([Puppet(1, (2.0, 0.2), looks=usual_looks(number))], 1, fps=5))
    assert ids(seen[-1]) == [1]


@pytest.mark.parametrize("seed", [11, 13, 19, 24])
def test_quick_glances_at_the_desk_with_pictures_that_lag_make_nobody_new(seed):
    random = np.random.default_rng(seed)
    place, height = (random.uniform(1, 1.3), 0.1), random.uniform(1.6, 1.8)
    puppet = Puppet(seed, place, height=height, shirt=("#6b6f78", RED, "#dddddd")[seed % 3], looks=usual_looks(seed))
    began, takes_s = random.uniform(0.7, 0.9), random.uniform(0.3, 0.5)

    def frames(lobby):
        up, down = (look_at(lobby.body, at, {}) for at in (puppet.mannequin(0).joints[0], (0.5, 0, 0.75)))

        def joints(t):
            share = np.interp(max(t - began, 0) % 1.6, [0, takes_s, 0.6, 1.2], [0, 1, 1, 0])
            return {name: up[name] + share * (down[name] - up[name]) for name in up}

        for t in np.arange(0, 5.5, 1 / 14):
            picture = lobby.render(Stage((puppet.mannequin(t),)), joints(t - random.choice([0, 0.07])))
            yield Frame(t, picture, lobby.body.camera(joints(t)))

    with closing(Lobby("icub")) as lobby:
        assert {one.id for frame in watch(frames(lobby)) for one in frame} == {1}


@pytest.mark.parametrize("seed", [6, 8, 9])
def test_someone_keeps_their_id_while_the_robot_looks_down_at_their_reaching_arm(seed):
    random = np.random.default_rng(seed)
    place, height = (random.uniform(0.95, 1.1), 0), random.uniform(1.6, 1.8)
    puppet = Puppet(seed, place, height=height, shirt=("#6b6f78", RED, "#dddddd")[seed % 3], looks=usual_looks(seed))
    puppet.reach(0.85, (0.7, -0.1, 0.79), 1.2)
    began, takes_s = random.uniform(1, 1.3), random.uniform(0.4, 0.9)

    def frames(lobby):
        up, down = (look_at(lobby.body, at, {}) for at in (puppet.mannequin(0).joints[0], (0.5, 0, 0.75)))
        for t in np.arange(0, 3.8, 1 / 15):
            share = np.interp(t, [began, began + takes_s, 2.4, 3], [0, 1, 1, 0])
            joints = {name: up[name] + share * (down[name] - up[name]) for name in up}
            yield Frame(t, lobby.render(Stage((puppet.mannequin(t),)), joints), lobby.body.camera(joints))

    with closing(Lobby("icub")) as lobby:
        seen = watch(frames(lobby))
    assert seen[35] == []
    assert ids(seen[-1]) == [1]
