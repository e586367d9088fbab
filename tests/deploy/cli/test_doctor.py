import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest
from aiosmtpd.controller import Controller

from behaviours.emergency.reports import REPORT
from deploy.office import doctor as office
from deploy.services.kiosk import doctor as kiosk
from deploy.services.kiosk.address import key_of
from deploy.services.status import doctor as folder
from deploy.services.status.service import status_of
from deploy.site.folder import open_site
from deploy.site.template import write_site
from knowledge.receiving.outbox import Message, Outbox
from knowledge.storage.database import connect, transaction
from knowledge.storage.kept import recall


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def site_at(path, office="", tables=""):
    write_site(path)
    head = 'directory = "staff.csv"\nappointments = "appointments.ics"'
    (path / "site.toml").write_text(f"[office]\n{head}\n{office}\n{tables}")
    return open_site(path)


def faults(site):
    return " ".join(one.text for part in (folder, office) for one in part.findings(site) if not one.ok)


def test_a_new_site_passes_in_the_simulator_but_a_robot_must_reach_someone(tmp_path):
    site = site_at(tmp_path)
    assert faults(site) == ""
    assert not site.database.exists()
    assert "None can be told" in faults(site.on("pepper"))


def test_a_reply_address_that_does_not_lead_to_the_kiosk_is_a_fault(tmp_path):
    port, elsewhere = free_port(), free_port()
    for where in (port, elsewhere):
        site = site_at(tmp_path / str(where), f'reply_url = "http://127.0.0.1:{where}"', f"[kiosk]\nport = {port}")
        found = [finding.text for finding in kiosk.findings(site) if not finding.ok]
        assert len(found) == (where != port), found


def test_a_mail_server_that_is_down_and_an_address_that_it_refuses_are_faults(tmp_path):
    class Picky:
        async def handle_RCPT(self, server, session, envelope, address, options):
            return "550 no such user" if address.startswith("tom") else "250 OK"

    site = site_at(tmp_path, f'mail = "mailto://127.0.0.1:{(port := free_port())}?from=desk@example.com"')
    assert "No host can be mailed" in faults(site)
    (server := Controller(Picky(), "127.0.0.1", port)).start()
    try:
        assert faults(site).startswith("Messages do not reach Tom Bell") and faults(site).count("do not reach") == 1
    finally:
        server.stop()


def test_a_message_that_is_overdue_and_a_locked_database_are_faults(tmp_path, monkeypatch):
    site = site_at(tmp_path)
    monkeypatch.setattr(folder, "LOCKED_S", 0.0)
    with closing(connect(site.database)) as database, transaction(database):
        Outbox(database).post(Message("tom@example.com", "A parcel", "", time.time() - 3600))
    assert "not been sent" in faults(site)
    with closing(sqlite3.connect(site.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "database is locked" in faults(site)


@pytest.mark.parametrize("name", ["usher.sqlite", "recordings"])
def test_what_cannot_be_written_is_named(tmp_path, monkeypatch, name):
    site = site_at(tmp_path)
    connect(site.database).close()
    site.recordings.mkdir()
    # Permissions do not bind root, as whom tests may run.
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != name)
    assert f"{name} cannot be written" in faults(site)


def test_a_calendar_that_can_never_yield_a_visitor_is_a_fault(tmp_path):
    site = site_at(tmp_path)
    event = "BEGIN:VEVENT\nUID:1\nSUMMARY:Busy\nDTSTART:20270104T090000Z\nRRULE:FREQ=DAILY\nEND:VEVENT"
    (tmp_path / "appointments.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}\nEND:VCALENDAR\n")
    assert "appointments.ics" in faults(site)


def test_beside_a_running_desk_it_passes_until_an_emergency_goes_unacknowledged(tmp_path, usher):
    site = site_at(tmp_path, tables=f"[kiosk]\nport = {(port := free_port())}")

    def until(condition):
        deadline = time.monotonic() + 120
        while not ((status := status_of(site)) and condition(status)):
            assert time.monotonic() < deadline
            time.sleep(0.1)

    command = [Path(sys.executable).with_name("usher"), "run", tmp_path, "--headless", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            until(lambda status: status.sees and not status.down)
            assert "Faults found: 0" in (result := usher("doctor", tmp_path)).stdout, result
            urlopen(f"http://127.0.0.1:{port}/kiosk/{key_of(site)}/say", b"text=Au+feu").close()
            until(lambda status: status.unacknowledged)
            assert recall(site.database)[REPORT.name]["quotes"][0]["words"] == "Au feu"
            assert usher("acknowledge", tmp_path).returncode == 0
            until(lambda status: not status.unacknowledged)
        finally:
            desk.send_signal(signal.SIGTERM)
        (alert,) = [line for line in map(json.loads, desk.stdout) if line["type"] == "alert"][:1]
    assert alert["urgent"] and "Au feu" in alert["text"]
