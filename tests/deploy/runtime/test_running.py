import json
import os
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from behaviours.perceiving.robot import StaffStop
from deploy.desk import RunningDesk
from deploy.runtime.service import Service
from deploy.site.folder import open_site
from deploy.site.template import write_site


def lines(result, type_):
    return [line for line in map(json.loads, result.stdout.splitlines()) if line["type"] == type_]


def test_the_desk_greets_a_real_person_says_why_and_replays(usher, data, tmp_path):
    video, record = data / "video/intel_asl_book.mkv", tmp_path / "run.mcap"
    run = usher("run", "--camera", video, "--headless", "--record", record, "--json")
    assert run.returncode == 0, run.stderr
    assert [line["person"] for line in lines(run, "decision") if line["action"] == "greet"] == [1]
    (answer,) = lines(usher("ask", record, "why did you greet me?", "--json"), "answer")
    assert {"distance", "engagement"} <= {item["fact"] for item in answer["evidence"]}
    assert usher("replay", record, "--check").returncode == 0


@pytest.mark.parametrize("robot", ["pepper", "icub"])
def test_the_greeting_passes_through_pixels_on_each_stand_in(usher, robot):
    result = usher("demo", "greeting", "--robot", robot, "--headless")
    if result.returncode == 2 and not os.environ.get("CI"):
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_missing_video_gets_one_message(usher, tmp_path):
    result = usher("run", "--camera", tmp_path / "none.mp4", "--headless", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"usher: {tmp_path / 'none.mp4'}: there is no such file.\n"


def test_a_staff_stop_holds_across_a_restart_until_it_is_lifted(tmp_path):
    write_site(tmp_path)

    def stops(*inputs):
        """Whether a desk, started afresh, stops in its first tick; staff then press these."""
        staff = Service()
        with RunningDesk(open_site(tmp_path), camera=None, virtual=True) as desk:
            first = desk.loop.step(0.0)
            staff.poll = lambda t: inputs
            desk.add(staff)
            desk.loop.step(0.05)
        return "stop" in [decision.action for decision in first.decisions]

    assert [stops(StaffStop()), stops(), stops(StaffStop(False)), stops()] == [False, True, True, False]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_desk_gives_signs_of_life_and_a_signal_leaves_its_recording_whole(usher, tmp_path, ending):
    beaten = threading.Event()

    class Monitor(BaseHTTPRequestHandler):
        def do_GET(self):
            beaten.set()
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Monitor) as monitor, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        threading.Thread(target=monitor.handle_request, daemon=True).start()
        systemd.bind(f"\0usher-test-{os.getpid()}")
        systemd.settimeout(60)
        (tmp_path / "site.toml").write_text(f'[running]\nheartbeat = "http://127.0.0.1:{monitor.server_port}/"')
        command = [Path(sys.executable).with_name("usher"), "run", tmp_path, "--headless", "--json"]
        environment = os.environ | {"NOTIFY_SOCKET": f"@usher-test-{os.getpid()}"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as desk:
            try:
                assert [systemd.recv(100) for _ in range(2)] == [b"READY=1\nWATCHDOG=1"] * 2
                assert beaten.wait(30)
            finally:
                desk.send_signal(ending)
            summary = json.loads(desk.communicate()[0].splitlines()[-1])
    assert desk.returncode == 0
    (recording,) = (tmp_path / "recordings").iterdir()
    assert recording.read_bytes().endswith(b"MCAP0\r\n")
    assert lines(usher("replay", recording, "--check", "--json"), "summary")[0]["ticks"] == summary["ticks"]
