"""Commands that need only computing, but more of it than a tick can spare."""

import logging
from collections import deque
from collections.abc import Callable, Iterator

from behaviours.commands.base import Outcome
from deploy.runtime.storing import Background
from perception.errors import InputError
from perception.percepts.base import Input

log = logging.getLogger(__name__)


class Computing(Background):
    """With `at_once`, as on a virtual clock, it makes the tick wait, so that a scenario runs the same every time."""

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
