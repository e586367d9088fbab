"""Generated clips played on a mannequin and read back through the desk's own vision, so that its errors are known.

How vision misplaces joints is learned from a few hundred films, and then applied to every other clip.
"""

import math
import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import torch
from torch import nn

from deploy.lab.training.gestures import everyday
from deploy.lab.training.gestures.clips import BOW, CLIP_HZ, KICK, NONE, PUNCH, Clip
from deploy.lab.training.gestures.generation import SHARES, perform
from deploy.lab.training.gestures.movements import flurry, handshake, punch
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.stage import Mannequin, Stage
from perception.gestures.skeleton import HEAD, RATE_HZ, SHOULDERS, Array, middle, mirror_image, resample
from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.frames import Camera, Frame
from perception.sources.mocap.bvh import about

_SECONDS = 3.0
_CREWS, _FILMS_IN_A_REEL = 2, 25
_DESK_EDGE_M = 0.9
_HARD_TO_SEE = (punch, flurry, handshake, everyday.point, everyday.hand_over)
"""These move along the line of sight, so they are filmed more often."""
_SKINS = ("#f1c9a5", "#e0ac69", "#c68863", "#8d5524", "#5c3a21")


@dataclass(frozen=True, eq=False)
class FilmedClip:
    clip: Clip
    """What vision made of it."""
    truth: Array
    """The mannequin's joints at the same instants, in the camera's axes."""


def films(count: int, seed: int) -> Iterator[FilmedClip]:
    counts = [min(_FILMS_IN_A_REEL, count - done) for done in range(0, count, _FILMS_IN_A_REEL)]
    with ProcessPoolExecutor(_CREWS, multiprocessing.get_context("spawn")) as crews:
        yield from chain.from_iterable(crews.map(_reel, counts, np.random.default_rng(seed).spawn(len(counts))))


def _reel(count: int, random: np.random.Generator) -> list[FilmedClip]:
    lobby = Lobby("pepper")
    movements = list(SHARES)
    odds = np.array([share * (2 if movement in _HARD_TO_SEE else 1) for movement, share in SHARES.items()])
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
    openness = 0.0 if (clip.answers == PUNCH).any() else min(1.0, random.uniform(0.1, 1.5))
    skin, shirt = str(random.choice(_SKINS)), f"#{random.integers(1 << 24):06x}"

    finder, seen = PeopleFinder(VisionSettings()), np.full(joints.shape, np.nan)
    for step, pose in enumerate(joints):
        left = pose[1] - pose[7] + pose[4] - pose[10]
        facing = math.atan2(-left[0], left[1])
        stage = Stage((Mannequin(1, pose.astype(float), facing, (openness, openness), skin, shirt),))
        image = lobby.render(stage, lobby.body.neutral, 480, 360, camera)
        for person in finder.find(Frame(step / RATE_HZ, image, camera))[:1]:
            seen[step] = person.joints

    times = np.arange(len(joints)) / RATE_HZ
    seen, truth = (resample(times, (points - position) @ axes, CLIP_HZ) for points in (seen, joints))
    answers = clip.answers[: len(seen)].copy()
    acting = np.select([answers == KICK, answers == BOW], [12, HEAD], 9)
    answers[np.isnan(seen[np.arange(len(seen)), acting, 0])] |= NONE
    return FilmedClip(replace(clip, joints=seen, answers=answers, group="filmed", filmed=True), truth)


class Distortion:
    def __init__(self, truths: Sequence[Array], sights: Sequence[Array]) -> None:
        """Each pair is (frames, 13, 3) in the camera's axes: what was there, and what was seen."""
        pairs = [_aligned(truth, sight) for truth, sight in zip(truths, sights, strict=True)]
        pairs += [(mirror_image(truth), mirror_image(sight)) for truth, sight in pairs]
        truth, sight = (torch.tensor(np.concatenate(side), dtype=torch.float32) for side in zip(*pairs, strict=True))
        poses, errors = truth.transpose(1, 2).flatten(1), (sight - truth).transpose(1, 2).flatten(1)
        self._network = nn.Sequential(nn.Linear(39, 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU(), nn.Linear(128, 39))
        optimiser = torch.optim.AdamW(self._network.parameters(), 3e-3, weight_decay=0.05)
        steps = min(4000, len(poses))
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = 3e-3 * (1 - step / steps)
            rows = torch.randint(len(poses), (256,))
            guess = self._errors(poses[rows] + 0.015 * torch.randn(256, 39))
            optimiser.zero_grad()
            nn.functional.smooth_l1_loss(
                guess, torch.where(errors[rows].isnan(), guess.detach(), errors[rows]), beta=0.03
            ).backward()
            optimiser.step()

    def _errors(self, poses: torch.Tensor) -> torch.Tensor:
        errors: torch.Tensor = self._network(poses * 4) / 8
        return errors

    def __call__(self, joints: Array) -> Array:
        """The error of each of the (axis, joint, step, track) positions."""
        poses = torch.from_numpy(
            np.nan_to_num(joints - joints[:, SHOULDERS].mean(axis=1, keepdims=True)).reshape(39, -1).T
        )
        with torch.no_grad():
            return self._errors(poses).numpy().T.reshape(joints.shape)


def _aligned(truth: Array, sight: Array) -> tuple[Array, Array]:
    """Both from between the shoulders, and of one size in the picture."""
    truth, sight = (joints - middle(joints, SHOULDERS)[:, None] for joints in (truth, sight))
    scale = np.nansum(truth[..., 1:] * sight[..., 1:]) / (np.nansum(sight[..., 1:] ** 2) + 1e-9)
    return truth[::2], sight[::2] * scale
