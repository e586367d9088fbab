import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.bodies import body
from knowledge.bodies.gate import LONGEST_STEP_S, Gate

GATES = {name: Gate(body(name)) for name in ("pepper", "icub")}
both = pytest.mark.parametrize("gate", GATES.values(), ids=GATES)
seeds = st.integers(0, 2**32)


def settle(gate, **wanted):
    now = gate.body.vector({})
    for _ in range(60):
        now = gate.step(now, gate.body.vector(wanted), 0.1)
    return gate.body.named(now)


@both
@given(seed=seeds, dt=st.floats(0.01, 5))
def test_no_wish_takes_a_body_past_any_limit(gate, seed, dt):
    robot, now = gate.body, gate.body.vector({})
    for wanted in np.random.default_rng(seed).uniform(-3, 3, (2, len(now))).repeat(15, axis=0):
        before, now = now, gate.step(now, wanted, dt)
        assert gate.gaps(now).min() > -1e-9
        assert np.allclose(robot.limit(now), now)
        for joint, old, new in zip(robot.joints, before, now, strict=True):
            assert joint.low <= new <= joint.high
            assert abs(new - old) <= joint.speed * min(dt, LONGEST_STEP_S) + 1e-9


@both
@given(seed=seeds)
def test_a_body_found_out_of_bounds_neither_jumps_nor_sinks_deeper(gate, seed):
    found, wanted = np.random.default_rng(seed).uniform(-2.5, 2.5, (2, len(gate.speed)))
    after = gate.step(found, wanted, 0.05)
    assert (np.abs(after - found) <= gate.speed * 0.05 + 1e-9).all()
    assert (gate.gaps(after) >= np.minimum(gate.gaps(found), 0) - 1e-9).all()


@both
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_what_is_not_a_number_is_rejected(gate, bad):
    with pytest.raises(ValueError, match="finite"):
        gate.step(gate.body.vector({}), gate.body.vector({gate.body.eye.yaw: bad}), 0.05)


def test_peppers_coupled_limits_are_the_manuals():
    joints = settle(GATES["pepper"], HeadYaw=-2, HeadPitch=1, RShoulderRoll=-1.2, RElbowYaw=1.5, RElbowRoll=2)
    assert math.degrees(joints["HeadPitch"]) == pytest.approx(13.5)
    assert math.degrees(joints["RElbowRoll"]) == pytest.approx(78)


def test_a_hand_stops_on_the_desk_and_short_of_the_chest():
    icub, pepper = GATES["icub"], GATES["pepper"]
    assert 0.77 < icub.body.palm("right", settle(icub, r_shoulder_pitch=0, r_elbow=0.3))[2] < 0.83
    assert settle(pepper, LShoulderPitch=0.3, LShoulderRoll=0, LElbowYaw=0, LElbowRoll=-1.56)["LElbowRoll"] > -1.5
