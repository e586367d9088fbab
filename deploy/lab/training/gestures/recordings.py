"""The public recordings that the shipped model learns from, with each gesture located by its kinematics.

A data set may be given as a folder or as the archive that holds it.
"""

import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.signal import find_peaks

from deploy.lab.training.gestures import vicon
from deploy.lab.training.gestures.clips import (
    BOW,
    CLAP,
    CLIP_HZ,
    HANDSHAKE,
    KICK,
    NONE,
    PUNCH,
    SLAP,
    WAVE,
    Answers,
    Clip,
    harmless,
    mark_blow,
)
from perception.errors import InputError
from perception.gestures.skeleton import ANKLES, HEAD, SHOULDERS, WRISTS, Array, hands_of, length, resample
from perception.percepts.people import Sighting
from perception.sources import mocap
from perception.sources.mocap import bvh
from perception.sources.mocap.rigs import from_y_up

VICON_GESTURES = {
    "bowing": BOW,
    "clapping": CLAP,
    "handshaking": HANDSHAKE,
    "waving": WAVE,
    "punching": PUNCH,
    "slapping": SLAP,
    "frontkicking": KICK,
}
_VICON_HARMLESS = ("hugging", "jumping", "running", "seating", "standing", "walking")
_KARD_GESTURES = {2: WAVE, 3: WAVE, 9: KICK, 13: CLAP}
_KARD_DOUBTFUL = {1: WAVE, 10: KICK, 12: BOW}
_PRECOG = {1: PUNCH, 2: PUNCH, 3: KICK, 4: KICK, 5: KICK, 6: KICK, 7: PUNCH | SLAP}
_CMU_FIGHTS = ("002_05", "002_07", "002_08", "002_09")
SUFFIX = ".tar.xz"


def _strength(joints: Array, label: int) -> Array:
    """How far into the gesture each frame is, in metres."""
    arms = joints[:, WRISTS] - joints[:, SHOULDERS]
    if label == BOW:
        strength = joints[:, HEAD, 2].max() - joints[:, HEAD, 2]
    elif label == KICK:
        strength = np.ptp(joints[:, ANKLES, 2], axis=1)
    elif label & PUNCH:
        strength = length(arms[..., :2]).max(axis=1)
    elif label == SLAP:
        strength = length(np.gradient(joints[:, WRISTS], axis=0)).max(axis=1) * 4
    else:
        strength = arms[..., 2].max(axis=1) + 0.5
    smooth: Array = gaussian_filter1d(strength, 1)
    return smooth


def landings(joints: Array, label: int) -> list[float]:
    """The seconds at which each blow of that kind is at its furthest."""
    strength = np.nan_to_num(_strength(joints, label))
    return list(find_peaks(strength, height=0.7 * np.percentile(strength, 97), prominence=0.1)[0] / CLIP_HZ)


def locate(joints: Array, label: int) -> Answers:
    """For a clip that is known to show one kind of gesture, once or many times."""
    answers = harmless(len(joints)) | label
    if label & (PUNCH | SLAP | KICK):
        for seconds in landings(joints, label):
            mark_blow(answers, label, seconds)
    else:
        strength, frames = _strength(joints, label), 7 if label == BOW else 25
        under_way = (strength > 0.6 * np.percentile(strength, 95)) & (strength > 0.06)
        answers[minimum_filter1d(under_way, frames, mode="constant", origin=frames // 2)] = label
    return answers


def vicon_clip(take: vicon.Take) -> Clip | None:
    if take.action in VICON_GESTURES:
        return Clip(take.joints, locate(take.joints, VICON_GESTURES[take.action]), "vicon", person=take.subject)
    if take.action in _VICON_HARMLESS:
        return Clip(take.joints, harmless(len(take.joints)), "vicon", person=take.subject)
    return None


def _vicon(folder: Path) -> Iterator[Clip]:
    return filter(None, map(vicon_clip, vicon.takes(folder)))


def _kard(folder: Path) -> Iterator[Clip]:
    for path in sorted(folder.glob("a*_realworld.txt")):
        action = int(path.name[1:3])
        joints = from_y_up(np.loadtxt(path).reshape(-1, 15, 3)[:, [0, 2, 3, 4, 9, 10, 11, 5, 6, 7, 12, 13, 14]] / 1000)
        answers = harmless(len(joints)) | _KARD_DOUBTFUL.get(action, NONE)
        if action in _KARD_GESTURES:
            answers = locate(joints, _KARD_GESTURES[action])
        yield Clip(joints, answers, "kard", person=int(path.name[5:7]))


def _precog(folder: Path) -> Iterator[Clip]:
    for path in sorted(folder.glob("Seq*.csv")):
        rows = np.loadtxt(path.read_text().replace(";", " ").splitlines(), skiprows=1)
        joints = from_y_up(rows[:, :60].reshape(-1, 20, 3)[:, [3, 4, 5, 6, 12, 13, 14, 8, 9, 10, 16, 17, 18]])
        if not joints.any(axis=(1, 2)).all():
            continue
        actions = rows[:, 60].astype(int)
        answers = harmless(len(joints)) | np.where(actions == 8, PUNCH | SLAP, NONE).astype(np.int32)
        for frames in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(actions)) + 1):
            if label := _PRECOG.get(actions[frames[0]]):
                answers[frames] |= label * (answers[frames] & NONE)
                mark_blow(answers, label, frames[_strength(joints[frames], label).argmax()] / CLIP_HZ)
        yield Clip(joints, answers, "precog", person=int(path.stem.partition("_")[2]))


def _captured(folder: Path) -> Iterator[Clip]:
    """CMU's walking, reaching and front kicks, and people standing idle."""
    for path in sorted(folder.rglob("*.bvh")):
        is_kick = path.parent.name == "martial"
        if path.stem != "18_01" and (not is_kick or path.stem == "04"):
            joints = _at_clip_rate(*bvh.load(path))
            yield Clip(joints, locate(joints, KICK) if is_kick else harmless(len(joints)), folder.name)


def _cmu_play(folder: Path) -> Iterator[Clip]:
    """CMU's subjects 1 to 7 at a playground, dancing and dribbling, without the takes of punches and swordplay."""
    for path in sorted(folder.rglob("00?_??.bvh")):
        if path.stem not in _CMU_FIGHTS:
            joints = _at_clip_rate(*bvh.load(path))
            yield Clip(joints, harmless(len(joints)), "cmu_play", person=int(path.stem[4:]))


def _cmu_dance(folder: Path) -> Iterator[Clip]:
    """CMU's salsa and Indian dances. The salsa files give the wrong rate."""
    for style, step_s in ("salsa", 1 / 60), ("indian", 1 / 120):
        for path in sorted(folder.rglob(f"{style}/*.bvh")):
            joints = _at_clip_rate(step_s, bvh.load(path)[1])
            yield Clip(joints, harmless(len(joints)), "cmu_dance", person=int(path.stem))


def _at_clip_rate(step_s: float, joints: Array) -> Array:
    """Without the first frame, which is a T-pose."""
    return resample(np.arange(1, len(joints)) * step_s, joints[1:], CLIP_HZ)


def people_in(frames: Iterator[tuple[float, list[Sighting]]]) -> Iterator[Clip]:
    """Each person as a harmless clip, with their hands if any were read."""
    tracks: dict[int, list[tuple[float, Sighting]]] = {}
    for t, sightings in frames:
        for sighting in sightings:
            tracks.setdefault(sighting.id, []).append((t, sighting))
    for track in tracks.values():
        times, seen = np.array([t for t, _ in track]), [sighting for _, sighting in track]
        columns = [one.joints for one in seen], [hands_of(one) for one in seen], [one.hand_openness for one in seen]
        joints, hands, openness = (resample(times, np.array(column, float), CLIP_HZ) for column in columns)
        clip = Clip(joints, harmless(len(joints)), "", seen[0].flat)
        yield replace(clip, hands=hands, openness=openness) if np.isfinite(hands).any() else clip


def _duet(folder: Path) -> Iterator[Clip]:
    for path in sorted(folder.glob("*.csv")):
        for clip in people_in(mocap.read(path)):
            yield replace(clip, group="duet", filmed=True)


READERS: dict[str, Callable[[Path], Iterator[Clip]]] = {
    "vicon": _vicon,
    "kard": _kard,
    "precog": _precog,
    "cmu": _captured,
    "cmu_play": _cmu_play,
    "cmu_dance": _cmu_dance,
    "reactidle": _captured,
    "duet": _duet,
}


def find(parent: Path, name: str) -> Path | None:
    return next((path for path in (parent / name, parent / f"{name}{SUFFIX}") if path.exists()), None)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    with TemporaryDirectory(prefix="usher-") as folder:
        try:
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")
        except (tarfile.TarError, EOFError) as error:
            raise InputError(f"{path}: not a whole {SUFFIX} archive.") from error
        yield Path(folder, path.name.removesuffix(SUFFIX))
