"""From files to the joint angles of each person, and of each pair."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import median_low

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from deploy.runtime.progress import progress
from knowledge.motion.angles import angles_of, completed
from knowledge.motion.cleaning import RATE_HZ, clean
from knowledge.motion.lifting import lifted
from perception.arrays import Floats
from perception.errors import InputError
from perception.gestures.skeleton import SHOULDERS
from perception.percepts.people import Sighting
from perception.sources import mocap

VIDEOS = (".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm")
SHORTEST_S, LONGEST_GAP_S, SETTLING_S = 6, 1.0, 20


@dataclass(frozen=True, eq=False)
class Pair:
    """Two people over the same frames."""

    name: str
    angles: Floats
    """(2, frames, 12) departures from each one's resting posture."""

    @property
    def frames(self) -> int:
        return int(self.angles.shape[1])


def files_in(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.")
    found = (one for one in sorted(path.rglob("*")) if one.suffix.lower() in (".csv", ".bvh", *VIDEOS))
    return [one for one in found if one.is_file() and not one.name.startswith(".")] if path.is_dir() else [path]


def read(path: Path, lifter: Mapping[str, Floats]) -> tuple[list[Pair], list[Floats]]:
    """The pairs in one recording or, if it has none, the angles of whoever is there alone."""
    instants = list(mocap.read(path) if path.suffix.lower() in mocap.SUFFIXES else _filmed(path))
    if (people := median_low([len(seen) for _, seen in instants] or [0])) > 2:
        raise InputError(f"{path}: shows {people} people at once, and motion is learned from two.")
    tracks = [(id_, first, departures(joints, flat, lifter)) for id_, first, joints, flat in _tracks(instants)]
    pairs = []
    for both in combinations(sorted(tracks, key=lambda track: track[0]), 2):
        start, end = max(first for _, first, _ in both), min(first + len(angles) for _, first, angles in both)
        if end - start >= SHORTEST_S * RATE_HZ:
            pairs.append(Pair(path.stem, np.stack([angles[start - first : end - first] for _, first, angles in both])))
    return pairs, [] if pairs else [angles for _, _, angles in tracks]


def departures(joints: Floats, flat: bool, lifter: Mapping[str, Floats]) -> Floats:
    """Angles less the posture that the person has settled into, so that folded arms and hanging ones compare."""
    whole = completed(joints)
    angles = angles_of(lifted(whole, lifter) if flat else whole)
    settled = np.column_stack([median_filter(angle, min(SETTLING_S * RATE_HZ, len(angle)) | 1) for angle in angles.T])
    return np.asarray(angles - gaussian_filter1d(settled, RATE_HZ, axis=0))


def _filmed(path: Path) -> Iterator[tuple[float, list[Sighting]]]:
    from perception.people.finder import PeopleFinder
    from perception.people.settings import VisionSettings
    from perception.sources.video import Video

    video, finder = Video(path), PeopleFinder(VisionSettings())
    for frame in progress(video, path.name, video.frames or None, "frame"):
        yield frame.t, [Sighting(found.id, found.joints) for found in finder.find(frame)]


def _tracks(instants: list[tuple[float, list[Sighting]]]) -> Iterator[tuple[int, int, Floats, bool]]:
    """Each unbroken view of a person: their id, its first frame, the clean skeletons, and whether they are 2D."""
    seen: defaultdict[int, list[tuple[float, Sighting]]] = defaultdict(list)
    for t, sightings in instants:
        for sighting in sightings:
            if np.isfinite(sighting.joints[SHOULDERS]).all():
                seen[sighting.id].append((t, sighting))
    for id_, track in seen.items():
        all_times, all_joints = np.array([t for t, _ in track]), np.array([one.joints for _, one in track])
        breaks = np.flatnonzero(np.diff(all_times) > LONGEST_GAP_S) + 1
        for times, joints in zip(np.split(all_times, breaks), np.split(all_joints, breaks), strict=True):
            first = int(np.ceil(times[0] * RATE_HZ))
            if (frames := int(times[-1] * RATE_HZ) + 1 - first) >= SHORTEST_S * RATE_HZ:
                yield id_, first, clean(times, joints, first / RATE_HZ, frames), track[0][1].flat
