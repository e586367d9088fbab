"""The model on recordings that it never learned from: the even-numbered subjects and sequences."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.gestures.plots import confusion
from deploy.lab.training.gestures.recordings import find, landings, people_in, unpacked
from deploy.lab.training.gestures.sources import frames_of
from knowledge.gestures import ontology
from perception.gestures.network import LABELS
from perception.gestures.reader import GestureReader
from perception.percepts.people import JOINTS, Gesture, Sighting

_BANDAI = {
    "bow": "bowing",
    "bye": "waving",
    "byebye": "waving",
    "guide": "none",
    "punch": "punching",
    "kick": "frontkicking",
}
_UT = {"0": "handshaking", "1": "none", "2": "frontkicking", "3": "none", "4": "punching"}
Frames = list[tuple[float, list[Sighting]]]
_BLOWS = ("punching", "frontkicking")
_BELOW_THE_DESK = np.array([joint.endswith(("hip", "knee", "ankle")) for joint in JOINTS])[:, None]


@dataclass(frozen=True)
class GestureTrial:
    path: Path
    label: str
    """"none" for a harmless recording."""
    number: int
    """Of the subject or sequence. Settings were chosen on the odd ones, so only the even ones are reported."""


@dataclass(frozen=True)
class TrialResult:
    trial: GestureTrial
    seconds: float
    reports: tuple[Gesture, ...]

    @property
    def found(self) -> str:
        best = ontology.best(self.reports)
        return best.label if best else "none"

    @property
    def alarms(self) -> list[Gesture]:
        return [gesture for gesture in self.reports if ontology.is_raised(gesture)]


def watch(trial: GestureTrial, frames: Iterable[tuple[float, list[Sighting]]], model: Path | None) -> TrialResult:
    reader, reports, t = GestureReader(model), [], 0.0
    for t, sightings in frames:
        reports += reader.update(t, sightings)
    return TrialResult(trial, t, (*reports, *reader.finish()))


def _indexed(folder: Path) -> Iterator[GestureTrial]:
    """A pair of people counts by the number of its first."""
    for row in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        if row["gesture"] != "other":
            yield GestureTrial(folder / row["file"], row["gesture"], int(re.findall(r"\d+", row["subject"])[0]))


def _bandai(folder: Path) -> Iterator[GestureTrial]:
    """There are no subjects, so an action's styles are numbered alphabetically."""
    for action, label in _BANDAI.items():
        for number, path in enumerate(sorted(folder.glob(f"*_{action}_*.bvh")), 1):
            yield GestureTrial(path, label, number)


def _balance(folder: Path) -> Iterator[GestureTrial]:
    return (GestureTrial(path, "none", number) for number, path in enumerate(sorted(folder.glob("*.csv")), 1))


SKELETON_SETS: dict[str, Callable[[Path], Iterator[GestureTrial]]] = {
    "utd_mhad": _indexed,
    "utkinect": _indexed,
    "sbu": _indexed,
    "bandai": _bandai,
    "balance": _balance,
}


def videos(folder: Path) -> Iterator[GestureTrial]:
    """UT-Interaction without its pushes, then people signing or idling at a webcam."""
    for path in sorted(folder.glob("ut/*.avi")):
        _, sequence, action = path.stem.split("_")
        if action in _UT:
            yield GestureTrial(path, _UT[action], int(sequence))
    for number, path in enumerate(sorted(folder.glob("intel_*")), 1):
        yield GestureTrial(path, "none", number)


def _at_ten_frames_a_second(frames: Frames) -> Frames:
    times = np.array([t for t, _ in frames])
    nearest = (np.abs(times - t).argmin() for t in np.arange(times[0], times[-1], 0.1))
    return [(step / 10, frames[index][1]) for step, index in enumerate(nearest)]


def _altered(change: Callable[[Sighting], Sighting]) -> Callable[[Frames], Frames]:
    return lambda frames: [(t, list(map(change, sightings))) for t, sightings in frames]


_HARDSHIPS = {
    "at 10 frames a second": _at_ten_frames_a_second,
    "at a child's size": _altered(lambda person: replace(person, joints=0.65 * person.joints)),
    "behind a desk": _altered(lambda person: replace(person, joints=np.where(_BELOW_THE_DESK, np.nan, person.joints))),
}


def _reported(trials: Iterator[GestureTrial], every: int) -> list[GestureTrial]:
    return [trial for trial in trials if trial.number % 2 == 0][::every]


def in_skeletons(folder: Path, study: Study) -> Iterator[Figure]:
    recordings: dict[GestureTrial, Frames] = {}
    for name, trials in SKELETON_SETS.items():
        if source := find(folder, name):
            with unpacked(source) as contents:
                chosen = _reported(trials(contents), 20 if study.quick else 1)
                recordings |= {trial: list(frames_of(trial.path)) for trial in chosen}
    if not recordings:
        return
    outcomes = [watch(trial, frames, study.model) for trial, frames in tqdm(recordings.items(), "clips", disable=None)]
    yield from _scores("check", outcomes, study)
    delays = [delay for outcome in outcomes for delay in _delay(outcome, recordings[outcome.trial])]
    if delays:
        slow = {"ninth_decile": float(np.percentile(delays, 90))}
        yield Figure("check: first blow to alarm", float(np.median(delays)), "s", len(delays), slow)
    ended = [(g.confidence, g.label == o.trial.label) for o in outcomes for g in o.reports if g.finished]
    if ended:
        confidence, right = np.mean(ended, axis=0).tolist()
        yield Figure(
            "check: gestures reported rightly", right, trials=len(ended), beside={"mean_confidence": confidence}
        )
    for name, hardship in _HARDSHIPS.items():
        harder = [watch(trial, hardship(frames), study.model) for trial, frames in recordings.items()]
        right = [o.found == o.trial.label for o in harder if o.trial.label not in ("none", "frontkicking")]
        false_alarms = sum(bool(o.alarms) for o in harder if o.trial.label not in _BLOWS)
        yield from _share(f"check: right {name}", right, false_alarms=false_alarms)


def in_videos(folder: Path, study: Study) -> Iterator[Figure]:
    trials = tqdm(_reported(videos(folder), 50 if study.quick else 1), "videos", disable=None)
    yield from _scores("video", [watch(trial, frames_of(trial.path), study.model) for trial in trials], study)


def _scores(kind: str, outcomes: Sequence[TrialResult], study: Study) -> Iterator[Figure]:
    pairs = [(outcome.trial.label, outcome.found) for outcome in outcomes]
    confusion(study.plots, kind, f"Clips of strangers: {kind}", pairs, LABELS)
    for label in (*LABELS[1:], LABELS[0]):
        yield from _share(f"{kind}: {label}", [found == label for shown, found in pairs if shown == label])
    yield from _share(f"{kind}: alarms on blows", [bool(o.alarms) for o in outcomes if o.trial.label in _BLOWS])
    if harmless := [outcome for outcome in outcomes if outcome.trial.label not in _BLOWS]:
        hours = sum(outcome.seconds for outcome in harmless) / 3600
        alarms = sum(len({(gesture.person, gesture.start) for gesture in outcome.alarms}) for outcome in harmless)
        yield from _share(
            f"{kind}: false alarms", [bool(o.alarms) for o in harmless], per_hour=alarms / hours, hours=hours
        )


def _share(name: str, results: Sequence[bool], **beside: float) -> Iterator[Figure]:
    if results:
        yield Figure(name, float(np.mean(results)), trials=len(results), beside={"count": sum(results), **beside})


def _delay(outcome: TrialResult, frames: Frames) -> Iterator[float]:
    """From when the accused person's limb was first at its furthest, if it can be told."""
    if outcome.trial.label in _BLOWS and outcome.alarms:
        alarm = outcome.alarms[0]
        theirs = [(t, [person]) for t, people in frames for person in people if person.id == alarm.person]
        joints, _ = next(people_in(iter(theirs)))
        for landed in landings(joints, 1 << LABELS.index(outcome.trial.label))[:1]:
            yield alarm.end - theirs[0][0] - landed
