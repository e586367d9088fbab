"""Writes each trial's events, people, skeletons and robot joints as CSV files. They hold no words and no pictures."""

import csv
import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from behaviours.commands.robot import Posture
from behaviours.motion.moving import Improvised, MoveBy
from behaviours.motion.trials import TRIAL, StartTrial, Trial
from behaviours.wizard.operator import Direct, OperatorInput
from deploy.robots.robot import robot_of
from deploy.runtime.service import Background, Service, Setup
from deploy.site.folder import Site
from perception.percepts.people import Gesture, People
from perception.percepts.speech import Heard
from perception.sources.mocap.skeleton_csv import COORDINATES
from trees.engine.moment import Moment

log = logging.getLogger(__name__)
EVENT = ("t", "participant", "condition", "event", "person", "detail", "in_step", "free_energy")
HEADERS = {
    "events": EVENT,
    "people": ("t", "person", "distance_m", "bearing_rad", "engagement"),
    "skeletons": ("t", "person", *COORDINATES),
}


class Event(NamedTuple):
    event: str
    person: int | None = None
    detail: str | None = None
    in_step: float | None = None
    free_energy: float | None = None
    text: str | None = None
    """A trial's files leave it out."""


def folder_of(site: Site) -> Path:
    return site.state / "trials"


class TrialWriter:
    def __init__(self, site: Site, place: Callable[[StartTrial, datetime], Path]) -> None:
        """`place` names a new folder for a trial."""
        self._place, self._joints = place, robot_of(site).body.names
        self.trial: Trial | None = None
        self._files = ExitStack()

    def write(self, moment: Moment) -> None:
        if (trial := moment.after.board.get(TRIAL.name)) != self.trial:
            self._event(moment, Event("end"))
            self.close()
            if trial:
                self._open(trial, moment)
        if not self.trial:
            return
        for event in events_of(moment):
            self._event(moment, event)
        t = round(moment.t - self.trial.began, 3)
        for table, cells in sightings_of(moment):
            self._writers[table].writerow([t, *cells])
        for posture in (one for one in moment.inputs if isinstance(one, Posture)):
            self._writers["robot"].writerow([t, *map(posture.joints.get, self._joints)])

    def close(self) -> None:
        self.trial = None
        self._files.close()

    def _open(self, trial: Trial, moment: Moment) -> None:
        (folder := self._place(trial.plan, moment.now)).mkdir()
        headers = HEADERS | {"robot": ("t", *self._joints)}
        self._writers = {
            name: csv.writer(self._files.enter_context((folder / f"{name}.csv").open("w", 1, "utf-8", newline="")))
            for name in headers
        }
        for name, header in headers.items():
            self._writers[name].writerow(header)
        self.trial = trial
        self._event(moment, start_of(trial.plan))

    def _event(self, moment: Moment, event: Event) -> None:
        if trial := self.trial:
            t = round(moment.t - trial.began, 3)
            self._writers["events"].writerow([t, trial.plan.participant, trial.plan.name, *event[:-1]])


class TrialFiles(Background):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._folder, self._writer = folder_of(setup.site), TrialWriter(setup.site, self._new_folder)
        self._failed: Trial | None = None

    def follow(self, moment: Moment) -> None:
        if TRIAL.name in moment.before.board or TRIAL.name in moment.after.board:
            self.later(lambda: self._try(moment))

    def close(self) -> None:
        super().close()
        self._writer.close()

    def _try(self, moment: Moment) -> None:
        """A full disk ends this trial's files, and not the desk."""
        trial = moment.after.board.get(TRIAL.name)
        try:
            if trial != self._failed or self._writer.trial:
                self._writer.write(moment)
        except OSError as error:
            log.error("%s: this trial is no longer being written: %s.", self._folder, error.strerror)
            self._failed = trial
            with suppress(OSError):
                self._writer.close()

    def _new_folder(self, plan: StartTrial, now: datetime) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        stem = f"{now:%Y-%m-%d-%H%M%S}_{plan.participant}_{plan.condition.replace(' ', '-')}"
        names = (self._folder / f"{stem}{f'_{n}' * (n > 1)}" for n in itertools.count(1))
        return next(name for name in names if not name.exists())


def start_of(plan: StartTrial) -> Event:
    return Event("start", None, "learning " + (" and ".join(["reset"] * plan.reset + ["frozen"] * plan.freeze) or "on"))


def events_of(moment: Moment) -> Iterator[Event]:
    for message in moment.inputs:
        if isinstance(message, Improvised):
            yield Event("motion", None, message.method, message.in_step, next(iter(message.energies), None))
        elif isinstance(message, Gesture) and message.finished:
            yield Event("gesture", message.person, message.label)
        elif isinstance(message, Heard):
            is_anyones = message.speaker_unsure or message.screen
            yield Event("heard", message.person or (None if is_anyones else moment.serving), text=message.text)
        elif isinstance(message, MoveBy):
            yield Event("method", None, message.method)
        elif isinstance(message, Direct):
            given = message.direction
            yield from (Event("operator", None, f"{x} {getattr(given, x)}" if x != "say" else x) for x in given.parts)
        elif isinstance(message, OperatorInput):
            yield Event("operator", None, str(message))
    yield from (Event("decision", decision.person, decision.action) for decision in moment.decisions)
    addressees = moment.addressees or [_only_addressee(moment)] * len(moment.said)
    yield from (Event("said", whom, text=text) for text, whom in zip(moment.said, addressees, strict=True))


def _only_addressee(moment: Moment) -> int | None:
    """For a recording that does not say: the one person that it can have been, if there is only one."""
    candidates = {moment.serving, *(one.id for one in moment.people), *(one.person for one in moment.decisions)} - {
        None
    }
    return candidates.pop() if len(candidates) == 1 else None


def sightings_of(moment: Moment) -> Iterator[tuple[str, Sequence[object]]]:
    """The rows of the tables "people" and "skeletons", less their time."""
    for frame in [one for one in moment.inputs if isinstance(one, People)][-1:]:
        for person in frame.people:
            yield "people", (person.id, person.distance_m, person.bearing_rad, person.engagement.value)
            if person.skeleton:
                y_up = ((-joint[1], joint[2], -joint[0]) if joint else (None,) * 3 for joint in person.skeleton)
                yield "skeletons", (person.id, *itertools.chain(*y_up))


def start(setup: Setup) -> Service | None:
    """An experiment writes its own."""
    return None if setup.experiment else TrialFiles(setup)
