"""The shipped extensions, through the real commands, on a mock relay and a mock servo board."""

import json
import os
import select
import shutil
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from behaviours.board import Key
from behaviours.commands.base import Start
from deploy import cli, examples
from deploy.examples.pantilt.driver import CENTRE, GET_POSITION, OFF
from deploy.runtime.clock import Clock
from deploy.runtime.extensions import services
from deploy.runtime.service import Setup
from deploy.site.folder import EXAMPLE, open_site
from tests.rig import MONDAY

ARRIVES = "[[visitor]]\nenters_at = [1.6, 0.5]\nsteps = [{ walk_to = [1.2, 0.5] }, { expect = 'greet' }, %s]"
CHECKS_IN = """{ say = "I am %s, here to see Tom Bell" }, { hear = "to see Tom Bell" }, { say = "Yes" }"""
CUP = "\n[[thing]]\nname = 'cup'\ncolour = '#2040c0'\nat = [0.5, 0.1]"
TYPIST = """
from deploy.runtime.service import Service
from perception.percepts.speech import Heard

class Typist(Service):
    '''Checks in on the kiosk, and ends the run once the door has been spoken of.'''
    lines, cue, due = ["I am Ida Berg, here to see Tom Bell", "Yes"], None, False

    def follow(self, moment):
        board = moment.after.board
        visit, robot = board.get("visit"), board.get("robot")
        self.due = bool(robot and robot.linked) if len(self.lines) == 2 else bool(visit and visit.asked_at)
        self.finished = moment.t > 90 or bool(self.cue and moment.said)
        self.cue = self.cue or any("door" in words for words in moment.said)

    def poll(self, t):
        return [Heard(self.lines.pop(0), "kiosk")] if self.due and self.lines else []

def start(setup):
    return Typist()
"""


def usher(*args):
    result = CliRunner().invoke(cli.build(), [*map(str, args), "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def site_with(folder, name, settings):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    shutil.copytree(Path(examples.__file__).with_name(name), folder / name)
    (folder / "site.toml").write_text(f'extensions = ["{name}"]\n{(EXAMPLE / "site.toml").read_text()}\n{settings}')
    return folder


@pytest.fixture(autouse=True)
def fresh_keys(monkeypatch):
    """Each copy of an extension defines its keys anew, and a process has one key of each name."""
    monkeypatch.setattr(Key, "named", {name: key for name, key in Key.named.items() if "door" not in name})


@pytest.fixture
def relay():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def door(tmp_path, relay):
    return site_with(tmp_path, "door", f'[door]\nrelay = "http://127.0.0.1:{relay.server_port}/relay/0"')


@pytest.mark.parametrize(("visitor", "times"), [("Ana Ruiz", 1), ("Peter Novak", 0)], ids=["expected", "walk-in"])
def test_the_door_opens_once_and_only_for_an_appointment_and_a_rehearsal_sends_nothing(door, relay, visitor, times):
    (door / "phrases.toml").write_text('[door]\nopen = "Do come into {site}."')
    (door / "visit.toml").write_text(ARRIVES % (CHECKS_IN % visitor + ", { hear = 'checked in' }, { wait = 12 }"))
    *lines, summary = usher("demo", door / "visit.toml", "--site", door, "--fast", "--record", door / "run.mcap")
    assert summary["passed"], summary
    assert [line["text"] for line in lines if line["type"] == "said"].count("Do come into Example House.") == times
    assert relay.asked == []
    assert usher("replay", door / "run.mcap", "--check", "--site", door)[0]["passed"]
    if times:
        # The wording is in the recording, so the answer needs none of the extension's code.
        [answer] = usher("ask", door / "run.mcap", "Why did you buzz me in?")
        assert "unlocked the door for you because you had checked in for an appointment" in answer["text"]


def test_a_relay_that_refuses_fails_the_command(door, relay):
    site, relay.status = open_site(door), 500
    [service] = services(Setup(site, (), Clock(), MONDAY, virtual=True))
    service.send(Start(1, site.extensions[0].module("tree").Unlock()))
    [outcome] = service.poll(0.0)
    assert (outcome.ok, "500" in outcome.detail) == (False, True)


@pytest.fixture
def maestro():
    """A pseudo-terminal that answers as the board does. It gives its path, and each pulse that each servo was sent."""
    board, port = os.openpty()
    pulses, ended = {0: [OFF], 1: [OFF]}, threading.Event()

    def serve():
        with open(board, "r+b", buffering=0) as wire:
            while not ended.is_set():
                if select.select([wire], [], [], 0.05)[0]:
                    command, channel = wire.read(1)[0], wire.read(1)[0]
                    if command == GET_POSITION:
                        wire.write(pulses[channel][-1].to_bytes(2, "little"))
                    else:
                        pulses[channel].append(wire.read(1)[0] | wire.read(1)[0] << 7)

    (thread := threading.Thread(target=serve, daemon=True)).start()
    yield os.ttyname(port), pulses
    ended.set()
    thread.join()
    os.close(port)


@pytest.fixture
def head(tmp_path, maestro, monkeypatch):
    (voice := tmp_path / "espeak-ng").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/spoken')
    voice.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return site_with(tmp_path, "pantilt", f'[robot]\nkind = "pantilt"\n[robot.pantilt]\ndevice = "{maestro[0]}"')


def test_a_new_robot_turns_to_a_visitor_greets_them_and_is_left_at_rest(head, maestro):
    (head / "visit.toml").write_text(ARRIVES % "{ wait = 1.5 }")
    *lines, summary = usher("demo", head / "visit.toml", "--site", head, "--headless")
    assert summary["passed"], summary
    assert next(line["text"] for line in lines if line["type"] == "said") in (head / "spoken").read_text()
    pan = maestro[1][0]
    assert max(pan) > CENTRE + 500
    assert pan[-1] == OFF


def test_the_simulator_plays_a_new_robots_body(head):
    (head / "visit.toml").write_text('settings.robot.body = "pantilt"\n' + ARRIVES % "{ wait = 1 }" + CUP)
    assert usher("demo", head / "visit.toml", "--site", head, "--robot", "sim", "--fast")[-1]["passed"]


@pytest.fixture
def both(head, relay):
    shutil.copytree(Path(examples.__file__).with_name("door"), head / "door")
    settings = (head / "site.toml").read_text().replace('["pantilt"]', '["pantilt", "door"]')
    (head / "site.toml").write_text(f'{settings}\n[door]\nrelay = "http://127.0.0.1:{relay.server_port}/relay/0"')
    return head


def test_a_running_desk_switches_the_relay_and_says_so_through_the_new_robot(both, relay, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    (both / "typist.py").write_text(TYPIST)
    (both / "today.csv").write_text(f"Visitor,Host,Start\nIda Berg,Tom Bell,{datetime.now():%Y-%m-%d %H:%M}")
    settings = (both / "site.toml").read_text().replace('"door"]', '"door", "typist.py"]')
    (both / "site.toml").write_text(settings.replace('"appointments.ics"', '"today.csv"'))
    usher("run", both, "--headless")
    assert relay.asked == ["/relay/0?turn=on&timer=20"]
    assert "I have unlocked the door for you." in (both / "spoken").read_text()


def test_the_doctor_checks_both_and_leaves_a_robot_that_is_not_chosen_alone(both, relay, maestro, monkeypatch):
    monkeypatch.setattr("deploy.services.vision.doctor._first", lambda *_: None)
    found = {line.get("subject"): line for line in usher("doctor", both)}
    assert found["robot"]["text"] == "pantilt answers. Its abilities: look, speak."
    assert (found["door"]["ok"], relay.asked) == (True, ["/relay/0"])
    assert not found["pan-tilt head"]["ok"]
    assert maestro[1] == {0: [OFF], 1: [OFF]}
    monkeypatch.setattr("deploy.services.vision.doctor.findings", lambda site: ())
    assert "pan-tilt head" not in [line.get("subject") for line in usher("doctor", both, "--robot", "sim")]
