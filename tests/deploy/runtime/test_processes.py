import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import Say
from deploy.runtime import channel, remote
from deploy.runtime.remote import Remote
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from perception.errors import InputError


def until(service, wanted):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        if wanted(inputs := list(service.poll(0.0))):
            return inputs
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.fixture
def worker(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(
        "from perception.errors import InputError\n"
        "import threading, time\n"
        "def idle(channel):\n"
        "    channel.send('ready')\n"
        "    while not channel.closed.is_set(): channel.receive(0.1)\n"
        "def hang(channel):\n"
        "    chatter = lambda: [(channel.send('ready'), time.sleep(0.1)) for _ in range(999)]\n"
        "    threading.Thread(target=chatter, daemon=True).start(); channel.closed.wait()\n"
        "def refuse(channel): raise InputError('camera 9 is not plugged in')\n"
        "def put(channel, shared): shared.put('picture'); channel.send('ready')\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return lambda name, *args: closing(Remote(Worker(f"jobs:{name}", *args), ("robot",)))


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_worker_is_restarted_and_its_commands_fail(worker, monkeypatch, fault):
    with worker("idle") as service:
        until(service, lambda _: service.ready)
        monkeypatch.setattr(remote, "FROZEN_AFTER_S", 2.0)
        first = service.worker.process
        service.send(Start(7, Say("hello")))
        first.send_signal(fault)
        assert until(service, bool) == [Outcome(7, False, "its process was restarted")]
        assert first.poll() is not None
        assert service.worker.process.poll() is None


def test_a_worker_whose_work_loop_hangs_is_restarted_though_its_other_threads_run(worker, monkeypatch):
    with worker("hang") as service:
        until(service, lambda _: service.ready)
        monkeypatch.setattr(remote, "FROZEN_AFTER_S", 1.0)
        service.send(Start(7, Say("hello")))
        assert until(service, bool) == [Outcome(7, False, "its process was restarted")]


def test_the_pulse_goes_on_through_a_slow_start_and_a_slow_call_but_not_past_its_allowance(monkeypatch):
    monkeypatch.setattr(channel, "PULSE_S", 0.01)
    desk, ours = (channel.Channel(end.detach()) for end in socket.socketpair())

    def pulses(within_s):
        since = time.monotonic() + 0.15
        while desk.heard_at < since and time.monotonic() < since + within_s:
            time.sleep(0.01)
        return desk.heard_at >= since

    assert pulses(30)
    ours.send("ready")
    assert not pulses(0.2)
    with ours.busy(60):
        assert pulses(30)
    with ours.busy(0.01):
        assert not pulses(0.2)
    ours.close(), desk.close()


def test_a_refusal_at_the_start_ends_the_run_with_its_message(worker):
    with worker("refuse") as service, pytest.raises(InputError, match="camera 9"):
        until(service, lambda _: False)


def test_a_shared_latest_gives_each_value_once(worker):
    with closing(SharedLatest()) as shared, worker("put", shared) as service:
        until(service, lambda _: service.ready)
        assert (shared.take(), shared.take()) == ("picture", None)


FORKING = """
import os, psutil, sys
from deploy.runtime import child
from deploy.runtime.fork_server import ForkServer
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import FORK_SERVERS, Worker

FORK_SERVERS[os.getpid()] = ForkServer(child.run)
spare, shared = SharedLatest(), SharedLatest()
private = open(sys.executable, "rb")
worker = Worker("jobs:idle")
assert worker.answer(str) == "ready"
process = psutil.Process(worker.process.pid)
assert (parent := process.parent()).ppid() == os.getpid()
assert "jobs:idle" in " ".join(process.cmdline())
assert os.path.realpath(sys.executable) not in [file.path for file in process.open_files()]
assert Worker("jobs:put", shared).answer(str) and (spare.take(), shared.take()) == (None, "picture")

process.suspend()
worker.restart()
assert worker.answer(str) == "ready" and not (process.is_running() and process.status() != "zombie")

survivor = Worker("jobs:idle")
parent.kill()
late = Worker("jobs:idle")
assert survivor.answer(str) == late.answer(str) == "ready"
for one in worker, survivor, late:
    one.stop(60)
    assert one.process.poll() == 0
"""


def test_forked_workers_get_only_their_own_files_are_restarted_and_can_do_without_their_server(worker):
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=300)


def test_help_imports_no_heavy_library():
    probe = "import sys, deploy.cli; deploy.cli.build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert {"numpy", "pydantic", "psutil", "filelock"}.isdisjoint(loaded)


def test_a_workers_entry_point_needs_no_installed_package_since_yarps_python_has_none():
    subprocess.run(
        [sys.executable, "-S", "-c", "import deploy.runtime.child"], check=True, cwd=Path(remote.__file__).parents[2]
    )
