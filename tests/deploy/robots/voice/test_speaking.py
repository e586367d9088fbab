"""The voice's process and PortAudio, with a real sound server."""

import time
from contextlib import closing

import pytest
from scipy.signal import correlate

from behaviours.commands.robot import Ability
from deploy.lab import sound_server
from deploy.robots.robot import robot_of
from deploy.robots.sim.speaking import SpeakingSimDriver
from deploy.robots.voice import client
from deploy.robots.voice.doctor import findings
from deploy.runtime.clock import Clock
from deploy.site.folder import open_site
from perception.percepts.devices import DeviceState
from perception.speech.sound import RATE, Played

SCREEN = open_site(None).on("screen")


@pytest.fixture(autouse=True)
def _espeak_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("USHER_MODELS", str(tmp_path))
    monkeypatch.setattr(client, "RETRY_S", 0.1)


@pytest.fixture
def server(monkeypatch):
    if not sound_server.is_installed():
        pytest.skip(sound_server.MISSING)
    with closing(sound_server.SoundServer()) as started:
        for name, value in started.environment.items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture
def attach():
    drivers = []

    def attached(driver, site, sent):
        drivers.append(driver)
        driver.attach(site, Clock(0.0), sent.append)
        driver.connect()
        return driver

    yield attached
    for driver in drivers:
        driver.close(hand_back=True)


def until(driver, holds):
    deadline = time.monotonic() + 60
    while not holds(driver.read()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def of(kind, sent):
    return [message for message in sent.copy() if isinstance(message, kind)]


def test_the_screen_speaks_stops_short_and_outlives_its_speaker(server, attach):
    driver = attach(robot_of(SCREEN).driver(), SCREEN, sent := [])
    with server.recording() as recording:
        driver.say_in("Guten Tag", "de")
        until(driver, lambda reading: not reading.speaking and recording.loud())
        (reference,) = of(Played, sent)
        assert reference.t < recording.loud()[0]
        heard, meant = recording.sound.astype(float), reference.sound[: RATE // 4].astype(float)
        # An underrun on a busy computer may break it, so only its start is looked for.
        assert correlate(heard, meant).max() > 0.5 * meant @ meant

        began = time.monotonic()
        driver.say("This goes on and on. " * 40)
        until(driver, lambda _: recording.loud(of(Played, sent)[-1].t) and len(of(Played, sent)) == 2)
        driver.hush()
        assert not driver.read().speaking
        until(driver, lambda _: time.monotonic() > recording.loud()[-1] + 0.7 and len(of(Played, sent)) == 3)
        whole, cut = of(Played, sent)[1:]
        assert not len(cut.sound)
        assert whole.t <= cut.t and recording.loud()[-1] - began < len(whole.sound) / RATE / 3

    driver.say("The plug is pulled in the middle of this. " * 10)
    server.stop()
    until(driver, lambda reading: not reading.speaking)
    assert Ability.SPEAK not in driver.abilities
    assert "Plug" in of(DeviceState, sent)[-1].fault
    server.start()
    until(driver, lambda _: Ability.SPEAK in driver.abilities)
    assert of(DeviceState, sent)[-1] == DeviceState("speaker")
    with server.recording() as recording:
        driver.say("Back")
        until(driver, lambda _: recording.loud())


def test_the_simulator_speaks_aloud(server, attach):
    driver = attach(SpeakingSimDriver("pepper", time.monotonic, pixels=False), open_site(None), [])
    with server.recording() as recording:
        driver.say("Hello")
        until(driver, lambda _: recording.loud())


def test_without_a_speaker_the_simulator_is_silent_and_troubles_nobody(attach, capfd):
    driver = attach(SpeakingSimDriver("pepper", time.monotonic, pixels=False), open_site(None), sent := [])
    driver.say("Hi")
    until(driver, lambda reading: not reading.speaking)
    assert Ability.SPEAK in driver.abilities
    assert (sent, capfd.readouterr().err) == ([], "")


def test_the_doctor_plays_a_phrase(server):
    with server.recording() as recording:
        found = list(findings(SCREEN))
        assert len(recording.loud()) > 50
    assert [(one.subject, one.ok) for one in found] == [("speaker", True), ("voice (en)", True)]
    assert "usher models" in found[1].text


def test_no_speaker_is_a_fault_only_for_a_robot_that_needs_one():
    assert ["no free speaker" in one.text for one in findings(SCREEN) if not one.ok] == [True]
    assert [one.ok for one in findings(open_site(None))] == [True]
    assert not list(findings(open_site(None).on("pepper")))
