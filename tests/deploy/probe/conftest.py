import asyncio
import threading
import time
from contextlib import ExitStack, closing, suppress

import pytest
from py_trees.blackboard import Blackboard

from deploy.console.probes import Probes
from deploy.probe import usher_probe


class Debugger:
    """All of `usher debug` but its pages."""

    def __init__(self, record=None, port=0):
        self.probes = Probes(port, record)
        self.run, self.timeline, self.port = self.probes.run, self.probes.run.timeline, self.probes.port
        self._attached, self._stop = ExitStack(), threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._listen()], daemon=True)
        self._thread.start()

    async def _listen(self):
        self._loop, listening = asyncio.get_running_loop(), asyncio.create_task(self.probes.listen())
        await asyncio.to_thread(self._stop.wait)
        listening.cancel()
        with suppress(asyncio.CancelledError):
            await listening
        self.probes.close()

    def attach(self, tree, **options):
        before = self.timeline.last
        probe = self._attached.enter_context(closing(usher_probe.attach(tree, port=self.port, **options)))
        self.until(lambda now: now is not before and now.known.script is not None)
        return probe

    def send(self, order):
        self._loop.call_soon_threadsafe(self.run.send, order)

    def until(self, holds):
        """The newest moment, once it is as wanted."""
        deadline = time.monotonic() + 60
        while not holds(moment := self.timeline.last):
            assert time.monotonic() < deadline, moment
            time.sleep(0.001)
        return moment

    def after(self, ticks):
        return self.until(lambda moment: moment.tick == ticks)

    def said(self, kind):
        return [line.text for line in self.timeline.lines(1e9) if line.kind == kind]

    def quit(self):
        self._stop.set()
        self._thread.join()

    def close(self):
        self._attached.close()
        self.quit()


@pytest.fixture
def start():
    """Starts a debugger, on an empty blackboard."""
    Blackboard.clear()
    with ExitStack() as started:
        yield lambda *args, **options: started.enter_context(closing(Debugger(*args, **options)))
    Blackboard.clear()


@pytest.fixture
def debugger(start):
    return start()
