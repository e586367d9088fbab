"""The PC's microphone, through PortAudio and a real sound server."""

import queue
import socket
import threading
import time
from contextlib import closing
from datetime import datetime
from unittest.mock import MagicMock

import numpy as np
import pytest

from behaviours.kiosk.channels import Expect
from deploy.lab import sound_server
from deploy.office.sources import Sources
from deploy.runtime.channel import Channel
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.services.speech import doctor, worker
from deploy.site.folder import open_site
from deploy.site.template import write_site
from perception.errors import InputError
from perception.percepts.devices import DeviceState
from perception.percepts.speech import Heard
from perception.speech import microphone
from perception.speech.listener import Listener
from perception.speech.sound import RATE
from tests.perception.speech.test_listener import Counting, bursts


@pytest.fixture
def server(monkeypatch):
    if not sound_server.is_installed():
        pytest.skip(sound_server.MISSING)
    with closing(sound_server.SoundServer()) as started:
        for name, value in started.environment.items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site.toml").write_text("[speech]\nmicrophone = true")
    return open_site(tmp_path)


def awaited(channel, test):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        if found := [message for message in channel.receive(0.1) if test(message)]:
            return found[0]
    raise AssertionError("it never came")


def test_an_unplugged_microphone_is_reported_and_heard_again_when_it_returns(server, site, monkeypatch):
    listener = Listener(Counting("Fire!"), detector=lambda frame: 0.95 * (frame.std() > 500))
    monkeypatch.setattr(worker, "listener_of", lambda _: listener)
    monkeypatch.setattr(worker, "RETRY_S", 0.1)
    monkeypatch.setattr(microphone, "SILENT_S", 1.0)
    ours, theirs = (Channel(end.detach()) for end in socket.socketpair())
    thread = threading.Thread(target=worker.serve, args=[theirs, Setup(site, None, Clock(), datetime.now(site.zone))])
    thread.start()
    try:
        awaited(ours, lambda message: message == DeviceState("microphone"))
        server.stop()
        assert "plug" in awaited(ours, lambda message: getattr(message, "fault", "")).fault
        server.start()
        awaited(ours, lambda message: message == DeviceState("microphone"))
        server.speak(bursts(0.3, 0.5, 0.1))
        assert awaited(ours, lambda message: isinstance(message, Heard)).text == "Fire!"
    finally:
        ours.close()
        thread.join()


@pytest.mark.parametrize("in_visit", [False, True])
def test_pure_silence_is_reported_only_while_a_visitor_is_being_served(site, monkeypatch, in_visit):
    channel, sent, levels = MagicMock(closed=threading.Event()), [], [0, 0, 1]
    channel.receive, channel.send = lambda: [Expect(in_visit)], sent.append

    def a_minute():
        if len(levels) == 1:
            channel.closed.set()
        return 0.0, np.full(60 * RATE, levels.pop(0), np.int16)

    monkeypatch.setattr(worker, "listener_of", lambda _: Listener(Counting(""), detector=lambda _: 0.0))
    worker.listen(channel, Setup(site, None, Clock(), datetime.now(site.zone)), lambda: MagicMock(take=a_minute))
    assert ["silence" in state.fault for state in sent[1:]] == ([False, True, False] if in_visit else [False])


def test_a_microphone_that_is_not_there_is_named_beside_those_that_are(server):
    with pytest.raises(InputError, match=r'"Yeti".*choose "default"'):
        microphone.Microphone("Yeti", time.monotonic)


@pytest.mark.parametrize(("spread", "words"), [(0, "pure silence"), (100, "room at -50 dBFS"), (9000, "gain down")])
def test_the_doctor_judges_the_level(site, monkeypatch, spread, words):
    class Steady:
        name, close = "Yeti", list

        def take(self):
            return 0.0, np.random.default_rng(0).normal(0, spread, RATE)

    monkeypatch.setenv("USHER_MODELS", str(site.folder))
    monkeypatch.setattr("deploy.services.speech.hearing.microphone_of", lambda *_: Steady())
    model, level = doctor.findings(site)
    assert not model.ok and "usher models" in model.text
    assert words in level.text and level.ok == (spread == 100)


def test_the_names_to_listen_for_come_from_the_offices_copy_and_are_not_fetched_again(tmp_path, monkeypatch):
    write_site(tmp_path / "site")
    site = open_site(tmp_path / "site")
    listener, known = Listener(Counting(""), detector=lambda _: 0.0), queue.SimpleQueue()
    monkeypatch.setattr(worker, "listener_of", lambda _: listener)
    monkeypatch.setattr(worker, "names_in", lambda directory: known.put(directory.spoken_names()))
    monkeypatch.setattr(worker, "REFRESH_S", 0.01)
    channel, now = MagicMock(closed=threading.Event()), datetime.now(site.zone)
    try:
        worker._Session(channel, Setup(site, None, Clock(), now))
        assert not any(known.get(timeout=60))
        names = Sources(site, now).directory.spoken_names()
        assert any(names) and known.get(timeout=60) == names
    finally:
        channel.closed.set()
