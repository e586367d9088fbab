"""Writes each trial's events, skeletons and robot joints as CSV files. No words and no pictures go into them."""

import csv
import itertools
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from behaviours.commands.robot import Posture
from behaviours.motion.moving import Improvised, MoveBy
from behaviours.motion.trials import TRIAL, Trial
from deploy.robots.robot import robot_of
from deploy.runtime.service import Background, Service, Setup
from deploy.site.folder import Site
from perception.percepts.people import Gesture, People
from perception.percepts.speech import Heard
from perception.sources.mocap.skeleton_csv import COORDINATES
from trees.engine.moment import Moment

log = logging.getLogger(__name__)
EVENT = ("t", "participant", "condition", "event", "person", "detail", "in_step", "free_energy")


def folder_of(site: Site) -> Path:
    return site.state / "trials"


class TrialFiles(Background):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._folder, self._joints = folder_of(setup.site), robot_of(setup.site).body.names
        self._trial: Trial | None = None
        self._failed: Trial | None = None
        self._files = ExitStack()

    def follow(self, moment: Moment) -> None:
        if TRIAL.name in moment.before.board or TRIAL.name in moment.after.board:
            self.later(lambda: self._try(moment))

    def close(self) -> None:
        super().close()
        self._files.close()

    def _try(self, moment: Moment) -> None:
        """A full disk ends this trial's files, and not the desk."""
        trial = moment.after.board.get(TRIAL.name)
        try:
            if trial != self._failed or self._trial:
                self._write(moment)
        except OSError as error:
            log.error("%s: this trial is no longer being written: %s.", self._folder, error.strerror)
            self._failed, self._trial = trial, None
            with suppress(OSError):
                self._files.close()

    def _write(self, moment: Moment) -> None:
        if (trial := moment.after.board.get(TRIAL.name)) != self._trial:
            self._event(moment, "end")
            self._files.close()
            self._trial = None
            if trial:
                self._open(trial, moment)
        if not self._trial:
            return
        for event in _events(moment):
            self._event(moment, *event)
        t = round(moment.t - self._trial.began, 3)
        for frame in [one for one in moment.inputs if isinstance(one, People)][-1:]:
            for person in (person for person in frame.people if person.skeleton):
                y_up = ((-joint[1], joint[2], -joint[0]) if joint else ("",) * 3 for joint in person.skeleton)
                self._writers["skeletons"].writerow([t, person.id, *itertools.chain(*y_up)])
        for posture in (one for one in moment.inputs if isinstance(one, Posture)):
            self._writers["robot"].writerow([t, *map(posture.joints.get, self._joints)])

    def _open(self, trial: Trial, moment: Moment) -> None:
        plan = trial.plan
        self._folder.mkdir(mode=0o700, exist_ok=True)
        stem = f"{moment.now:%Y-%m-%d-%H%M%S}_{plan.participant}_{plan.condition.replace(' ', '-')}"
        names = (self._folder / f"{stem}{f'_{n}' * (n > 1)}" for n in itertools.count(1))
        folder = next(name for name in names if not name.exists())
        folder.mkdir()
        headers = {"events": EVENT, "skeletons": ("t", "person", *COORDINATES), "robot": ("t", *self._joints)}
        self._writers = {
            name: csv.writer(self._files.enter_context((folder / f"{name}.csv").open("w", 1, "utf-8", newline="")))
            for name in headers
        }
        for name, header in headers.items():
            self._writers[name].writerow(header)
        self._trial = trial
        learning = " and ".join(["reset"] * plan.reset + ["frozen"] * plan.freeze) or "on"
        self._event(moment, "start", None, f"learning {learning}")

    def _event(self, moment: Moment, *cells: object) -> None:
        if trial := self._trial:
            row = [round(moment.t - trial.began, 3), trial.plan.participant, trial.plan.condition, *cells]
            self._writers["events"].writerow(row + [None] * (len(EVENT) - len(row)))


def _events(moment: Moment) -> Iterator[Sequence[object]]:
    for message in moment.inputs:
        if isinstance(message, Improvised):
            yield "motion", None, message.method, message.in_step, *message.energies[:1]
        elif isinstance(message, Gesture) and message.finished:
            yield "gesture", message.person, message.label
        elif isinstance(message, Heard):
            yield "heard", message.person or moment.serving
        elif isinstance(message, MoveBy):
            yield "method", None, message.method
    yield from (("decision", decision.person, decision.action) for decision in moment.decisions)
    yield from (("said", moment.serving) for _ in moment.said)


def start(setup: Setup) -> Service:
    return TrialFiles(setup)
