"""The presenter's key or clicker, in the terminal."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import suppress

from behaviours.wizard.operator import Advance
from deploy.runtime.service import Service
from deploy.scenarios.playing import Playback

_INPUT = 0


class TerminalKeys(Service):
    """Any key goes on, unless it came before the script was waiting. From a pipe, each line does so once."""

    def __init__(self, playback: Playback) -> None:
        self._playback, self._was_waiting = playback, False
        self._is_terminal = os.isatty(_INPUT)
        # A job in the background would be stopped for touching the terminal.
        self._is_open = not self._is_terminal or _is_in_front()
        self._modes = termios.tcgetattr(_INPUT) if self._is_terminal and self._is_open else None
        if self._modes:
            tty.setcbreak(_INPUT)
        playback.expect_presenter(self._is_open or playback.console is not None)

    def poll(self, t: float) -> Iterator[Advance]:
        waiting, pressed = self._playback.awaits_key, False
        if waiting and not self._was_waiting:
            print("Waiting for the presenter's key.", file=sys.stderr, flush=True)
        self._was_waiting = waiting
        while (
            self._is_open and (waiting or self._is_terminal) and not pressed and select.select([_INPUT], [], [], 0)[0]
        ):
            # One key may send several bytes.
            typed = os.read(_INPUT, 256 if self._is_terminal else 1)
            self._is_open, pressed = bool(typed), typed == b"\n" or (self._is_terminal and bool(typed))
            self._playback.expect_presenter(self._is_open or self._playback.console is not None)
        if waiting and pressed:
            self._was_waiting = False
            yield Advance()

    def close(self) -> None:
        if self._modes:
            with suppress(termios.error):
                termios.tcsetattr(_INPUT, termios.TCSAFLUSH, self._modes)


def _is_in_front() -> bool:
    try:
        return os.tcgetpgrp(_INPUT) == os.getpgrp()
    except OSError:
        return True  # It is not this process's controlling terminal, so there is no background.
