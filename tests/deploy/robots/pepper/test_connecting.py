import ssl
import subprocess
import sys

import psutil
import pytest
from pydantic import ValidationError

from deploy.robots.driver import LinkError
from deploy.robots.pepper import connection
from deploy.robots.pepper.driver import PepperDriver
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.pepper.standin import PepperStandIn
from deploy.robots.pepper.standin.messages import Quirks
from deploy.robots.settings import RobotSettings
from perception.errors import InputError
from tests.deploy.robots.pepper.waiting import until, wake
from tests.deploy.robots.pepper.wifi import Relay
from tests.deploy.robots.stacks import require


def test_no_default_points_at_a_robot():
    with pytest.raises(InputError, match=r"robot\.pepper\.host is not set"):
        PepperDriver(RobotSettings(kind="pepper")).connect()


@pytest.mark.parametrize("host", ["tcp://pepper.local", "pepper.local:9559", "nao@pepper", "my robot"])
def test_a_host_with_more_than_a_name_is_refused(host):
    with pytest.raises(ValidationError, match="only the name or address"):
        PepperSettings(host=host)


def test_a_password_of_digits_needs_no_quotes():
    assert PepperSettings(password=12345678).password.get_secret_value() == "12345678"


def test_a_missing_qi_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "qi", None)
    with pytest.raises(InputError, match=r"usher-robot\[pepper\]"):
        connection.load_qi()


def test_a_language_that_is_not_installed_lists_those_that_are(unconnected, pepper):
    with pytest.raises(InputError, match='"Welsh"; this Pepper has English, French'):
        unconnected(language="Welsh").connect()
    assert pepper.report().life == "solitary"


def test_it_waits_for_a_booting_robot_and_gains_the_tablet_when_that_starts():
    require("pepper")
    pepper = PepperStandIn(pixels=False, quirks=Quirks(missing=("ALMotion", "ALTabletService")))
    driver = PepperDriver(pepper.settings)
    try:
        with pytest.raises(LinkError, match=r"still starting.*ALMotion"):
            driver.connect()
        driver.close(hand_back=False)
        pepper.misbehave(Quirks(missing=("ALTabletService",)))
        pepper.report(), pepper.report()
        driver.connect()
        assert "show a page" not in driver.abilities
        pepper.misbehave(Quirks())
        until(lambda _: "show a page" in driver.abilities, driver)
    finally:
        driver.close(hand_back=False)
        pepper.close()


def test_a_robot_that_accepts_and_says_nothing_does_not_hang_the_login(unconnected, pepper, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_S", 0.2)
    pepper.freeze()
    with pytest.raises(LinkError, match=r"no NAOqi at tcp://127.0.0.1.*2\.9"):
        unconnected().connect()


def test_a_frozen_robot_wakes_to_no_greeting_that_was_given_up_and_to_few_in_all(unconnected, pepper, monkeypatch):
    def sockets(state):
        """The robot's ends, accepted or not."""
        port = pepper.settings.pepper.port
        return sum(one.laddr.port == port and one.status == state for one in psutil.net_connections("tcp4"))

    with monkeypatch.context() as hurried:
        hurried.setattr(connection, "PATIENCE_S", 0.05)
        pepper.freeze()
        for _ in range(20):
            with pytest.raises(LinkError, match="did not answer the first greeting"):
                (driver := unconnected()).connect()
            driver.close(hand_back=False)
    assert sockets(psutil.CONN_CLOSE_WAIT) == 0
    assert 2 <= sockets(psutil.CONN_ESTABLISHED) <= 10
    pepper.revive()
    monkeypatch.setattr(connection, "PATIENCE_S", 20.0)
    (driver := unconnected()).connect()
    assert driver.read().battery == 100
    until(lambda: sockets(psutil.CONN_ESTABLISHED) == 2)


def test_the_password_reaches_a_2_9_robot_encrypted_and_shows_nowhere(unconnected, pepper, tmp_path, capfd):
    pem = tmp_path / "robot.pem"
    certify = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=pepper"]
    subprocess.run([*certify, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    relay = Relay(pepper.settings.pepper.port, tls)
    driver = unconnected(port=relay.port, password="open-sesame")
    driver.connect()
    assert driver.read().battery == 100
    assert b"open-sesame" in relay.from_clients
    relay.close()

    with pytest.raises(LinkError, match="user and password") as refusal:
        unconnected(password="open-sesame").connect()
    settings = PepperSettings(host="pepper.local", password="open-sesame")
    assert settings.url == "tcps://pepper.local:9503"
    assert "open-sesame" not in f"{refusal.value} {settings!r} {settings.model_dump_json()} {capfd.readouterr()}"


@pytest.mark.parametrize(("quirks", "reason"), [(Quirks(wizard=True), "wizard"), (Quirks(safeguard=True), "a fall")])
def test_a_robot_that_cannot_be_taken_over_says_why_and_is_taken_later(unconnected, pepper, quirks, reason):
    pepper.misbehave(quirks)
    pepper.report()
    driver = unconnected()
    with pytest.raises(LinkError, match=reason):
        driver.connect()
    driver.close(hand_back=False)
    pepper.misbehave(Quirks())
    assert pepper.report().life == "solitary"
    driver.connect()
    assert pepper.report().life == "disabled"


def test_life_is_handed_back_even_by_the_run_after_a_crash(driver, unconnected, pepper):
    driver.close(hand_back=False)
    assert pepper.report().life == "disabled"
    later = unconnected()
    later.connect()
    later.close(hand_back=True)
    until(lambda: pepper.report().life == "solitary")


def test_a_robot_found_asleep_is_left_asleep(other, unconnected, pepper):
    other.call("ALAutonomousLife.setState", "disabled")
    driver = unconnected()
    driver.connect()
    wake(driver)
    driver.close(hand_back=True)
    until(lambda: not pepper.report().awake)
    assert pepper.report().life == "disabled"


def test_life_switched_on_again_is_noticed(driver, other):
    other.call("ALAutonomousLife.setState", "solitary")
    with pytest.raises(LinkError, match="Autonomous Life"):
        until(lambda _: False, driver)


def test_a_dry_run_leaves_life_and_the_posture_alone(unconnected, pepper):
    before = pepper.report()
    driver = unconnected(dry_run=True)
    driver.connect()
    assert driver.read().awake
    driver.close(hand_back=True)
    assert pepper.report() == before
