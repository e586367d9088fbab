import numpy as np
import pytest

from deploy.robots.pepper.connection import RefusedError
from deploy.robots.pepper.driver import PepperDriver
from deploy.robots.pepper.standin import PepperStandIn
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from tests.deploy.robots.pepper.waiting import picture, until, wake
from tests.deploy.robots.stacks import require

REFUSED = [
    ("find method", "ALMotion.killTasks", ["HeadYaw"]),
    ("find method", "ALMotion.setExternalCollisionProtectionEnabled", "Arms", False),
    ("find method", "ALMotion.setCollisionProtectionEnabled", "Arms", False),
    ("Unknown joint", "ALMotion.setAngles", ["Tail"], [0.1], 0.2),
    ("as many angles", "ALMotion.setAngles", ["HeadYaw"], [0.1, 0.2], 0.2),
    ("valid number", "ALMotion.setAngles", ["HeadYaw"], ["0.1"], 0.2),
    ("finite", "ALMotion.setAngles", ["HeadYaw"], [float("nan")], 0.2),
    ("between 0 and 1", "ALMotion.setAngles", ["HeadYaw"], [0.1], 2.0),
    ("Missing", "ALMotion.getAngles", ["HeadYaw"]),
    ("valid string", "ALTextToSpeech.say", 42),
    ("not installed", "ALTextToSpeech.say", "Bore da", "Welsh"),
    ("Can't find service", "ALAudioDevice.setClientPreferences", "Nobody", 16_000, 3, 0),
    ("Invalid signature", "ALMemory.subscriber", "FrontTactilTouched"),
]


def test_it_refuses_what_the_manual_does_not_allow(other):
    for reason, *request in REFUSED:
        with pytest.raises(RefusedError, match=reason):
            other.call(*request)


def test_the_seventh_camera_subscription_is_refused(other):
    handles = [other.call("ALVideoDevice.subscribeCamera", "eye", 0, 1, 11, 5) for _ in range(7)]
    assert len(set(handles[:6]) - {""}) == 6
    assert handles[6] == ""
    assert other.call("ALVideoDevice.getImageRemote", "") is None


def test_it_does_not_move_while_asleep(other, pepper):
    other.call("ALMotion.rest")
    other.call("ALMotion.setAngles", "HeadYaw", 1.0, 1.0)
    assert pepper.report().joints["HeadYaw"] == 0


def test_its_camera_shows_the_lobby_from_where_its_head_points():
    require("pepper")
    pepper = PepperStandIn()
    driver = PepperDriver(pepper.settings)

    def shirt():
        """The columns in which it shows."""
        red, green, blue = picture(driver).astype(int).transpose(2, 0, 1)
        return np.nonzero((green > red + 80) & (green > blue + 80))[1]

    try:
        driver.connect()
        wake(driver)
        pepper.stage(Stage((Puppet(1, (1.8, 0.0), shirt="#00ff00").mannequin(0.0),)))
        until(lambda: len(columns := shirt()) > 5000 and abs(columns.mean() - 320) < 20)
        driver.move({"HeadYaw": 0.25})
        until(lambda: shirt().mean() > 440)
    finally:
        driver.close(hand_back=True)
        pepper.close()
