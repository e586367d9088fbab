"""A panel that shows what the office has stored."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime
from typing import Generic, TypeVar

from nicegui import background_tasks, ui

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.viewer import Viewer
from deploy.office import audit
from deploy.site.editing import why_fixed
from deploy.site.folder import Site
from knowledge.storage.database import UNUSABLE
from perception.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def in_words(trouble: Exception) -> str:
    if isinstance(trouble, InputError):
        return str(trouble)
    if isinstance(trouble, OSError):
        return f"{trouble.filename or 'A file of the site'}: {trouble.strerror}."
    return f"The visitors' log cannot be used: {trouble}."


class OfficePanel(Panel, ABC, Generic[T]):
    """It reads and writes off the event loop, where a busy database cannot hold up the stop button."""

    every_s, needs = 1.0, "live desk"

    def __init__(self, viewer: Viewer) -> None:
        assert viewer.run.setup
        self._setup = viewer.run.setup
        self._trouble = ui.label().classes("notice-box wrong").props("role=alert")
        self._trouble.visible = False
        self._asked = 0
        self._reading = asyncio.Lock()
        self._fresh_until = 0.0
        super().__init__(viewer)
        self.reload()

    @abstractmethod
    def read(self) -> T:
        """Called in a thread, so it touches no element."""

    @abstractmethod
    def draw(self, found: T) -> None:
        """Called when `read` has found something new."""

    @property
    def site(self) -> Site:
        return self._setup.site

    @property
    def now(self) -> datetime:
        return self._setup.now(self._setup.clock())

    @property
    def is_rehearsal(self) -> bool:
        return self._setup.rehearsal

    def audit(self, action: str, detail: str = "") -> None:
        """Called in a thread. Neither text may name a visitor."""
        audit.note(self.site, self.now, self.viewer.user.name, action, detail)

    def show(self, view: View) -> None:
        if not self._reading.locked() and self._setup.clock() >= self._fresh_until:
            self._read_soon()

    def reload(self) -> None:
        """Read and draw again, after a change to what is stored or to what is asked for."""
        self.changed(what="found")
        self._read_soon()

    def _read_soon(self) -> None:
        """Of several requests that wait their turn, only the last is served."""
        self._asked, self._fresh_until = self._asked + 1, self._setup.clock() + self.every_s / 2
        background_tasks.create(self._update(self._asked), name="reading")

    async def fetch(self, job: Callable[[], R]) -> R | None:
        """Do it in a thread. If it fails, the user is told why."""
        client = self._trouble.client
        try:
            return await asyncio.to_thread(job)
        except UNUSABLE as trouble:
            with client:
                ui.notify(in_words(trouble), type="negative", multi_line=True)
            return None

    async def act(self, change: Callable[[], object], done: str = "") -> bool:
        """Make a change in a thread, and say that it is `done`, or why it is not."""
        client, is_done = self._trouble.client, bool(await self.fetch(lambda: [change()]))
        self.reload()
        if is_done and done:
            with client:
                ui.notify(done)
        return is_done

    def say_if_fixed(self) -> None:
        if reason := why_fixed(self.site):
            ui.label(reason).classes("notice-box warning")

    async def _update(self, turn: int) -> None:
        async with self._reading:
            if turn != self._asked:
                return
            try:
                found = await asyncio.to_thread(self.read)
            except UNUSABLE as trouble:
                self._trouble.text, self._trouble.visible = in_words(trouble), True
                return
            if not self._trouble.is_deleted:
                self._trouble.visible = False
                if self.changed(found, what="found"):
                    with self._trouble.parent_slot or self._trouble:
                        self.draw(found)
