"""Perception beside stock MediaPipe Holistic on the same clips, and its cost in a full and in an empty lobby."""

import contextlib
import io
import math
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from deploy.lab.figures import Figure
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from deploy.runtime.output import Output
from deploy.services.vision.analysis import analyse_files
from perception.arrays import Floats
from perception.errors import native_logs_hidden
from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.frames import Frame
from perception.sources.video import Video, VideoWriter
from perception.watcher import Watcher

FPS = 30
_UPPER_BODY = slice(25)


def figures(data: Path | None) -> Iterator[Figure]:
    with contextlib.closing(Lobby("pepper")) as lobby, TemporaryDirectory() as scratch:
        clips = sorted(data.glob("video/intel_asl_*")) if data else []
        yield from _beside_holistic(clips or [_waving(lobby, Path(scratch) / "waving.mp4")])
        yield _four_people(lobby)
        yield _empty_lobby(lobby)


@contextlib.contextmanager
def _timed(seconds: Floats) -> Iterator[None]:
    """Adds the wall time and the CPU time of all threads."""
    start = np.array([time.perf_counter(), time.process_time()])
    yield
    seconds += np.array([time.perf_counter(), time.process_time()]) - start


def _beside_holistic(clips: list[Path]) -> Iterator[Figure]:
    """Both decode each clip, turn about. Loading models is left out, which favours Holistic."""
    ours, theirs, frames = np.zeros(2), np.zeros(2), 0
    gaps: dict[str, list[float]] = {"body": [], "hand": [], "face": []}
    _analyse(clips[0])
    for clip in clips:
        with _timed(ours):
            _analyse(clip)
        results, finder = _holistic(clip, theirs), PeopleFinder(VisionSettings())
        frames += len(results)
        for frame, result in zip(Video(clip), results, strict=True):
            seen = next(iter(finder.find(frame)), None)
            found = (seen.body[_UPPER_BODY], *seen.hands, seen.face) if seen else (None,) * 4
            stock = (
                result.pose_landmarks,
                result.left_hand_landmarks,
                result.right_hand_landmarks,
                result.face_landmarks,
            )
            for part, pixels, landmarks in zip(("body", "hand", "hand", "face"), found, stock, strict=True):
                if landmarks:
                    gaps[part].append(_gap_px(pixels, landmarks, frame))
    for clock, our_s, their_s in zip(("wall", "cpu"), ours.tolist(), theirs.tolist(), strict=True):
        beside = {"holistic": frames / their_s, "times_faster": their_s / our_s}
        yield Figure(f"analyse_{clock}", frames / our_s, "fps", frames, beside)
    for part, values in gaps.items():
        if values:
            missed = {"missed": float(np.isinf(values).mean())}
            yield Figure(f"{part}_from_holistic", float(np.median(values)), "px", len(values), missed)


def _analyse(clip: Path) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        analyse_files([clip], None, Output(as_json=True), VisionSettings())


def _holistic(clip: Path, seconds: Floats) -> list[Any]:
    with native_logs_hidden():
        from mediapipe.python.solutions.holistic import Holistic

        with Holistic() as holistic:
            holistic.process(np.zeros((480, 640, 3), np.uint8))
            with _timed(seconds):
                return [holistic.process(frame.image) for frame in Video(clip)]


def _gap_px(pixels: Floats | None, landmarks: Any, frame: Frame) -> float:
    """The mean gap between two sets of landmarks; infinite where only Holistic found the part."""
    if pixels is None:
        return math.inf
    stock = np.array([(point.x, point.y) for point in landmarks.landmark]) * frame.image.shape[1::-1]
    return float(np.nanmean(np.linalg.norm(pixels[:, :2] - stock[: len(pixels)], axis=1)))


def _film(lobby: Lobby, puppets: list[Puppet], seconds: float) -> list[Frame]:
    joints = {**lobby.body.neutral, "HeadPitch": -0.15}
    for puppet in puppets:
        puppet.perform(0.0, "wave")
    return [
        Frame(t, lobby.render(Stage(tuple(p.mannequin(t) for p in puppets)), joints), lobby.body.camera(joints))
        for t in np.arange(0, seconds, 1 / FPS).tolist()
    ]


def _waving(lobby: Lobby, path: Path) -> Path:
    """A clip for a machine that has no real recordings."""
    with contextlib.closing(VideoWriter(path, FPS)) as writer:
        for frame in _film(lobby, [Puppet(1, (1.6, 0.0))], 4.0):
            writer.write(frame.image)
    return path


def _four_people(lobby: Lobby) -> Figure:
    places = (2.5, -1.0), (2.2, -0.3), (2.2, 0.35), (2.5, 1.0)
    frames = _film(lobby, [Puppet(i, place) for i, place in enumerate(places)], 3.0)
    watcher, seconds, tracked = Watcher(VisionSettings()), np.zeros(2), 0
    with _timed(seconds):
        for frame in frames:
            watcher.see(frame)
            tracked += len(watcher.landmarks)
    wall, cpu = (len(frames) / seconds).tolist()
    return Figure(
        "four_people_waving", wall, "fps", len(frames), {"on_one_core": cpu, "tracked": tracked / len(frames)}
    )


def _empty_lobby(lobby: Lobby) -> Figure:
    """A minute at the full frame rate, with a camera's noise."""
    (empty,), random = _film(lobby, [], 1 / FPS), np.random.default_rng(0)
    noisy = [(empty.image + random.normal(0, 4, empty.image.shape)).clip(0, 255).astype(np.uint8) for _ in range(7)]
    watcher, seconds, count = Watcher(VisionSettings()), np.zeros(2), 60 * FPS
    with _timed(seconds):
        for i in range(count):
            watcher.see(Frame(i / FPS, noisy[i % len(noisy)], empty.camera))
    return Figure("empty_lobby", float(100 * seconds[1] / 60), "% core", count)
