"""Takes someone who is being erased off the blackboard, and out of the services in the tick's process."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from behaviours.kiosk.screens import SCREENS
from behaviours.receiving.visit import UNCHECKED, VISIT, Visit
from behaviours.revision import REVISED
from deploy.runtime.service import Service, Setup, Ticking
from deploy.site.erasures import Request
from knowledge.receiving.directory import Claim
from knowledge.storage.redaction import Redactor
from perception.percepts.base import Input
from trees.engine.moment import State
from trees.recording import format as fmt
from trees.recording.erasing import redacted

LOOK_EVERY_S = 0.5


@runtime_checkable
class Remembering(Protocol):
    def forget(self, redact: Callable[[str], str]) -> Future[None] | None:
        """Pass visitors' words through `redact`. The erasure waits for a future that is returned."""


class Erasing(Service):
    def __init__(self, setup: Setup) -> None:
        self._request, self._due = Request(setup.site), 0.0
        self._obeying: list[Future[None]] | None = None

    def meet(self, loop: Ticking) -> None:
        self._engine, self._services = loop.engine, loop.services

    def poll(self, t: float) -> Iterable[Input]:
        if self._obeying is None and t >= self._due:
            self._due = t + LOOK_EVERY_S
            if person := self._request.waiting():
                self._engine.restore(_without(person, self._engine.state))
                self._engine.forget(person.anywhere)
                jobs = [one.forget(person.anywhere) for one in self._services if isinstance(one, Remembering)]
                self._obeying = [job for job in jobs if job]
        elif self._obeying is not None and all(job.done() for job in self._obeying):
            self._obeying = None
            with suppress(OSError):
                self._request.close()
        return ()


def _without(person: Redactor, state: State) -> State:
    plain = fmt.adapter(State).dump_python(fmt.packed(state), mode="json")
    left = redacted(plain, person, theirs=False)
    if REVISED.name in state.board:
        # The site wrote these, and a room may have a visitor's name.
        left["board"][REVISED.name] = plain["board"][REVISED.name]
    if visit := state.board.get(VISIT.name):
        left["board"][VISIT.name] = _form_without(person, visit)
    for screen, conversation in state.board.get(SCREENS.name, {}).items():
        if conversation.visit:
            left["board"][SCREENS.name][screen]["visit"] = _form_without(person, conversation.visit)
    return state if left == plain else fmt.unpacked(fmt.adapter(State).validate_python(left))


def _form_without(person: Redactor, visit: Visit) -> Any:
    """A form with a name blanked out must not be checked in, so its details are asked for again."""
    form = VISIT.dump(visit)
    if not person.is_them(visit.claim.name) and redacted(form, person, theirs=False) == form:
        return form
    return redacted(VISIT.dump(replace(visit, claim=Claim(), drafts={}, **UNCHECKED)), person, theirs=True)


def start(setup: Setup) -> Service:
    return Erasing(setup)
