"""Work that is too slow for a panel's `show`."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from deploy.console.viewer import Viewer
from perception.errors import InputError

T = TypeVar("T")


class Background(Generic[T]):
    """Runs one job at a time in a thread, and has the page shown afresh when the answer is to another question."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._task: asyncio.Future[T] | None = None
        self._asked: tuple[object, object] = (..., ...)
        self._answered: object = ...
        self._result: T | None = None
        self.refusal = ""

    def get(self, question: object, work: Callable[[], T], version: object = None) -> T | None:
        """None until there is an answer to this question. For a new `version` the last answer serves meanwhile."""
        if self._task and self._task.done():
            task, self._task, self._answered, self._result, self.refusal = self._task, None, self._asked[0], None, ""
            try:
                self._result = task.result()
            except (InputError, OSError) as error:
                self.refusal = str(error)
        if not self._task and self._asked != (question, version):
            self._asked, self._task = (question, version), asyncio.ensure_future(asyncio.to_thread(work))
            if question != self._answered:
                self.refusal = ""
                self._task.add_done_callback(lambda _: self._viewer.refresh())
        return self._result if question == self._answered else None
