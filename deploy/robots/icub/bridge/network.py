"""The name server, and questions to ports that give up in time."""

import os
import tempfile
from pathlib import Path
from typing import Any

import yarp


class Lost(Exception):
    """Part of the robot is away. The text says which, in words for staff."""


def join(name_server: str) -> None:
    """Use this name server, whatever the user's own `yarp conf` says."""
    host, _, port = name_server.partition(":")
    with tempfile.TemporaryDirectory(prefix="usher-yarp-") as folder:
        Path(folder, "yarp.conf").write_text(f"{host} {port or 10000} yarp\n")
        os.environ.update(YARP_CONFIG_HOME=folder, YARP_NAMESPACE="/root")
        yarp.Network.init(yarp.YARP_CLOCK_SYSTEM)
        # These make YARP read the file, once and for all. The check's answer is worthless: a frozen server passes.
        yarp.Network.getNameServerContact()
        yarp.Network.checkNetwork(0.001)


def _plain(bottle: Any) -> list[Any]:
    """Lists, numbers and words. YARP's own values crash Python when they outlive their bottle."""
    values = map(bottle.get, range(bottle.size()))
    return [
        _plain(value.asList()) if value.isList() else value.asFloat64() if _is_number(value) else value.toString()
        for value in values
    ]


def _is_number(value: Any) -> bool:
    return bool(value.isInt32() or value.isFloat64())


class Rpc:
    """A connection to one port. Unlike YARP's device clients, it has a timeout."""

    def __init__(self, local: str, remote: str, timeout_s: float = 2.0) -> None:
        self._local, self._remote = local, remote
        self._port = yarp.Port()
        self._port.setTimeout(timeout_s)
        if not self._port.open(local):
            raise Lost(f"YARP's name server does not answer, or another program has the port {local}")
        if not self._port.addOutput(remote):
            self.close()
            raise Lost(f"{remote} is not there")

    def ask(self, question: str) -> list[Any]:
        """`question` is parsed, so it is only for the program's own words."""
        message, reply = yarp.Bottle(), yarp.Bottle()
        message.fromString(question)
        if not self._port.write(message, reply) or not reply.size():
            raise Lost(f"{self._remote} does not answer")
        return _plain(reply)

    def ping(self) -> None:
        """YARP itself answers this, in a thread of the connection's own, however busy the port's program is."""
        self._port.setAdminMode(True)
        self.ask("[ver]")

    def tell(self, text: str) -> None:
        message = yarp.Bottle()
        message.addString(text)
        if not self._port.getOutputCount() or not self._port.write(message):
            raise Lost(f"{self._remote} does not answer")

    def close(self) -> None:
        self._port.close()

    def abandon(self) -> None:
        """For a process that is ending: give up the name, even while another thread waits for an answer."""
        yarp.Network.unregisterName(self._local)
