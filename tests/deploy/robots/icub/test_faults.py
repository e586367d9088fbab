import gc
import math
import os
import signal

import pytest

from deploy.robots.driver import LinkError
from deploy.robots.icub import driver as driver_module
from deploy.robots.icub.driver import IcubDriver
from perception.errors import InputError
from tests.deploy.robots.icub.bench import changed, connect, descendants, inside, is_running, keep_reading, loss, solved
from tests.deploy.robots.pepper.waiting import picture, until, wake


def test_no_call_waits_for_a_frozen_robot_and_a_thawed_one_makes_no_large_move(standin, driver):
    """Changing mode and stopping can take minutes."""
    wake(driver)
    before = driver.read().joints["l_shoulder_roll"]
    standin.freeze()
    driver.move({"l_shoulder_roll": before + 1.0})
    driver.say("Hello")
    driver.wake()
    solution = driver.solve("left", (0.3, 0.1, 0.9))
    loss(driver)
    driver.close(hand_back=False)
    assert isinstance(solution.exception(0), LinkError)
    standin.revive()
    after = keep_reading(connect(driver), 0.3)[-1].joints["l_shoulder_roll"]
    assert abs(after - before) <= math.radians(10.01)


def test_connecting_to_a_frozen_name_server_ends_by_the_clock(standin, driver, monkeypatch):
    """A timeout that counts attempts never ends while one attempt hangs."""
    monkeypatch.setattr(driver_module, "CONNECT_S", 1.0)
    standin.freeze("name server")
    with pytest.raises(LinkError, match="does not answer"):
        driver.connect()


@pytest.mark.parametrize("programs", [(), ("face",), ("name server", "boards")])
def test_everything_works_again_after_a_kill(standin, driver, programs):
    standin.kill(*programs)
    loss(driver)
    with pytest.raises(LinkError, match=r"is not there|name server"):
        driver.connect()
    standin.revive()
    wake(connect(driver))
    assert picture(driver).any() and solved(driver, "right", (0.3, -0.1, 0.9))


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_bridge_that_dies_or_hangs_is_replaced_and_leaks_nothing(standin, driver, fault):
    def handles():
        gc.collect()
        with inside(standin, "names") as names:
            return len(names.split()), len(descendants(os.getpid()))

    before, files, bridge = handles(), len(os.listdir("/proc/self/fd")), driver._bridge.process
    bridge.send_signal(fault)
    loss(driver)
    connect(driver)
    assert not is_running(bridge.pid) and handles() == before and before[0] > 20
    until(lambda: gc.collect() >= 0 and len(os.listdir("/proc/self/fd")) <= files + 1)


def test_the_bridge_exits_cleanly_and_takes_its_names_with_it(standin, driver):
    """A device that goes out of scope can crash the program."""
    wake(driver)
    picture(driver)
    bridge = driver._bridge.process
    driver.close(hand_back=True)
    assert bridge.returncode == 0
    with inside(standin, "names") as names:
        assert "/icubSim/head" in names and "/usher" not in names


@pytest.mark.parametrize(("answer", "words"), [("[prot] 1 8 0 [ok]", "1.8, and Usher 1.9"), ("[fail]", "YARP 4")])
def test_a_board_of_another_protocol_version_is_named(standin, answer, words):
    with inside(standin, "impostor", "/old/head/rpc:i", answer), pytest.raises(InputError, match=words):
        IcubDriver(changed(standin, robot="/old")).connect()


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"robot": "/icub"}, "/icub/head/rpc:i is not there"),
        ({"camera": "/nowhere"}, "/nowhere is not there"),
        ({"speech": "/mute"}, "/mute/rpc is not there"),
        ({"name_server": "127.0.0.1:9999"}, "name server"),
    ],
)
def test_what_is_missing_is_named(standin, setting, words):
    with pytest.raises(LinkError, match=words):
        IcubDriver(changed(standin, **setting)).connect()
