"""A real browser and a real command, for the console's tests and benchmark."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from perception.errors import InputError

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
START_S = 90.0
USHER = Path(sys.executable).with_name("usher")


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        raise InputError("there is no Chromium on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*_QUIET, "--enable-unsafe-swiftshader"])
        with contextlib.closing(browser):
            yield browser


class Served:
    """`usher` with these arguments, from when it has printed the console's address until `close`."""

    def __init__(self, *args: object, program: Path = USHER) -> None:
        unseen = {name: value for name, value in os.environ.items() if not re.search("DISPLAY|PYTEST", name)}
        self.process = subprocess.Popen(
            [program, *map(str, args)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=unseen | {"BROWSER": "true"},
            # A shell starts background jobs deaf to Ctrl-C, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.errors: list[str] = []
        self.output = ""
        self._found: Future[str] = Future()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            self.address = self._found.result(START_S)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """End it as Ctrl-C would."""
        assert self.process.stdout
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
        self.output += self.process.stdout.read()
        self._reader.join(10)

    def _read(self) -> None:
        assert self.process.stderr
        for line in self.process.stderr:
            self.errors.append(line)
            if not self._found.done() and (address := re.search(r"is at (http\S+)", line)):
                self._found.set_result(address[1])
        if not self._found.done():
            self._found.set_exception(InputError(f"the console did not start: {''.join(self.errors)}"))
