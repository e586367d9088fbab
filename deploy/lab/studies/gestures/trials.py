"""Recordings of strangers, each with what it shows, and what the desk made of it."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from knowledge.gestures import alarm
from perception.gestures.reader import GestureReader
from perception.percepts.gestures import Gesture
from perception.percepts.people import Sighting

_BANDAI = {
    "bow": "bowing",
    "bye": "waving",
    "byebye": "waving",
    "guide": "none",
    "punch": "punching",
    "kick": "frontkicking",
}
_UT = {"0": "handshaking", "1": "none", "2": "frontkicking", "3": "none", "4": "punching"}


@dataclass(frozen=True)
class Trial:
    path: Path
    label: str
    """"none" for a harmless recording."""
    number: int
    """Of the subject or sequence. Settings were chosen on the odd ones, so only the even ones are reported."""


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    seconds: float
    reports: tuple[Gesture, ...]

    @property
    def found(self) -> str:
        best = alarm.best(self.reports)
        return best.label if best else "none"

    @property
    def alarms(self) -> list[Gesture]:
        return [gesture for gesture in self.reports if alarm.is_raised(gesture)]


def watch(trial: Trial, frames: Iterable[tuple[float, list[Sighting]]], model: Path | None) -> Outcome:
    reader, reports, t = GestureReader(model), [], 0.0
    for t, sightings in frames:
        reports += reader.update(t, sightings)
    return Outcome(trial, t, (*reports, *reader.finish()))


def _indexed(folder: Path) -> Iterator[Trial]:
    """A pair of people counts by the number of its first."""
    for row in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        if row["gesture"] != "other":
            yield Trial(folder / row["file"], row["gesture"], int(re.findall(r"\d+", row["subject"])[0]))


def _bandai(folder: Path) -> Iterator[Trial]:
    """There are no subjects, so an action's styles are numbered alphabetically."""
    for action, label in _BANDAI.items():
        for number, path in enumerate(sorted(folder.glob(f"*_{action}_*.bvh")), 1):
            yield Trial(path, label, number)


def _balance(folder: Path) -> Iterator[Trial]:
    return (Trial(path, "none", number) for number, path in enumerate(sorted(folder.glob("*.csv")), 1))


SKELETON_SETS: dict[str, Callable[[Path], Iterator[Trial]]] = {
    "utd_mhad": _indexed,
    "utkinect": _indexed,
    "sbu": _indexed,
    "bandai": _bandai,
    "balance": _balance,
}


def videos(folder: Path) -> Iterator[Trial]:
    """UT-Interaction without its pushes, then people signing or idling at a webcam."""
    for path in sorted(folder.glob("ut/*.avi")):
        _, sequence, action = path.stem.split("_")
        if action in _UT:
            yield Trial(path, _UT[action], int(sequence))
    for number, path in enumerate(sorted(folder.glob("intel_*")), 1):
        yield Trial(path, "none", number)
