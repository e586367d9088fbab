"""The live view, on any py_trees tree: `usher_probe` and a console of its own, in one call.

It imports nothing else of Usher's, since a project may have a `behaviours.py` or a `trees.py` of its own.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.trees import BehaviourTree

from deploy.probe import usher_probe

_SERVE = """
import json, sys
sys.path.insert(0, sys.argv[1])
from deploy.console.probes import serve_attachment
serve_attachment(*json.loads(sys.argv[2]))
"""


class Attachment:
    """Shows each tick of `tree` in the browser, however it is ticked.

    `close` ends the console. If the program ends or fails first, the console stays for as long as its page is open.
    """

    def __init__(
        self,
        tree: BehaviourTree | Behaviour,
        port: int = 8470,
        open_browser: bool = True,
        *,
        control: bool = False,
        paused: bool = False,
        record: str | os.PathLike[str] | None = None,
    ) -> None:
        if port not in range(65536):
            raise ValueError(f"the console needs a port from 0 to 65535, not {port!r}")
        arguments = json.dumps([port, open_browser, record and os.path.abspath(record)])
        self._console = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, Path(__file__).parents[2], arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        try:
            self.address, probe_port = self._served()
            self._probe = usher_probe.attach(tree, control=control, paused=paused, port=probe_port)
        except BaseException:
            self._end_console()
            raise
        print(f"The tree is at {self.address}", file=sys.stderr, flush=True)
        atexit.register(self._leave)

    def close(self) -> None:
        """While an exception is on its way out, the console stays, to show where it came from."""
        atexit.unregister(self._leave)
        self._probe.close()
        if isinstance(sys.exception(), Exception):
            self._leave()
        else:
            self._end_console()

    def _served(self) -> tuple[str, int]:
        assert self._console.stdout
        said = []
        with self._console.stdout as lines:
            for line in lines:
                if line.startswith('{"address"'):
                    served = json.loads(line)
                    return served["address"], served["port"]
                said.append(line)
        raise RuntimeError(f"the console did not start: {''.join(said).strip()}")

    def _leave(self) -> None:
        print(f"The last tick stays at {self.address} until five minutes after its page is closed.", file=sys.stderr)

    def _end_console(self) -> None:
        self._console.send_signal(signal.SIGINT)
        try:
            self._console.wait(10)
        except subprocess.TimeoutExpired:
            self._console.kill()
            self._console.wait()
