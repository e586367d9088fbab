"""Whole desks, with their processes."""

import json
import re
import socket
import threading
import time
from contextlib import closing
from datetime import datetime
from urllib.request import urlopen

import pytest
from mcap.reader import make_reader

from behaviours.receiving.visit import VISIT
from deploy.desk import RunningDesk
from deploy.robots.pepper.standin import PepperStandIn
from deploy.services.kiosk import doctor
from deploy.site.folder import open_site
from perception.errors import InputError
from tests.deploy.robots.stacks import require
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
    require("pepper")
    with closing(PepperStandIn(pixels=False)) as standin:
        yield standin


def pepper_site(folder, pepper, kiosk='address = "desk.invalid"\nport = 0'):
    robot = pepper.settings.pepper
    table = f'host = "{robot.host}", port = {robot.port}, microphone = false'
    return site_in(folder, f'[robot]\nkind = "pepper"\npepper = {{ {table} }}\n[kiosk]\n{kiosk}')


def test_pepper_shows_the_kiosk_whose_key_no_recording_holds(tmp_path, pepper):
    with RunningDesk(pepper_site(tmp_path, pepper), camera=None, record=tmp_path / "run.mcap") as desk:
        address, _, query = until(desk, lambda: pepper.report().page).partition("?")
        assert query == "screen=desk"
        urlopen(on_loopback(address) + "say", b"turn=0&text=I'm+here+to+see+Tom+Bell").close()
        until(desk, lambda: asked(desk, "name"))
        until(desk, lambda: json.load(urlopen(on_loopback(address) + "display"))["turn"] > 0)
        turn = json.load(urlopen(on_loopback(address) + "display"))["turn"]
        urlopen(on_loopback(address) + "say", f"turn={turn}&text=Ana+Ruiz".encode()).close()
        until(desk, lambda: asked(desk, "confirm"))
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
