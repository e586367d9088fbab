from contextlib import closing

import pytest

from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.standin import IcubStandIn
from tests.deploy.robots.icub.bench import SIZE, connect
from tests.deploy.robots.stacks import require


@pytest.fixture(scope="module")
def standin():
    require("icub")
    with closing(IcubStandIn(SIZE)) as standin:
        yield standin


@pytest.fixture
def driver(standin):
    driver = connect(IcubDriver(standin.settings))
    yield driver
    standin.revive()
    driver.close(hand_back=True)
