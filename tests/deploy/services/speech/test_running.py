"""Whole desks, with their processes."""

import json
import os
import re
import socket
import threading
import time
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from urllib.request import urlopen

import numpy as np
import pytest
from mcap.reader import make_reader

from behaviours.receiving.visit import VISIT
from deploy.desk import RunningDesk
from deploy.lab.bench._voices import spoken
from deploy.office import visitor_log
from deploy.robots.pepper.connection import load_qi
from deploy.robots.pepper.standin import PepperStandIn
from deploy.services.kiosk import doctor
from deploy.site.folder import open_site
from perception.errors import InputError
from perception.speech.vad import BLOCK, BLOCK_S
from tests.deploy.robots.stacks import or_skip
from trees.engine.engine import TICK_S


def site_in(folder, tables):
    noon = f"{datetime.now():%Y-%m-%d} 12:00"
    diary = f"Visitor,Host,Start\nAna Ruiz,Tom Bell,{noon}\nMei Sato,Priya Nair,{noon}\n"
    (folder / "diary.csv").write_text(diary)
    (folder / "site.toml").write_text(f'[office]\nappointments = "diary.csv"\n{tables}')
    return open_site(folder)


def until(desk, condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        desk.loop.step(round(desk.setup.clock(), 4))
        time.sleep(TICK_S)
    return value


def asked(desk, question):
    visit = desk.engine.state.board.get(VISIT.name)
    return visit and visit.question == question and visit.asked_at is not None


def on_loopback(address):
    return address.replace("desk.invalid", "127.0.0.1")


@pytest.fixture
def pepper():
    or_skip(load_qi)
    with closing(PepperStandIn(pixels=False)) as standin:
        yield standin


def pepper_site(folder, pepper, kiosk='address = "desk.invalid"\nport = 0'):
    robot = pepper.settings.pepper
    return site_in(
        folder, f'[robot]\nkind = "pepper"\npepper = {{ host = "{robot.host}", port = {robot.port} }}\n[kiosk]\n{kiosk}'
    )


def test_pepper_shows_the_kiosk_and_hears_todays_names_which_no_recording_holds(tmp_path, pepper):
    with RunningDesk(pepper_site(tmp_path, pepper), camera=None, record=tmp_path / "run.mcap") as desk:
        address = until(desk, lambda: pepper.report().listeners and pepper.report().page)
        urlopen(on_loopback(address) + "say", b"turn=0&text=I'm+here+to+see+Tom+Bell").close()
        until(desk, lambda: asked(desk, "name"))
        until(desk, lambda: asked(desk, "confirm") or (asked(desk, "name") and pepper.hear("my name is Ana Ruiz", 0.8)))
        assert "Ana Ruiz, to see Tom Bell" in json.load(urlopen(on_loopback(address) + "display"))["caption"]

    with (tmp_path / "run.mcap").open("rb") as file:
        recorded = b"".join(message.data for _, _, message in make_reader(file).iter_messages())
    assert b"Ana Ruiz" in recorded
    assert b"Mei Sato" not in recorded
    assert address.split("/")[-2].encode() not in recorded


def test_the_doctor_believes_only_a_tablet_that_calls_back(tmp_path, pepper, monkeypatch):
    def tablet():
        while not (page := pepper.report().page):
            time.sleep(0.05)
        urlopen(on_loopback(page) + "display").close()

    assert "listen" in next(doctor.findings(pepper_site(tmp_path, pepper, ""))).text
    site = pepper_site(tmp_path, pepper)
    with monkeypatch.context() as patch:
        patch.setattr(doctor, "CALL_BACK_S", 0.2)
        assert [finding.ok for finding in doctor.findings(site)] == [True, False]
    threading.Thread(target=tablet, daemon=True).start()
    assert [finding.ok for finding in doctor.findings(site)] == [True, True]


def test_a_busy_port_stops_a_real_desk_and_not_a_rehearsal(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        site = site_in(tmp_path, f"[kiosk]\nport = {busy.getsockname()[1]}\n[speech]\nmicrophone = 'none such'")
        with pytest.raises(InputError, match="the kiosk cannot listen"):
            list(doctor.findings(site))
        with RunningDesk(site, camera=None, rehearsal=datetime.now(site.zone)) as desk:
            until(desk, lambda: desk.ready)
            assert urlopen(re.search(r"http\S+", capsys.readouterr().err)[0]).status == 200


@contextmanager
def sound_card(folder, monkeypatch):
    """ALSA's default input, read from a pipe. Yields the list of blocks that are still to be played."""
    os.mkfifo(pipe := folder / "microphone")
    device = f'type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{pipe}"; format raw'
    (folder / "alsa.conf").write_text(f"pcm.default {{ {device} }}")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
    blocks, ending, fd = [], threading.Event(), os.open(pipe, os.O_RDWR | os.O_NONBLOCK)

    def play():
        while not ending.wait(BLOCK_S):
            with suppress(BlockingIOError):
                os.write(fd, (blocks.pop(0) if blocks else np.zeros(BLOCK)).astype(np.int16).tobytes())

    (player := threading.Thread(target=play)).start()
    try:
        yield blocks
    finally:
        ending.set()
        player.join()
        os.close(fd)


@pytest.mark.skipif(not os.path.exists("/usr/share/alsa"), reason="needs ALSA")
def test_a_visit_through_portaudio_in_which_the_robots_own_voice_confirms_nothing(tmp_path, monkeypatch):
    def blocks_of(words):
        sound = spoken(words, "en-us")
        return np.pad(sound, (25 * BLOCK, 40 * BLOCK - len(sound) % BLOCK)).reshape(-1, BLOCK)

    site, yes = site_in(tmp_path, "[speech]\nmicrophone = true"), blocks_of("Yes.")
    with sound_card(tmp_path, monkeypatch) as blocks, RunningDesk(site, camera=None) as desk:
        until(desk, lambda: desk.ready)
        blocks[:] = blocks_of("My name is Ana Ruiz and I'm here to see Tom Bell.")
        until(desk, lambda: (visit := desk.engine.state.board.get(VISIT.name)) and visit.question == "confirm")
        blocks[:] = yes
        until(desk, lambda: asked(desk, "confirm"))
        blocks[:] = np.zeros((50, BLOCK))
        until(desk, lambda: not blocks)
        assert visitor_log.roll_call(site) == []
        blocks[:] = yes
        assert [entry.visitor for entry in until(desk, lambda: visitor_log.roll_call(site))] == ["Ana Ruiz"]


def test_a_missing_microphone_gets_one_message(tmp_path):
    site_in(tmp_path, "[speech]\nmicrophone = 'none such'")
    with pytest.raises(InputError, match="microphone"), RunningDesk(open_site(tmp_path), camera=None) as desk:
        until(desk, lambda: desk.ready)
