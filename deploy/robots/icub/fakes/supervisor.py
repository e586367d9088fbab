"""Holds the network namespace, and starts, signals and restarts the programs in it."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import yarp

from deploy.robots.icub import launch
from deploy.robots.icub.bridge.network import Lost, Rpc, join
from deploy.robots.icub.fakes import configuration
from deploy.robots.icub.fakes.configuration import ARMS, NAME_SERVER, ROBOT, Model
from deploy.robots.icub.messages import Degrees, Picture, SoundPacket
from deploy.runtime.channel import Channel
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from perception.errors import InputError

START_S = 60.0
_TIED = ("setpriv", "--pdeathsig", "KILL")
"""The kernel ends such a program when the supervisor ends, even if it is frozen."""


def supervise(
    channel: Channel,
    model: Model,
    home: Degrees,
    posture: SharedLatest[Degrees],
    pictures: SharedLatest[Picture],
    said: SharedLatest[list[str]],
    sounds: SharedLatest[SoundPacket],
) -> None:
    """Obeys ("kill" | "freeze" | "revive", programs), and answers each with the programs' process ids."""
    with tempfile.TemporaryDirectory(prefix="usher-icub-") as folder:

        def face() -> Worker:
            nonlocal home
            # A robot that loses its computer stays where it was.
            home = posture.take() or home
            prefix = [*_TIED, *launch.prefix(Path(sys.prefix))]
            shared = posture, pictures, said, sounds
            return Worker("deploy.robots.icub.fakes.face:serve", model.camera, home, *shared, prefix=prefix)

        with closing(Programs(Path(folder), model, channel, face)) as programs:
            programs.revive()
            channel.send(programs.ids)
            while not channel.closed.is_set():
                for verb, names in channel.receive(1.0):
                    {"kill": programs.kill, "freeze": programs.freeze, "revive": programs.revive}[verb](*names)
                    channel.send(programs.ids)


class Programs:
    def __init__(self, folder: Path, model: Model, channel: Channel, face: Callable[[], Worker]) -> None:
        self._folder, self._channel, self._start_face = folder, channel, face
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._face: Worker | None = None
        configuration.write(folder, model)
        os.environ["YARP_IP"] = "127.0.0.1"
        join(NAME_SERVER)
        os.environ.update(dict.fromkeys(("YARP_CONFIG_HOME", "YARP_DATA_HOME", "YARP_RUNTIME_DIR"), str(folder)))
        # As in most labs, the robot's name space is not YARP's default one.
        os.environ.update(YARP_NAMESPACE="/stand-in", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    @property
    def ids(self) -> dict[str, int]:
        return {name: process.pid for name, process in self._running.items()}

    def kill(self, *names: str) -> None:
        """With no names, all that would run on the robot: the name server is on another computer."""
        for name in names or set(self._running) - {"name server"}:
            if process := self._running.pop(name, None):
                process.kill()
                process.wait()
        if self._face and "face" not in self._running:
            self._face.stop(grace_s=0.0)
            self._face = None

    def freeze(self, *names: str) -> None:
        for name in names or self._running:
            self._running[name].send_signal(signal.SIGSTOP)

    def revive(self) -> None:
        # Without the boards the others are of no use, and a new name server knows nobody.
        if not {"name server", "boards", "face", *ARMS} <= self._running.keys():
            self.kill()
        for process in self._running.values():
            process.send_signal(signal.SIGCONT)
        if "name server" not in self._running:
            host, port = NAME_SERVER.split(":")
            self._start("name server", "yarpserver", "--ip", host, "--socket", port, "--write")
            self._await("yarpserver", lambda: _listens(host, int(port)) and any(self._folder.glob("*.conf")))
        if "boards" not in self._running:
            self._start("boards", "yarprobotinterface", "--config", "robot.xml")
            self._await("the motor boards", lambda: all(_says(f"{ROBOT}/{arm}", "[get] [encs]", "ok") for arm in ARMS))
            for arm in ARMS:
                self._start(arm, "iKinCartesianSolver", "--from", "solver.ini", "--part", arm)
            self._face = face = self._start_face()
            assert isinstance(face.process, subprocess.Popen)
            self._running["face"] = face.process
            self._await("the camera and iSpeak", lambda: bool(face.channel.receive()))
            controllers = [f"{ROBOT}/cartesianController/{arm}" for arm in ARMS]
            self._await("the solvers", lambda: all(_says(port, "[get] [ison]", "true") for port in controllers))

    def close(self) -> None:
        self.kill(*self._running)

    def _start(self, name: str, program: str, *arguments: str) -> None:
        self._running[name] = subprocess.Popen([*_TIED, Path(sys.prefix, "bin", program), *arguments], cwd=self._folder)

    def _await(self, what: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_S
        while not is_ready():
            ended = any(process.poll() is not None for process in self._running.values())
            if ended or time.monotonic() > deadline or self._channel.closed.wait(0.05):
                raise InputError(f"The iCub stand-in could not start {what}. Set YARP_VERBOSE=1 to see YARP's log.")


def _listens(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def _says(device: str, question: str, word: str) -> bool:
    port = f"{device}/rpc:i"
    if not yarp.Network.queryName(port).isValid():
        return False
    try:
        with closing(Rpc("/supervisor", port)) as rpc:
            return bool(rpc.ask(question)[-1] == word)
    except Lost:
        return False
