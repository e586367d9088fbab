import math
import sys
from dataclasses import replace

import numpy as np
import pytest

from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from knowledge.bodies.aiming import look_at
from knowledge.bodies.silhouette import own_arms
from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.frames import Frame


@pytest.fixture(scope="module", params=["pepper", "icub"])
def lobby(request):
    lobby = Lobby(request.param)
    yield lobby
    lobby.close()


@pytest.mark.parametrize(("distance", "height", "skin"), [(1.1, 1.72, "#4a2e1e"), (2.5, 1.25, "#f1c9ab")])
def test_the_real_perception_finds_a_mannequin_where_it_stands(lobby, distance, height, skin):
    mannequin = Puppet(1, (distance, 0.4), height=height, skin=skin).mannequin(0)
    joints = look_at(lobby.body, mannequin.joints[0] - (0, 0, 0.2), {})
    image, finder = lobby.render(Stage((mannequin,)), joints), PeopleFinder(VisionSettings())
    for i in range(6):
        found = finder.find(Frame(i / 15, image, lobby.body.camera(joints)))
    (person,) = found
    x, y, _ = person.joints[0]
    assert math.atan2(y, x) == pytest.approx(math.atan2(0.4, distance), abs=0.05)


def test_an_unchanged_scene_is_not_drawn_again(lobby):
    stage = Stage(tuple(Puppet(i, (2 + i / 10, i / 5 - 1)).mannequin(0) for i in range(10)))
    first = lobby.render(stage, {}, 320, 240)
    assert first.shape == (240, 320, 3)
    assert lobby.render(replace(stage, battery=5), {}, 320, 240) is first
    assert (lobby.render(stage, {lobby.body.eye.yaw: 0.1}, 320, 240) != first).any()


def test_a_skeleton_with_unseen_joints_is_still_drawn(lobby):
    whole = Puppet(1, (2, 0)).mannequin(0)
    joints = whole.joints.copy()
    joints[[0, 3, 4, 5, 6, 10, 11, 12]] = np.nan
    empty, full, partial = (lobby.render(Stage(m), {}) for m in ((), (whole,), (replace(whole, joints=joints),)))
    assert (partial != empty).any(2).sum() == pytest.approx((full != empty).any(2).sum(), rel=0.2)


def test_the_mask_covers_the_robots_arm_and_little_else(lobby):
    robot = lobby.body
    away = {
        robot.arms[side].shoulder[1]: 1.5 * np.sign(robot.neutral[robot.arms[side].shoulder[1]]) for side in robot.arms
    }
    away |= look_at(robot, (0.45, -0.1, 0.85), {}) | {robot.arms[side].shoulder[0]: 0.0 for side in robot.arms}
    offered = away | robot.gestures["offer hand"][0].joints
    arm = (lobby.render(Stage(), offered) != lobby.render(Stage(), away)).any(2)
    mask = own_arms(robot, offered, robot.camera(offered), 640, 480)
    assert mask[arm].mean() > 0.99
    assert mask.sum() < 3.5 * arm.sum()
    assert own_arms(robot, {}, robot.camera({}), 640, 480) is None


def test_icub_is_drawn_from_plain_shapes_without_its_published_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "icub_models", None)
    assert Lobby("icub").model.nmesh == 0
