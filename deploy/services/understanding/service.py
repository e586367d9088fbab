"""Gives each utterance one meaning, outside the tick, and sees that an emergency never waits for the model."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from behaviours.emergency.reports import EMERGENCY
from behaviours.kiosk.screens import OnScreen, board_of
from behaviours.perceiving.routing import is_for_desk, is_listening, open_question
from behaviours.revision import SettingsRevised
from deploy.runtime.remote import Remote
from deploy.runtime.service import Service, Setup, Ticking
from deploy.runtime.worker import Worker
from deploy.services.understanding.site_words import Buttons, by_signs, example_folders, of_field
from knowledge.emergency import detection
from perception.percepts.base import Input
from perception.percepts.speech import Asking, Heard, Meaning

if TYPE_CHECKING:
    from deploy.services.understanding.worker import SiteInterpreter

URGENT_AFTER_S = 0.5
"""Words that the interpreter has not answered by then are searched for the plain signs of an emergency."""
GIVEN_UP_AFTER_S = 8.0
"""Any others then count as not understood."""


@dataclass
class _Job:
    heard: Heard
    asking: Asking
    since: float
    is_overheard: bool
    """Spoken outside any conversation, so that it stays out of the inbox unless it proves to be for the desk."""
    meaning: Meaning | None

    def settle(self, read: Meaning) -> None:
        self.meaning = of_field(read) if self.heard.field else read


class Understanding(Service, ABC):
    """Meanings come in the order of their words, except that an emergency passes the rest."""

    def __init__(self, setup: Setup) -> None:
        self._buttons, self._jobs, self._serial = Buttons(setup.site.config), dict[int, _Job](), itertools.count()
        self._site = setup.site
        self._revision: SettingsRevised | None = None

    @abstractmethod
    def begin(self, number: int, job: _Job) -> None:
        """See that the job gets its meaning."""

    def revise(self, revision: SettingsRevised) -> None:
        self._revision, self._buttons = revision, Buttons(revision.applied_to(self._site.config))

    def meet(self, loop: Ticking) -> None:
        self._engine = loop.engine

    def intercept(self, t: float, inputs: list[Input]) -> list[Input]:
        passed: list[Input] = []
        for message in inputs:
            if isinstance(message, SettingsRevised):
                self.revise(message)
            if not (isinstance(message, Heard) and (self._take_up(message, t).is_overheard or message.screen)):
                passed.append(message)
        return [*passed, *self._finished(t)] if self._jobs else passed

    def _take_up(self, heard: Heard, t: float) -> _Job:
        board, number = board_of(heard.screen, self._engine.state.board), next(self._serial)
        asking, is_overheard = open_question(board), heard.is_from_sound and not is_listening(board)
        self._jobs[number] = job = _Job(heard, asking, t, is_overheard, self._buttons.meaning(heard, asking))
        if not job.meaning:
            self.begin(number, job)
        return job

    def _finished(self, t: float) -> Iterator[Input]:
        is_next, is_wanted = True, is_listening(self._engine.state.board)
        for number, job in list(self._jobs.items()):
            if not job.meaning and t - job.since >= URGENT_AFTER_S:
                plain = by_signs(job.heard, job.asking)
                if plain.intent == "emergency" or t - job.since >= GIVEN_UP_AFTER_S:
                    job.settle(plain)
            if not job.meaning or not (is_next or job.meaning.intent == "emergency"):
                is_next = False
                continue
            del self._jobs[number]
            if job.heard.screen:
                is_everyones = job.meaning.intent == "emergency" or EMERGENCY.name in self._engine.state.board
                yield from (job.heard, job.meaning) if is_everyones else (OnScreen(job.heard.screen, job.meaning),)
            elif not job.is_overheard:
                yield job.meaning
            elif is_wanted := is_wanted or is_for_desk(job.meaning, self._engine.state.board):
                yield from (job.heard, job.meaning)


class RemoteUnderstanding(Remote, Understanding):
    def __init__(self, setup: Setup) -> None:
        Understanding.__init__(self, setup)
        Remote.__init__(self, Worker("deploy.services.understanding.worker:serve", setup.site))
        detection.load()

    def begin(self, number: int, job: _Job) -> None:
        self.worker.channel.send((number, job.heard, job.asking))

    def revise(self, revision: SettingsRevised) -> None:
        super().revise(revision)
        self.worker.channel.send(revision)

    def notice(self, message: object) -> None:
        super().notice(message)
        if isinstance(message, tuple) and (job := self._jobs.get(message[0])):
            job.settle(message[1])

    def lost(self) -> Iterator[Input]:
        if self._revision:
            self.worker.channel.send(self._revision)
        for number, job in self._jobs.items():
            if not job.meaning:
                self.begin(number, job)
        return super().lost()


class InstantUnderstanding(Understanding):
    """On a virtual clock the tick waits, so that a scenario always runs alike."""

    @cached_property
    def _interpreter(self) -> "SiteInterpreter":
        from deploy.services.understanding.worker import SiteInterpreter

        return SiteInterpreter(self._site)

    def begin(self, number: int, job: _Job) -> None:
        self._interpreter.refresh()
        job.settle(self._interpreter.interpret(job.heard, job.asking))

    def revise(self, revision: SettingsRevised) -> None:
        super().revise(revision)
        self._interpreter.revise(revision)

    def close(self) -> None:
        if "_interpreter" in vars(self):
            self._interpreter.close()


def start(setup: Setup) -> Service:
    """On first use the models are fetched here, before the desk runs."""
    from knowledge.understanding.learning import prepare

    prepare(example_folders(setup.site.folder))
    return InstantUnderstanding(setup) if setup.virtual else RemoteUnderstanding(setup)
