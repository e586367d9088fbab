"""Services with a thread of their own, for work that a tick cannot wait for."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from behaviours.commands.base import Outcome
from deploy.runtime.service import Service
from perception.errors import InputError
from perception.percepts.base import Input

log = logging.getLogger(__name__)


class Background(Service):
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    def later(self, job: Callable[[], None]) -> None:
        self._thread.submit(job).add_done_callback(lambda done: done.result())

    def close(self) -> None:
        self._thread.shutdown()


class Computing(Background):
    """Answers commands. With `at_once`, as on a virtual clock, the tick waits, so that a scenario always runs alike."""

    def __init__(self, *, at_once: bool) -> None:
        super().__init__()
        self._at_once = at_once
        self._results: deque[Input] = deque()

    def answer(self, handle: int, job: Callable[[], Input]) -> None:
        """A later poll brings the job's result, and then the handle's outcome."""
        if self._at_once:
            self._run(handle, job)
        else:
            self.later(lambda: self._run(handle, job))

    def poll(self, t: float) -> Iterator[Input]:
        while self._results:
            yield self._results.popleft()

    def _run(self, handle: int, job: Callable[[], Input]) -> None:
        try:
            self._results += [job(), Outcome(handle)]
        except InputError as error:
            self._results.append(Outcome(handle, False, str(error)))
        except Exception:
            log.exception("a command on the %s port failed", *self.ports)
            self._results.append(Outcome(handle, False, "something went wrong in my reasoning."))
