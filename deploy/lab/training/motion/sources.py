"""Sorting out what was given to learn from."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from deploy.lab.training.gestures import archives
from deploy.lab.training.motion import recordings
from deploy.lab.training.motion.recordings import Pair
from deploy.runtime.progress import progress
from knowledge.motion import model
from knowledge.motion.lifting import UPPER
from perception.arrays import Floats
from perception.errors import InputError

FOR_DEPTH, FOR_MOTION = ("kard", "precog", "cmu", "reactidle"), ("duet", "reactidle")
"""The public sets that each part learns from."""


@dataclass(frozen=True)
class Sources:
    lifter: Mapping[str, Floats]
    pairs: list[Pair] = field(default_factory=list)
    alone: list[Floats] = field(default_factory=list)


def gather(paths: Sequence[Path], seed: int) -> Sources:
    """Without the public 3D sets, depth comes from the built-in model."""
    with ExitStack() as stack:
        public: dict[str, Path] = {}
        own = []
        for path in paths:
            if archives.find(path, "duet") and archives.find(path, "kard"):
                sets = ((name, archives.find(path, name)) for name in {*FOR_DEPTH, *FOR_MOTION})
                public |= {name: stack.enter_context(archives.unpacked(found)) for name, found in sets if found}
            else:
                packed = path.name.endswith(archives.SUFFIX)
                own.append(stack.enter_context(archives.unpacked(path)) if packed else path)
        places = [*(public[name] for name in FOR_MOTION if name in public), *own]
        return read(places, _lifter(public, seed) if public else model.load().lifter)


def read(places: Sequence[Path], lifter: Mapping[str, Floats]) -> Sources:
    files: dict[Path, Path] = {}
    for place in places:
        if not (found := recordings.files_in(place)):
            raise InputError(f"{place}: holds no videos, skeleton CSV or BVH files.")
        # A recording given twice would be on both sides of a split.
        files |= {file.resolve(): file for file in found}
    sources = Sources(lifter)
    for file in progress(files.values(), "reading", unit="file"):
        pairs, alone = recordings.read(file, lifter)
        sources.pairs.extend(pairs)
        sources.alone.extend(alone)
    return sources


def _lifter(public: Mapping[str, Path], seed: int) -> Mapping[str, Floats]:
    from deploy.lab.training.gestures.recordings import READERS
    from deploy.lab.training.motion import lifter

    clips = (clip.joints[::4] for name in FOR_DEPTH if name in public for clip in READERS[name](public[name]))
    return lifter.learn([np.asarray(clip, float) for clip in clips if np.isfinite(clip[:, UPPER]).all()], seed)
