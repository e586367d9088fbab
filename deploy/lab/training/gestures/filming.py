"""Generated clips played on a mannequin and read back through the desk's own vision, so that its errors are known."""

import math
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain

import numpy as np

from deploy.lab.training.gestures import blows, chores, everyday, greetings
from deploy.lab.training.gestures.clips import BOW, CLIP_HZ, KICK, NONE, Clip, FilmedClip
from deploy.lab.training.gestures.generation import SHARES, perform
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.stage import Mannequin, Stage
from perception.gestures.skeleton import BODY, HANDS, HEAD, RATE_HZ, hands_of, resample
from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.frames import Camera, Frame
from perception.sources.mocap.bvh import about

_SECONDS = 3.0
_FILMS_IN_A_REEL = 25
_DESK_EDGE_M = 0.9
_HARD_TO_SEE = (blows.punch, blows.flurry, greetings.handshake, everyday.point, everyday.hand_over)
"""These move along the line of sight, so they are filmed more often."""
_NOT_FILMED = (greetings.small_wave, blows.jab_at_someone, chores.sign, chores.press_hands)
"""A mannequin has no wrists to turn, and is filmed alone."""
_SKINS = ("#f1c9a5", "#e0ac69", "#c68863", "#8d5524", "#5c3a21")


def films(count: int, seed: int) -> Iterator[FilmedClip]:
    counts = [min(_FILMS_IN_A_REEL, count - done) for done in range(0, count, _FILMS_IN_A_REEL)]
    processes = max(1, min(len(counts), (os.cpu_count() or 1) // 2))  # Vision takes two threads.
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as crews:
        yield from chain.from_iterable(crews.map(_reel, counts, np.random.default_rng(seed).spawn(len(counts))))


def _reel(count: int, random: np.random.Generator) -> list[FilmedClip]:
    lobby = Lobby("pepper")
    movements = [movement for movement in SHARES if movement not in _NOT_FILMED]
    odds = np.array([SHARES[movement] * (2 if movement in _HARD_TO_SEE else 1) for movement in movements])
    try:
        return [
            _film(next(perform(movements[index], 1, random, latest_start_s=0.9)), lobby, random)
            for index in random.choice(len(movements), count, p=odds / odds.sum())
        ]
    finally:
        lobby.close()


def _film(clip: Clip, lobby: Lobby, random: np.random.Generator) -> FilmedClip:
    joints = clip.joints[: round(_SECONDS * CLIP_HZ) + 1 : CLIP_HZ // RATE_HZ] * random.uniform(0.92, 1.1)
    at_desk = random.random() < 0.65 and not (clip.answers == KICK).any()
    distance = random.uniform(1.0, 2.2) if at_desk else random.uniform(2.8, 3.8)
    heading = math.pi + (random.normal(0, 0.35) if at_desk else random.uniform(-2, 2))
    joints = joints @ about(2, np.array(-heading))
    joints[..., :2] += np.array([_DESK_EDGE_M + distance, 0]) - joints[: len(joints) // 2, HEAD, :2].mean(axis=0)

    position = np.array([_DESK_EDGE_M, 0, random.uniform(1.0, 1.6 if at_desk else 2.4)])
    aim = joints[0, HEAD, 2] - distance * random.uniform(0.05, 0.2)
    axes = about(1, np.arctan2(position[2] - aim, np.array(distance)))
    camera = Camera(tuple(position.tolist()), tuple(map(tuple, axes.tolist())), random.uniform(55, 75))  # type: ignore[arg-type]
    assert clip.openness is not None
    openness = clip.openness[:: CLIP_HZ // RATE_HZ].tolist()
    skin, shirt = str(random.choice(_SKINS)), f"#{random.integers(1 << 24):06x}"

    finder, seen = PeopleFinder(VisionSettings()), np.full((len(joints), HANDS.stop, 3), np.nan)
    opened = np.full((len(joints), 2), np.nan)
    for step, pose in enumerate(joints):
        left = pose[1] - pose[7] + pose[4] - pose[10]
        facing = math.atan2(-left[0], left[1])
        stage = Stage((Mannequin(1, pose.astype(float), facing, tuple(openness[step]), skin, shirt),))
        image = lobby.render(stage, lobby.body.neutral, 480, 360, camera)
        for person in finder.find(Frame(step / RATE_HZ, image, camera))[:1]:
            seen[step], opened[step] = (
                np.vstack([person.joints, hands_of(person)]),
                np.array(person.hand_openness, float),
            )

    times = np.arange(len(joints)) / RATE_HZ
    seen[:, BODY] -= position
    seen, truth = (resample(times, points @ axes, CLIP_HZ) for points in (seen, joints - position))
    answers = clip.answers[: len(seen)].copy()
    acting = np.select([answers == KICK, answers == BOW], [12, HEAD], 9)
    answers[np.isnan(seen[np.arange(len(seen)), acting, 0])] |= NONE
    opened = resample(times, opened, CLIP_HZ)
    return FilmedClip(Clip(seen[:, BODY], answers, "filmed", filmed=True, hands=seen[:, HANDS], openness=opened), truth)
