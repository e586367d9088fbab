"""An experiment's folder. All that is known of a participant is in one folder of it, named by their id."""

import fcntl
import itertools
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from deploy.services.experiments.plan import Plan, read_plan
from deploy.site.toml import refusal
from perception.errors import InputError

T = TypeVar("T")
Act = Literal["Next participant", "Cancel", "Start the trial", "End the trial", "Repeat the trial", "End early"]
PLAN, PARTICIPANT, RECORDING = "experiment.toml", "participant.json", "recording.mcap"
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Answer:
    trial: int | None
    questionnaire: str
    question: str
    value: int | str | None
    """A choice is its number, from 1. None if it was skipped."""
    at: datetime
    seconds: float


@dataclass(frozen=True)
class Participant:
    id: str
    slot: int
    """Their place in the schedule, from 0."""
    order: tuple[str, ...]
    language: str
    consented: datetime
    agreed_to: tuple[str, ...]
    """The words that they were shown."""
    status: Literal["under way", "complete", "ended early"] = "under way"
    step: int = 0
    trials_done: int = 0
    trials_began: tuple[datetime, ...] = ()
    in_trial: bool = False
    interrupted: tuple[int, ...] = ()
    """The number of a trial, for each time that it was cut short."""
    answers: tuple[Answer, ...] = ()


@dataclass(frozen=True)
class Tally:
    """Those who declined or withdrew are only counted."""

    issued: int = 0
    declined: int = 0
    withdrawn: int = 0
    current: str = ""
    """The id of whoever is at the kiosk."""
    farewell: Literal["", "declined", "withdrawn"] = ""
    """What the kiosk says to the one who has just left."""


@dataclass(frozen=True)
class Status:
    """What the console shows of the present."""

    doing: str = "Starting the desk."
    turn: int = 0
    actions: tuple[Act, ...] = ()
    kiosk: str = ""
    """Its address."""


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def scratch(self) -> Path:
        """The desk's own state, which lasts for one trial."""
        return self.path / ".desk"

    @property
    def recording(self) -> Path:
        return self.scratch / "trial.mcap"

    def trial(self, participant: str, number: int) -> Path:
        return self.path / participant / f"trial-{number:02}"

    def plan(self) -> Plan:
        if not (self.path / PLAN).is_file():
            raise InputError(f"{self.path}: no experiment has been run with this as its data folder.")
        return read_plan(self.path / PLAN)

    def participants(self) -> list[Participant]:
        found = {file.parent: _read(file, Participant) for file in self.path.glob(f"*/{PARTICIPANT}")}
        for folder, one in found.items():
            if one and one.id != folder.name:
                raise InputError(f"{folder}: this holds {one.id}'s data; name it so or, if it is a copy, move it away.")
        return sorted(filter(None, found.values()), key=lambda one: (len(one.id), one.id))

    def tally(self) -> Tally:
        return _read(self.path / "tally.json", Tally) or Tally()

    def status(self) -> Status:
        return _read(self.scratch / "status.json", Status) or Status()

    def save(self, record: Participant | Tally | Status) -> None:
        if isinstance(record, Participant):
            (self.path / record.id).mkdir(mode=0o700, exist_ok=True)
            path = self.path / record.id / PARTICIPANT
        else:
            path = self.path / "tally.json" if isinstance(record, Tally) else self.scratch / "status.json"
        _replace(path, _adapter(type(record)).dump_json(record, indent=1))

    def keep_recording(self, participant: str) -> None:
        """Have it filed with their last trial, once the desk has closed it."""
        (self.scratch / f"recorded-{participant}").touch()

    def erase(self, participant: str) -> None:
        """Moved first, so that a crash leaves no part of them among the others."""
        gone = (self.path / participant).rename(self.scratch / f"erasing-{participant}")
        shutil.rmtree(gone, ignore_errors=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.path.is_dir() and not (self.path / PLAN).exists() and any(self.path.glob("[!.]*")):
            raise InputError(f"{self.path}: this folder holds something other than an experiment; name another.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.path / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{self.path}: this experiment is running; use its console, or stop it.") from None
            self.tidy()
            try:
                yield
            finally:
                self.tidy()

    def adopt(self, plan: Plan, path: Path) -> None:
        """Keep a copy of the file beside the data that it explains."""
        if self.participants():
            self.checked(plan, path)
        _replace(self.path / PLAN, path.read_bytes())

    def checked(self, plan: Plan, path: Path) -> Plan:
        """That plan, if it is the one by which the data was gathered."""
        if changed := plan.differences_from(self.plan()):
            problem = (
                f"is not as in {self.path / PLAN}, which has data; put it back, or run it with a new --data folder"
            )
            raise refusal(path, changed[:1], problem)
        return plan

    def tidy(self) -> None:
        """After a desk has ended, however it did: file its trial, and throw the rest away."""
        for one in self.participants():
            if one.in_trial:
                self._set_aside(one)
            elif self.recording.exists() and (self.scratch / f"recorded-{one.id}").exists():
                self.recording.rename(self.trial(one.id, one.trials_done) / RECORDING)
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(mode=0o700)

    def _set_aside(self, participant: Participant) -> None:
        number = participant.trials_done + 1
        if (folder := self.trial(participant.id, number)).exists():
            if self.recording.exists():
                self.recording.rename(folder / RECORDING)
            names = (folder.with_name(f"{folder.name}-interrupted-{n}") for n in itertools.count(1))
            folder.rename(next(name for name in names if not name.exists()))
        self.save(replace(participant, in_trial=False, interrupted=(*participant.interrupted, number)))


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        found: T = _adapter(kind).validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise InputError(f"{path}: this file is damaged ({error.errors()[0]['msg']}); restore it.") from None
    return found


def _replace(path: Path, content: bytes) -> None:
    with (draft := path.with_name(f".{path.name}")).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
