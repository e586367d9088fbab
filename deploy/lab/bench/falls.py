"""Falls that are found, and false alarms on recordings in which nobody falls.

`--data` may hold a copy of GMDCSA24 (Alam et al. 2024), with its folders "Subject 1" and so on, and sets of harmless
recordings under `check/` and `video/`. The simulator's falls need no data.
"""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from deploy.lab.figures import Figure
from deploy.lab.training.gestures.recordings import SUFFIX, unpacked
from deploy.robots.sim.puppet import Puppet
from deploy.services.vision.analysis import percepts_of
from perception.people.falls import FallDetector
from perception.people.settings import VisionSettings
from perception.percepts.people import Fall, Sighting
from perception.watcher import Watcher

_RECORDINGS = {".mp4", ".mkv", ".avi", ".gif", ".csv", ".bvh"}
_NO_SKELETONS = {"gaziv"}
_DESK_M = 0.9


def figures(data: Path | None) -> Iterator[Figure]:
    yield _share("simulated_falls", _simulated(hidden_below_m=-math.inf))
    yield _share("simulated_falls_behind_a_desk", _simulated(hidden_below_m=_DESK_M))
    subjects = sorted(data.glob("**/Subject [0-9]")) if data else []
    if not subjects:
        logging.warning('real falls are left out: --data names no folder with GMDCSA24\'s "Subject 1"')
    for half, remainder in (("odd", 1), ("even", 0)) if subjects else ():
        chosen = [folder for folder in subjects if int(folder.name[-1]) % 2 == remainder]
        for name, kind in ("falls", "Fall"), ("false_falls", "ADL"):
            if files := [file for folder in chosen for file in _recordings(folder / kind)]:
                yield _share(f"{name}_gmdcsa24_{half}", map(_shows_a_fall, files))
    for archive in sorted(data.glob(f"check/*{SUFFIX}")) if data else []:
        if (name := archive.name.removesuffix(SUFFIX)) not in _NO_SKELETONS:
            with unpacked(archive) as folder:
                yield _share(f"false_falls_{name}", map(_shows_a_fall, _recordings(folder)))
    if data and (videos := _recordings(data / "video")):
        yield _share("false_falls_video", map(_shows_a_fall, videos))


def _recordings(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix in _RECORDINGS)


def _shows_a_fall(file: Path) -> bool:
    settings = VisionSettings()
    return any(isinstance(percept, Fall) for percept in percepts_of(file, Watcher(settings), settings.camera))


def _share(name: str, verdicts: Iterable[bool]) -> Figure:
    found = list(verdicts)
    return Figure(name, float(np.mean(found)), "", len(found), {"found": sum(found)})


def _simulated(hidden_below_m: float) -> Iterator[bool]:
    """Skeletons of three heights, standing or seated, with a camera's jitter and at three frame rates."""
    random = np.random.default_rng(0)
    for height, seated, fps in itertools.product((1.55, 1.75, 1.95), (False, True), (8, 15, 30)):
        puppet, detector, falls = Puppet(1, (2.0, 0.0), height=height), FallDetector(), list[Fall]()
        if seated:
            puppet.sit(-5.0)
        puppet.fall(1.0)
        for t in np.arange(0, 12, 1 / fps).tolist():
            joints = puppet.mannequin(t).joints + random.normal(0, (0.03, 0.01, 0.01), (13, 3))
            falls += detector.update(t, [Sighting(1, np.where(joints[:, 2:] > hidden_below_m, joints, np.nan))])
        yield bool(falls)
