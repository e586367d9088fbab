"""iCub's arms keep to `iCubAdditionalArmConstraints`, whatever they are asked."""

import math

import numpy as np
import pytest

from behaviours.commands.robot import Cover, Follow, Freeze, LookAt, Perform, PointAt, Push, Reach, ReachOver, Rest
from deploy.robots.icub import conversions
from deploy.robots.icub.bridge.easing import next_steps
from knowledge.bodies.aiming import point_at
from knowledge.bodies.anatomy import side_for
from knowledge.bodies.gate import Gate
from knowledge.bodies.icub import ARM, ICUB
from knowledge.bodies.pushing import DeskPath
from tests.deploy.robots.test_controller import DT, Rig

GATE = Gate(ICUB)
ARMS = [[ICUB.index[f"{s}_{name}"] for name in ARM[:5]] for s in "lr"]
MOTORS = np.radians([(-95.5, 0, -32, 15, -60), (8, 160, 80, 106, 60)])
"""How far the firmware lets those joints go."""


def past(postures):
    """Degrees past each of icub-main's inequalities, by posture. They are written out here, not taken from the body."""
    q0, q1, q2, q3, q4 = np.moveaxis(np.degrees(np.array(postures)[..., ARMS]), -1, 0)
    tendons = [
        -347 - 1.71 * (q0 - q1),
        -366.57 - 1.71 * (q0 - q1 - q2),
        1.71 * (q0 - q1 - q2) - 112.42,
        -66.6 - (q1 + q2),
        q1 + q2 - 213.3,
    ]
    others = [np.interp(q2, (-37, 80), (28, 23)) - q1, 25 - q1, q1 - 100, np.abs(q4) - (90 - 2.5 * (q3 - 85))]
    return np.maximum(np.stack(tendons + others, -1), 0)


def anywhere(random):
    posture = ICUB.vector({})
    posture[ARMS] = random.uniform(*MOTORS, (2, 5))
    return posture


def bearing(degrees, height=1.2):
    return 3 * math.cos(math.radians(degrees)), 3 * math.sin(math.radians(degrees)), height


def any_command(random):
    thing, target = ((*place, 0.775) for place in random.uniform((0.27, -0.2), (0.48, 0.2), (2, 2)).tolist())
    near = tuple(random.uniform((0.0, -0.4, 0.8), (0.35, 0.4, 1.3)).tolist())
    wild = tuple(map(tuple, random.uniform(-3, 3, (2, len(ICUB.names))).tolist()))
    commands = [
        *(PointAt(bearing(random.uniform(-180, 180), random.uniform(0, 5))) for _ in range(3)),
        *(Perform(name) for name in ICUB.gestures),
        *[Follow(("left_arm", "right_arm"), ICUB.names, wild, 1.0)] * 2,
        Reach("left" if near[1] > 0 else "right", near),
        *(Push(thing, target), Cover(thing), ReachOver(thing), Freeze(), Rest()),
    ]
    return commands[random.integers(len(commands))]


def found_in(posture):
    rig = Rig("icub")
    rig.driver.wake()
    rig.driver.move(ICUB.named(posture))
    rig.run(DT)
    return rig


@pytest.mark.parametrize("seed", range(30))
def test_no_step_of_the_gate_goes_past_a_limit_or_further_past_one(seed):
    """The limits are linear, so what holds for two postures holds on the way between them."""
    random = np.random.default_rng(seed)
    path = [anywhere(random) if seed % 2 else ICUB.vector({})]
    for wanted in (anywhere(random), random.uniform(-4, 4, len(ICUB.names)), anywhere(random)):
        for dt in random.uniform(0.01, 0.2, 15):
            path.append(GATE.step(path[-1], wanted, dt))
    assert np.diff(past(path), axis=0).max() < 1e-6
    assert seed % 2 or not past(path).any()


@pytest.mark.parametrize("seed", range(16))
def test_no_run_of_commands_does_and_an_arm_found_outside_comes_home(seed):
    random = np.random.default_rng(seed)
    start = ICUB.vector({})
    while seed % 2 and not (past(start).any() and GATE.is_clear(start)):
        start = anywhere(random)
    rig = found_in(start)
    for _ in range(5):
        handle = rig.start(any_command(random))
        rig.run(random.uniform(0.3, 3))
        rig.cancel(handle)
    rig.start(LookAt((1, 0, 1)))
    rig.run(7)
    assert np.diff(past(rig.path), axis=0).max() < 1e-6
    assert not past(rig.path[-1]).any() and rig.is_neutral("left_arm") and rig.is_neutral("right_arm")


@pytest.mark.parametrize("jammed", [None, 0, 1, 2])
@pytest.mark.parametrize("backwards", [False, True])
def test_the_bridge_keeps_to_the_limits_between_set_points_and_a_jammed_joint_breaks_no_tendon(jammed, backwards):
    """It slides along the tendon's limit, where one joint that is late takes the arm past it."""
    ends = [ICUB.vector({}), ICUB.vector({})]
    ends[0][ARMS[0][:3]], ends[1][ARMS[0][:3]] = np.radians([(-95, 99, 80), (-50, 75, 80)])
    start, end = (dict(enumerate(np.degrees(ICUB.limit(each)[ARMS[0]]))) for each in ends[:: -1 if backwards else 1])
    sent, encoders, path = dict(start), dict(start), np.tile(ICUB.vector({}), (100, 2, 1))
    for postures in path:
        sent |= next_steps(sent, end, encoders, range(5), 0.01)
        encoders = {axis: start[axis] if axis == jammed else angle for axis, angle in sent.items()}
        postures[:, ARMS[0]] = np.radians([list(sent.values()), list(encoders.values())])
    assert past(path).max() < 1e-6 and max(ICUB.excess(posture).max() for posture in path[:, 0]) < 1e-9
    assert jammed is not None or sent == pytest.approx(end)


@pytest.mark.parametrize("degrees", [0, 20, -45, 70, 95, -100, 120, 150, -180])
def test_it_points_truly_as_far_round_as_the_shoulder_goes_and_refuses_what_is_behind(degrees):
    rig, target, side = Rig("icub"), bearing(degrees), "left" if degrees > 0 else "right"
    outcome = rig.do(PointAt(target))
    rig.run(0.5)
    assert not past(rig.path).any() and outcome.ok == (abs(degrees) <= 120)
    shoulder = ICUB.joint(ICUB.arms[side].shoulder[1]).anchor
    arm, line = np.subtract(ICUB.palm(side, rig.joints), shoulder), np.subtract(target, shoulder)
    error = math.degrees(math.acos(arm @ line / np.linalg.norm(arm) / np.linalg.norm(line)))
    assert error < max(6, abs(degrees) - 86) or not outcome.ok


def test_plans_are_within_the_limits_before_the_gate_sees_them():
    random = np.random.default_rng(0)
    postures = [frame.joints for frames in ICUB.gestures.values() for frame in frames]
    for thing, target in random.uniform((0.27, -0.2, 0.775), (0.48, 0.2, 0.775), (8, 2, 3)):
        side = side_for(thing, target)
        postures += [frame.joints for frame in DeskPath(GATE, {}, side).push(thing, target, or_nearest=False)]
        postures.append(point_at(GATE, side_for(thing, thing), thing, {}))
    vectors = [ICUB.vector(posture) for posture in postures]
    assert not past(vectors).any() and max(ICUB.excess(vector).max() for vector in vectors) < 1e-9


def test_the_offered_hand_is_ahead_of_the_chest_with_its_palm_inwards():
    [offer] = ICUB.gestures["offer hand"]
    assert math.dist(ICUB.palm("right", offer.joints), (0.36, -0.1, 0.93)) < 0.02
    assert ICUB.frames(ICUB.vector(offer.joints))[ICUB.index["r_wrist_yaw"], 1, 1] > 0.95


@pytest.mark.parametrize("degrees", [(-85, 150, 0, 60), (-70, 3, 0, 60), (-9, 8, 61, 89)])
def test_an_arm_found_outside_comes_back_without_a_jerk_and_round_the_desk(degrees):
    start = ICUB.vector({})
    start[ARMS[0][:4]] = np.radians(degrees)
    rig = found_in(start)
    rig.start(LookAt((1, 0, 1)))
    rig.run(6)
    assert 0 < (np.abs(rig.path[1] - start) / DT / GATE.speed).max() < 0.3 and rig.is_neutral("left_arm")


def test_a_stop_holds_an_arm_that_is_still_outside_its_limits():
    rig = found_in(ICUB.vector({"r_shoulder_pitch": -1.5, "r_shoulder_roll": 2.6}))
    rig.start(Perform("wave"))
    rig.run(0.2)
    last_seen = rig.path[-2]
    rig.start(Freeze())
    rig.run(0.5)
    assert (rig.path[-1] == last_seen).all() and past(last_seen).any()


def test_the_eyes_are_centred_through_the_gate_and_not_after_a_stop():
    assert conversions.to_boards({"neck_yaw": 0.0}) == {"head": {2: 0.0}}
    rig = found_in(ICUB.vector({"eyes_version": -0.5, "eyes_vergence": 0.7}))
    rig.start(LookAt((2, 0, 1.2)))
    rig.run(0.2)
    stop = rig.start(Freeze())
    rig.run(1)
    assert 0.1 < rig.joints["eyes_vergence"] < 0.7
    rig.cancel(stop)
    assert rig.do(LookAt((2, 0, 1.2))).ok
    rig.run(1)
    assert rig.joints["eyes_version"] == rig.joints["eyes_vergence"] == 0
    assert (np.abs(np.diff(rig.path, axis=0)) <= GATE.speed * DT + 1e-9).all()
