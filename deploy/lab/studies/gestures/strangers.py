"""Models on recordings that they never learned from: the even-numbered subjects and sequences of every set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import stats
from tqdm import tqdm

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.gestures.plots import confusion
from deploy.lab.studies.gestures.sets import FILMED_SETS, LOOSE_VIDEOS, SKELETON_SETS, GestureTrial, Lister
from deploy.lab.training.gestures.recordings import find, landings, people_in, unpacked
from deploy.lab.training.gestures.sources import VIDEO_SUFFIXES, frames_of
from knowledge.gestures import ontology
from perception.gestures import network
from perception.gestures.network import LABELS, Classifier
from perception.gestures.reader import GestureReader
from perception.people.settings import VisionSettings
from perception.percepts.people import JOINTS, Gesture, Sighting

Frames = list[tuple[float, list[Sighting]]]
Recording = tuple[str, GestureTrial, Frames]
"""With the name of its set."""
_BLOWS = ("punching", "frontkicking")
_BELOW_THE_DESK = np.array([joint.endswith(("hip", "knee", "ankle")) for joint in JOINTS])[:, None]
_KINECT = ("utd_mhad", "utkinect", "sbu", "msrc12")
_POOLED = {"kinect": _KINECT, "at a desk": ("ps7", "webcam"), "everyday": ("cad60", "webcam")}


@dataclass(frozen=True)
class TrialResult:
    source: str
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


Results = Sequence[TrialResult]


def watch(recording: Recording, model: Classifier) -> TrialResult:
    (source, trial, frames), reader = recording, GestureReader(model)
    camera = VisionSettings().camera if trial.path.suffix in VIDEO_SUFFIXES else None
    reports = [gesture for t, sightings in frames for gesture in reader.update(t, sightings, camera)]
    return TrialResult(source, trial, frames[-1][0] - frames[0][0], (*reports, *reader.finish()))


def _read(name: str, trials: Iterator[GestureTrial], every: int) -> list[Recording]:
    chosen = [trial for trial in trials if trial.number % 2 == 0][every // 2 :: every]
    return [(name, trial, list(frames_of(trial.path))) for trial in tqdm(chosen, name, disable=None)]


def _archived(folder: Path, sets: dict[str, Lister], every: int) -> Iterator[Recording]:
    for name, trials in sets.items():
        if source := find(folder, name):
            with unpacked(source) as contents:
                yield from _read(name, trials(contents), every)


def skeletons(data: Path, study: Study) -> list[Recording]:
    return list(_archived(data / "check", SKELETON_SETS, 20 if study.quick else 1))


def videos(data: Path, study: Study) -> list[Recording]:
    every = 30 if study.quick else 1
    loose = (one for name, trials in LOOSE_VIDEOS.items() for one in _read(name, trials(data / "video"), every))
    return [*_archived(data / "check", FILMED_SETS, every), *loose]


def figures(recordings: Sequence[Recording], study: Study, boosting: Classifier) -> Iterator[Figure]:
    """For each set, and then for sets of one kind together: `check` is all skeletons, and `video` all pictures."""
    model = network.load(study.model)
    ours, theirs = ([watch(one, by) for one in tqdm(recordings, "clips", disable=None)] for by in (model, boosting))
    kinds = {"check": tuple(SKELETON_SETS), "video": (*FILMED_SETS, *LOOSE_VIDEOS)}
    everything = (*kinds["check"], *kinds["video"])
    for name, sources in ({name: (name,) for name in everything} | _POOLED | kinds | {"all": everything}).items():
        chosen, rivals = ([result for result in results if result.source in sources] for results in (ours, theirs))
        beside = {figure.name: figure.ours for figure in _scores(name, rivals)}
        yield from (replace(one, beside=one.beside | {"boosting": beside[one.name]}) for one in _scores(name, chosen))
        if name in kinds:
            pairs = [(result.trial.label, result.found) for result in chosen]
            confusion(study.plots, name, f"Clips of strangers: {name}", pairs, LABELS)
    if delays := [delay for result, one in zip(ours, recordings, strict=True) for delay in _delay(result, one[2])]:
        slow = {"ninth_decile": float(np.percentile(delays, 90))}
        yield Figure("all: first blow to alarm", float(np.median(delays)), "s", len(delays), slow)
    if ended := [(g.confidence, g.label == one.trial.label) for one in ours for g in one.reports if g.finished]:
        confidences, right = zip(*ended, strict=True)
        yield from _share("all: gestures reported rightly", right, mean_confidence=float(np.mean(confidences)))
    yield from _in_hardship([one for one in recordings if one[0] in _KINECT], model)


def _scores(name: str, results: Results) -> Iterator[Figure]:
    for label in (*LABELS[1:], LABELS[0]):
        yield from _share(f"{name}: {label}", [one.found == label for one in results if one.trial.label == label])
    yield from _share(f"{name}: alarms on blows", [bool(one.alarms) for one in results if one.trial.label in _BLOWS])
    harmless = [one for one in results if one.trial.label not in _BLOWS]
    yield from _share(f"{name}: false alarms", [bool(one.alarms) for one in harmless], hours=_hours(harmless))
    quiet = [one for one in results if one.trial.label == "none"]
    if hours := _hours(quiet):
        count = sum(gesture.finished for one in quiet for gesture in one.reports)
        low, high = np.nan_to_num(stats.gamma.ppf([0.025, 0.975], [count, count + 1])) / hours
        beside = {"low": low, "high": high, "count": count, "hours": hours}
        yield Figure(f"{name}: false gestures", count / hours, "an hour", beside=beside)


def _hours(results: Results) -> float:
    return sum(one.seconds for one in results) / 3600


def _share(name: str, results: Sequence[bool], **beside: float) -> Iterator[Figure]:
    """With Wilson's 95% interval."""
    if results:
        low, high = stats.binomtest(count := sum(results), len(results)).proportion_ci(method="wilson")
        yield Figure(name, count / len(results), "", len(results), {"low": low, "high": high, "count": count, **beside})


def _at_ten_frames_a_second(frames: Frames) -> Frames:
    times = np.array([t for t, _ in frames])
    nearest = (np.abs(times - t).argmin() for t in np.arange(times[0], times[-1], 0.1))
    return [(step / 10, frames[index][1]) for step, index in enumerate(nearest)]


def _altered(change: Callable[[Sighting], Sighting]) -> Callable[[Frames], Frames]:
    return lambda frames: [(t, list(map(change, sightings))) for t, sightings in frames]


_HARDSHIPS: dict[str, Callable[[Frames], Frames]] = {
    "as recorded": list,
    "at 10 frames a second": _at_ten_frames_a_second,
    "at a child's size": _altered(lambda person: replace(person, joints=0.65 * person.joints)),
    "behind a desk": _altered(lambda person: replace(person, joints=np.where(_BELOW_THE_DESK, np.nan, person.joints))),
}


def _in_hardship(recordings: Sequence[Recording], model: Classifier) -> Iterator[Figure]:
    for name, hardship in _HARDSHIPS.items():
        harder = [watch((source, trial, hardship(frames)), model) for source, trial, frames in recordings]
        right = [one.found == one.trial.label for one in harder if one.trial.label not in ("none", "frontkicking")]
        false_alarms = sum(bool(one.alarms) for one in harder if one.trial.label not in _BLOWS)
        yield from _share(f"kinect: right {name}", right, false_alarms=false_alarms)


def _delay(result: TrialResult, frames: Frames) -> Iterator[float]:
    """From when the accused person's limb was first at its furthest, if it can be told."""
    if result.trial.label in _BLOWS and result.alarms:
        alarm = result.alarms[0]
        theirs = [(t, [person]) for t, people in frames for person in people if person.id == alarm.person]
        for landed in landings(next(people_in(iter(theirs))).joints, 1 << LABELS.index(result.trial.label))[:1]:
            yield alarm.end - theirs[0][0] - landed
