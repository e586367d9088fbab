import sys
import time

import pytest

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import LookAt
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Refusal, Worker

SERVE = "deploy.robots.worker:serve"


def wait_for(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_the_process_obeys_films_the_stage_and_ends_cleanly():
    frames = SharedLatest()
    worker = Worker(SERVE, RobotSettings(), Clock(), frames)
    try:
        worker.channel.send(Stage((Puppet(1, (1.0, 1.0), shirt="#ff0000").mannequin(0),)))
        worker.channel.send(Start(1, LookAt((1.0, 1.0, 1.25))))
        assert wait_for(lambda: [each for each in worker.channel.receive() if isinstance(each, Outcome)]) == [
            Outcome(1)
        ]
        frame = wait_for(lambda: (frame := frames.take()) and frame.camera.rotation[1][0] > 0.68 and frame)
    finally:
        worker.stop(30)
    red, green, _ = frame.image[240, 320]
    assert red > 200 and green < 60
    assert worker.process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="EGL is for Linux")
def test_a_missing_graphics_library_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "egl")
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent.json")
    worker = Worker(SERVE, RobotSettings(), Clock(), SharedLatest())
    try:
        (refusal,) = wait_for(lambda: [each for each in worker.channel.receive() if isinstance(each, Refusal)])
    finally:
        worker.stop(30)
    assert "libegl1" in refusal.message
