import os
import subprocess
import sys

import pytest

from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.standin import IcubStandIn
from perception.errors import InputError
from tests.deploy.robots.icub.bench import descendants, inside, is_running
from tests.deploy.robots.pepper.waiting import until
from tests.deploy.robots.stacks import require

SCRIPT = """
import sys
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.standin import IcubStandIn
from tests.deploy.robots.icub.bench import connect
standin = IcubStandIn((64, 48))
driver = connect(IcubDriver(standin.settings))
standin.freeze()
print("frozen", flush=True)
sys.stdin.read()
"""
# Root makes a network namespace directly. Without this power it has to take everyone else's way.
ROOTLESS = ["setpriv", "--bounding-set=-sys_admin"] if os.geteuid() == 0 else []


def test_every_yarp_program_has_only_loopback(standin, driver):
    with inside(standin, "interfaces") as interfaces:
        assert interfaces == ["lo"]
    pids = [*standin.process_ids.values(), driver._bridge.process.pid, standin.settings.icub.stand_in]
    [namespace] = {os.readlink(f"/proc/{pid}/ns/net") for pid in pids}
    assert namespace != os.readlink("/proc/self/ns/net")


def test_it_runs_without_root_and_nothing_outlives_a_killed_parent_even_when_frozen(standin):
    if subprocess.run([*ROOTLESS, "unshare", "-rn", "true"], check=False).returncode:
        pytest.skip("this kernel gives no user namespaces")
    command = [*ROOTLESS, sys.executable, "-c", SCRIPT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "frozen\n"
        family = descendants(parent.pid)
        parent.kill()
    assert len(family) == 8
    until(lambda: not any(map(is_running, family)))


def test_where_no_namespace_can_be_made_it_says_so_and_stops():
    require("icub")
    # A user who has no name in their own user namespace can make no further one.
    ended = subprocess.run(["unshare", "-U", sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    if ended.stderr.startswith("unshare:"):
        pytest.skip("this kernel gives no user namespaces")
    assert "InputError: The iCub stand-in needs a network namespace" in ended.stderr and not ended.stdout


def test_a_driver_does_not_fall_back_on_the_real_network_once_its_stand_in_is_gone():
    require("icub")
    standin = IcubStandIn((64, 48))
    pids = standin.process_ids.values()
    standin.close()
    assert not any(map(is_running, pids))
    with pytest.raises(InputError, match="namespace cannot be entered"):
        IcubDriver(standin.settings).connect()
