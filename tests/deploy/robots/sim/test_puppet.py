import math

import numpy as np
import pytest

from deploy.robots.sim.acts import ACTS
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from perception.errors import InputError

BONES = [(a + side, b + side) for a, b in ((1, 2), (2, 3), (4, 5), (5, 6)) for side in (0, 6)]


def film(puppet, start, end):
    return np.array([puppet.mannequin(t).joints for t in np.arange(start, end, 0.02)])


def assert_lifelike(joints):
    for a, b in BONES:
        assert np.ptp(np.linalg.norm(joints[:, a] - joints[:, b], axis=1)) < 1e-6
    assert np.linalg.norm(np.diff(joints, axis=0), axis=2).max() < 0.02 * 8


@pytest.mark.parametrize("name", ACTS)
def test_an_act_keeps_every_bone_whole_and_comes_back_to_rest(name):
    puppet = Puppet(1)
    puppet.perform(1, name)
    joints, idle = film(puppet, 0, 6), film(Puppet(1), 0, 6)
    assert_lifelike(joints)
    assert puppet.busy(1.5) and not puppet.busy(5.9)
    assert np.abs(joints - idle).max() > 0.03
    assert np.allclose(joints[-1], idle[-1])


def test_a_seated_child_gets_up_turns_and_walks_at_the_given_speed():
    puppet = Puppet(1, (4, 0), height=1.2)
    puppet.sit(0)
    seated = film(puppet, 0, 2)
    puppet.walk_to(2, (4, 3), speed=0.8)
    assert_lifelike(np.concatenate([seated, film(puppet, 2, 9)]))
    assert seated[-1, 0, 2] < 0.9 < puppet.mannequin(9).joints[0, 2] < 1.2
    assert math.dist(puppet.position(4), puppet.position(5)) == pytest.approx(0.8)
    assert puppet.position(9) == pytest.approx((4, 3)) and not puppet.busy(9)
    assert puppet.mannequin(9).head_yaw == pytest.approx(math.pi / 2, abs=0.1)


def test_someone_standing_sways_a_little():
    assert 0.01 < np.ptp(film(Puppet(1), 0, 10)[:, 0, 1]) < 0.06


def test_what_cannot_be_staged_is_refused():
    with pytest.raises(InputError, match="wave, bow"):
        Puppet(1).perform(0, "juggle")
    with pytest.raises(InputError, match="above zero"):
        Puppet(1).walk_to(0, (1, 0), 0)
    with pytest.raises(InputError, match="10 visitors"):
        Stage((Puppet(1).mannequin(0),) * 11)
