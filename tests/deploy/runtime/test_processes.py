import os
import signal
import time
from contextlib import closing

import pytest

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import Say
from deploy.processes.slot import Slot
from deploy.processes.worker import Worker
from deploy.runtime import remote
from deploy.runtime.remote import Remote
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
        "def idle(link): link.send('ready'); link.closed.wait()\n"
        "def refuse(link): raise InputError('camera 9 is not plugged in')\n"
        "def put(link, slot): slot.put('picture'); link.send('ready')\n"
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


def test_a_refusal_at_the_start_ends_the_run_with_its_message(worker):
    with worker("refuse") as service, pytest.raises(InputError, match="camera 9"):
        until(service, lambda _: False)


def test_a_slot_gives_each_value_once(worker):
    with closing(Slot()) as slot, worker("put", slot) as service:
        until(service, lambda _: service.ready)
        assert (slot.take(), slot.take()) == ("picture", None)
