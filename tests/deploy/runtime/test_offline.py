"""A default desk, watched from outside by strace, in a network namespace that has only loopback."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from deploy.robots.voice.voices import VOICES
from deploy.site.template import write_site
from perception.speech import recogniser
from perception.speech.settings import PARAKEET

USHER = Path(sys.executable).with_name("usher")
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
STRACE = ["strace", "-DD", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg,openat"]


@contextmanager
def traced(log, *command):
    if not (shutil.which("strace") and shutil.which("ip")) or subprocess.run([*ISOLATED, "true"]).returncode:
        assert not os.environ.get("CI")
        pytest.skip("needs strace, ip and unprivileged user namespaces")
    launch, environment = [*ISOLATED, *STRACE, "-o", log, *command], os.environ | {"BROWSER": "true"}
    with subprocess.Popen(launch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment) as run:
        try:
            yield run
        finally:
            run.send_signal(signal.SIGTERM)
            run.communicate()


def attempts(log):
    """Calls to any address but loopback, and to a resolver wherever it is."""
    calls = [line for line in log.read_text().splitlines() if re.search(r"sa_family=AF_INET|systemd/resolve", line)]
    return [call for call in calls if "htons(53)" in call or not re.search(r'"(127\.0\.0\.1|::1)"', call)]


def test_the_watch_sees_an_attempt_by_a_child_of_what_it_watches(tmp_path):
    """The namespace is new, so nothing listens at either address."""
    send = "import socket; [socket.socket(type=socket.SOCK_DGRAM).sendto(b'', to) for to in %r]"
    places = [("127.0.0.1", 9), ("127.0.0.1", 53), ("127.0.0.2", 9)]
    with traced(tmp_path / "calls", "sh", "-c", '"$@"; true', "-", sys.executable, "-c", send % places) as run:
        run.wait()
    assert len(attempts(tmp_path / "calls")) == 2


def test_a_default_desk_tries_no_outside_connection_and_refuses_a_second_on_its_site(usher, tmp_path):
    site, log = tmp_path / "site", tmp_path / "calls"
    write_site(site)
    with traced(log, USHER, "run", site) as desk:
        awaited = {"The console is at", "The kiosk's address is"}
        while awaited:
            line = desk.stdout.readline()
            assert line
            awaited = {words for words in awaited if words not in line}
        while ".tflite" not in log.read_text():
            time.sleep(0.2)
        second = usher("run", site, "--headless")
        counters = Path(f"/proc/{desk.pid}/net/snmp").read_text().splitlines()[:2]
    assert (second.returncode, second.stderr) == (
        2,
        f"usher: {site}: a desk is already running on this site; stop it first.\n",
    )
    assert desk.returncode == 0
    assert attempts(log) == []
    assert dict(zip(*map(str.split, counters), strict=True))["OutNoRoutes"] == "0"


def test_hearing_understanding_explaining_and_speaking_try_no_outside_connection(tmp_path):
    if recogniser.prepared(PARAKEET).fault() or VOICES["en"].stored.fault() or not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng, and the models from `usher models`")
    (scenario := tmp_path / "short.toml").write_text("""
        linger = 0
        [[visitor]]
        enters_at = [1.6, 0]
        steps = [
            { walk_to = [1.3, 0] },
            { expect = "greet" },
            { say = "Why did you greet me?" },
            { hear = "because" },
        ]
    """)
    command = USHER, "demo", scenario, "--sound", "--fast", "--video", tmp_path / "short.mp4"
    with traced(log := tmp_path / "calls", *command) as demo:
        printed = demo.stdout.read()
        assert demo.wait() == 0, printed
    for model in ("silero", "parakeet", "sentence-encoder", "ljspeech"):
        assert model in log.read_text()
    assert attempts(log) == []
