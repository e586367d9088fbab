"""Pairs of people to learn from, as joint angles: from files, or made up with a known coupling."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import median_low

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from deploy.lab.training.gestures import recordings
from deploy.lab.training.motion.stretches import SHORTEST_S, Pair
from deploy.runtime.progress import progress
from knowledge.motion import model
from knowledge.motion.angles import RATE_HZ, UPPER, angles_of, clean, completed, lifted
from perception.arrays import Floats
from perception.errors import InputError
from perception.gestures.skeleton import SHOULDERS
from perception.percepts.people import Sighting
from perception.sources import mocap

VIDEOS = (".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm")
LONGEST_GAP_S, SETTLING_S = 1.0, 20
FOR_DEPTH, FOR_MOTION = ("kard", "precog", "cmu", "reactidle"), ("duet", "reactidle")
"""The public sets that each part learns from."""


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


@dataclass(frozen=True)
class MotionSources:
    lifter: Mapping[str, Floats]
    pairs: list[Pair] = field(default_factory=list)
    alone: list[Floats] = field(default_factory=list)


def gather(paths: Sequence[Path], seed: int) -> MotionSources:
    """Without the public 3D sets, depth comes from the built-in model."""
    with ExitStack() as stack:
        public: dict[str, Path] = {}
        own = []
        for path in paths:
            if recordings.find(path, "duet") and recordings.find(path, "kard"):
                sets = ((name, recordings.find(path, name)) for name in {*FOR_DEPTH, *FOR_MOTION})
                public |= {name: stack.enter_context(recordings.unpacked(found)) for name, found in sets if found}
            else:
                packed = path.name.endswith(recordings.SUFFIX)
                own.append(stack.enter_context(recordings.unpacked(path)) if packed else path)
        places = [*(public[name] for name in FOR_MOTION if name in public), *own]
        return read_sources(places, _lifter(public, seed) if public else model.load().lifter)


def read_sources(places: Sequence[Path], lifter: Mapping[str, Floats]) -> MotionSources:
    files: dict[Path, Path] = {}
    for place in places:
        if not (found := files_in(place)):
            raise InputError(f"{place}: holds no videos, skeleton CSV or BVH files.")
        # A recording given twice would be on both sides of a split.
        files |= {file.resolve(): file for file in found}
    sources = MotionSources(lifter)
    for file in progress(files.values(), "reading", unit="file"):
        pairs, alone = read(file, lifter)
        sources.pairs.extend(pairs)
        sources.alone.extend(alone)
    return sources


def _lifter(public: Mapping[str, Path], seed: int) -> Mapping[str, Floats]:
    from deploy.lab.training.gestures.recordings import READERS
    from deploy.lab.training.motion import networks

    clips = (clip.joints[::4] for name in FOR_DEPTH if name in public for clip in READERS[name](public[name]))
    return networks.train_lifter([np.asarray(clip, float) for clip in clips if np.isfinite(clip[:, UPPER]).all()], seed)
