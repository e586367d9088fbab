"""Other bodies, other viewpoints, and the faults of real skeleton trackers.

Arrays are (axis, joint, step, track). Once a batch has been turned, the camera looks along x.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deploy.lab.training.gestures.clips import ANYTHING, BOW, CLAP, HANDSHAKE, KICK, NONE, PUNCH, SLAP, WAVE, Batch
from perception.gestures.skeleton import ANKLES, ELBOWS, HEAD, HIPS, KNEES, MIRRORED, SHOULDERS, WRISTS, Array, singles

_LOOSENESS = singles([0.6, *[0.5, 1.0, 1.3, 0.6, 1.2, 1.8] * 2])[:, None, None]
"""How unsure a tracker is of each joint."""
_LIMBS = ((2, 3), (8, 9), (5, 6), (11, 12))


class Augmentation:
    def __init__(self, batch: Batch, random: np.random.Generator) -> None:
        self.batch, self.random = batch, random
        self.steps, self.tracks = batch.answers.shape

    def apply(self, distortion: Callable[[Array], Array] | None = None) -> Batch:
        self.reshape_bodies()
        self.choose_viewpoints()
        hanging = self.batch.joints[:, SHOULDERS] - singles([0, 0, 0.5])[:, None, None, None]
        activity = np.nan_to_num(((self.batch.joints[:, WRISTS] - hanging) ** 2).sum(axis=0))
        self.misjudge_heading()
        self.misjudge_depth(distortion)
        self.jitter()
        self.glitch()
        self.garble()
        self.blur_in_time()
        self.hide()
        self.shape_hands(activity)
        self.forgive_the_unseen(activity)
        return self.batch

    def u(self, low: float, high: float, *shape: int) -> Array:
        return low + (high - low) * self.random.random((*shape, self.tracks), np.float32)

    def chance(self, probability: ArrayLike, *shape: int) -> NDArray[np.bool_]:
        return self.u(0, 1, *shape) < np.asarray(probability)

    def drift(self, every: float, *shape: int) -> Array:
        """Smooth noise of about unit size, which changes every so many steps."""
        knots = np.arange(-every * self.random.random(), self.steps + every, every, dtype=np.float32)
        blend = (1 - np.abs(np.arange(self.steps, dtype=np.float32)[:, None] - knots) / np.float32(every)).clip(0)
        return np.asarray(blend @ self.random.standard_normal((*shape, len(knots), self.tracks), np.float32))

    def spells(self, rate: ArrayLike, longest: int) -> NDArray[np.bool_]:
        """Runs of up to `longest` steps, which begin at that rate for each step."""
        steps = np.arange(self.steps)[:, None]
        ends = np.where(self.chance(rate, self.steps), steps + self.u(0, longest, self.steps), -1)
        during: NDArray[np.bool_] = np.maximum.accumulate(ends) >= steps
        return during

    def reshape_bodies(self) -> None:
        """Other proportions, other conventions for where a joint is, and the other hand leading."""
        old = self.batch.joints
        mirrored = self.chance(0.5)
        old[..., mirrored] = old[..., mirrored][:, MIRRORED]
        old[1] *= np.where(mirrored, np.float32(-1), np.float32(1))
        new = old.copy()
        neck, pelvis = old[:, SHOULDERS].mean(axis=1), old[:, HIPS].mean(axis=1)
        spine, across = np.nan_to_num(neck - pelvis), np.nan_to_num(old[:, 1] - old[:, 7])
        ahead = np.cross(across, spine, axis=0) * 5.5
        new[:, HEAD] = neck + (old[:, HEAD] - neck) * self.u(0.45, 1.25) + ahead * self.u(-0.05, 0.14)
        new[:, SHOULDERS] += (old[:, SHOULDERS] - neck[:, None]) * self.u(-0.25, 0.15)
        new[:, HIPS] += (old[:, HIPS] - pelvis[:, None]) * self.u(-0.3, 0.4)
        new[:, HIPS] += (spine * self.u(-0.15, 0.25) + ahead * self.u(-0.06, 0.06))[:, None]
        arms, legs = self.u(0.88, 1.12), self.u(0.85, 1.12)
        for upper, lower, size in (
            (SHOULDERS, ELBOWS, arms),
            (ELBOWS, WRISTS, arms * self.u(0.9, 1.2)),
            (HIPS, KNEES, legs),
            (KNEES, ANKLES, legs),
        ):
            new[:, lower] = new[:, upper] + (old[:, lower] - old[:, upper]) * (size * self.u(0.92, 1.08))
        self.batch.joints = np.where(np.isnan(new), old, new)

    def choose_viewpoints(self) -> None:
        joints, solid = self.batch.joints, ~self.batch.filmed
        across = np.nansum(joints[:2, 1] - joints[:2, 7], axis=1)
        side_on = np.where(self.chance(0.5), 1, -1) * self.u(1.1, 1.9)
        view = np.select([self.chance(0.5), self.chance(0.6)], [self.u(-0.6, 0.6), side_on], self.u(-np.pi, np.pi))
        self._turn(0, 1, (view - np.pi / 2 - np.arctan2(across[1], across[0])) * solid)
        self._turn(2, 0, self.u(-0.45, 0.3) * self.u(0, 1) * solid)
        self._turn(1, 2, self.u(-0.08, 0.08))
        self.batch.flat = self.batch.flat | self.chance(0.08)

    def _turn(self, first: int, second: int, radians: Array) -> None:
        joints, cos, sin = self.batch.joints, np.cos(radians, dtype=np.float32), np.sin(radians, dtype=np.float32)
        joints[first], joints[second] = (
            cos * joints[first] - sin * joints[second],
            sin * joints[first] + cos * joints[second],
        )

    def misjudge_heading(self) -> None:
        """Of someone seen from the side, a tracker turns the shoulders and hips towards its camera."""
        joints, share = self.batch.joints, self.u(0.2, 0.8) * (self.chance(0.25) & ~self.batch.filmed)
        for pair in SHOULDERS, HIPS:
            half = np.nan_to_num(joints[:2, pair][:, 0] - joints[:2, pair][:, 1]) / 2
            width = np.hypot(*half)
            turned = (1 - share) * half + share * width * singles([0, -1])[:, None, None] * (half[1] < 0.7 * width)
            change = turned * width / (np.hypot(*turned) + 1e-6) - half
            joints[:2, pair] += change[:, None] * singles([1, -1])[:, None, None]

    def misjudge_depth(self, distortion: Callable[[Array], Array] | None) -> None:
        """One camera guesses depth: too shallow or too deep, leaning, and wandering, most of all along a limb."""
        depth, height = self.batch.joints[0], self.batch.joints[2]
        guessed = self.chance(0.55) & ~self.batch.filmed
        learned = guessed & self.chance(0.6 if distortion else 0)
        if distortion and learned.any():
            self.batch.joints[..., learned] += distortion(self.batch.joints[..., learned]) * self.u(0.5, 1.2)[learned]
        skew = guessed * np.where(learned, np.float32(0.3), np.float32(1))
        depth += np.nan_to_num(depth - depth[SHOULDERS].mean(axis=0)) * (self.u(-0.4, 0.25) * skew)
        depth += np.nan_to_num(height - height[SHOULDERS].mean(axis=0)) * (self.u(-0.45, 0.15) * skew)
        error = self.drift(self.random.uniform(2, 8), 13) * self.u(0, 0.05) + self.u(-0.05, 0.05, 13, 1)
        error[WRISTS] += error[ELBOWS] - self.u(0, 0.1) * skew
        error[ANKLES] += error[KNEES]
        depth += error * guessed * _LOOSENESS**0.5
        depth += self.drift(self.random.uniform(1.5, 6)) * (self.u(0, 0.35) ** 2 * guessed)

    def jitter(self) -> None:
        joints = self.batch.joints
        roughness = self.u(0, 1) ** 2
        noise = (
            self.u(-1, 1, 3, 13, self.steps) * self.u(0, 0.03) + self.drift(3, 3, 13) * self.u(0, 0.03)
        ) * roughness
        joints += noise * _LOOSENESS + self.u(-0.025, 0.025, 3, 13, 1) * self.u(0, 1)
        # The camera moves with the robot's head, and some recordings pin the hips in place.
        joints += self.drift(8, 3, 1) * (self.u(0, 0.08) * self.chance(0.3))
        joints -= np.nan_to_num(joints[:, HIPS].mean(axis=1, keepdims=True)) * self.chance(0.08)

    def glitch(self) -> None:
        """A limb that is hidden, or near someone else's, leaps about; left and right get exchanged."""
        joints = self.batch.joints
        rate = self.u(0, 0.1) * self.chance(0.35)
        far_left = np.tanh(np.nan_to_num(joints[0, 1] - joints[0, 7]).mean(axis=0) * 4)
        for (hinge, tip), farness in zip(_LIMBS, (far_left, -far_left) * 2, strict=True):
            leap = self.drift(2.5, 3) * self.u(0.03, 0.2) * self.spells(rate * (0.6 + 0.5 * farness), 4)
            joints[:, hinge] += leap * self.u(0, 0.7)
            joints[:, tip] += leap
        backwards = self.chance(0.03) | self.spells(0.03 * self.chance(0.08), 6)
        legs = backwards ^ self.spells(0.06 * self.chance(0.12), 5)
        for left, swapped in ((slice(1, 5), backwards), (slice(5, 7), legs)):
            right = slice(left.start + 6, left.stop + 6)
            joints[:, left], joints[:, right] = (
                np.where(swapped, joints[:, right], joints[:, left]),
                np.where(swapped, joints[:, left], joints[:, right]),
            )

    def garble(self) -> None:
        """A depth camera loses a leg and hangs it at any angle; two people who touch are read as one tangle."""
        joints = self.batch.joints
        for knee, ankle in _LIMBS[2:]:
            lost = self.spells(0.05 * self.chance(0.16), 14) & (self.batch.answers != KICK)
            swing = (self.u(-0.25, 0.25, 3, 1) + self.drift(4, 3) * 0.07) * lost
            swing[2] = 1.3 * (swing[0] ** 2 + swing[1] ** 2)
            joints[:, knee] += swing
            joints[:, ankle] += 2 * swing
        tangled = self.spells(0.04 * self.chance(0.12), 25) & (self.batch.answers == NONE)
        shrink = (joints[:, :1] - joints) * self.u(0, 0.45)
        joints += np.nan_to_num(shrink + (self.drift(3, 3, 13) + self.drift(4, 3, 1)) * self.u(0.03, 0.13)) * tangled

    def blur_in_time(self) -> None:
        """A slow camera, a tracker's smoothing, and frames that repeat."""
        joints = self.batch.joints
        missed = self.chance(self.u(0, 0.4) * self.chance(0.35), self.steps - 2).astype(np.float32)
        joints[:, :, 1:-1] += missed * ((joints[:, :, :-2] + joints[:, :, 2:]) / 2 - joints[:, :, 1:-1])
        lag = np.maximum(self.u(0, 0.45) * self.chance(0.4), self.chance(0.15 * self.chance(0.1), self.steps - 1))
        joints[:, :, 1:] += lag * (joints[:, :, :-1] - joints[:, :, 1:])

    def hide(self) -> None:
        """A desk or the edge of the picture, the far side of the body, and joints that come and go."""
        joints = self.batch.joints
        shoulders = np.nan_to_num(joints[2, SHOULDERS]).mean(axis=0).max(axis=0)
        hidden = (joints[2] < shoulders - self.u(0.2, 0.85)) & self.chance(0.3)
        hidden[SHOULDERS] = hidden[HEAD] = False
        legless = self.chance(0.12)
        hidden[KNEES] |= legless
        hidden[ANKLES] |= legless | self.chance(0.04)
        hidden[HEAD] |= self.spells(0.1 * self.chance(0.05), 20)
        far_left = np.nan_to_num(joints[0, 1] - joints[0, 7])
        rate, shy = self.u(0, 0.08) * self.chance(0.25), self.chance(0.45)
        for (hinge, tip), farness in zip(_LIMBS, (far_left, -far_left) * 2, strict=True):
            behind = (
                shy
                & (farness > 0.18)
                & (np.abs(joints[1, tip] - joints[1, hinge - 1]) < self.u(0.1, 0.5))
                & self.chance(0.8)
            )
            hidden[tip] |= behind | self.spells(rate, 8)
            hidden[hinge] |= hidden[tip] & self.chance(0.4) | behind
        joints[0] *= ~self.batch.flat
        joints += np.where(hidden, np.float32("nan"), np.float32(0))

    def shape_hands(self, activity: Array) -> None:
        """Hands are read only near a camera. A punch has fists, most gestures an open hand, and the rest any shape."""
        answers = self.batch.answers
        shown = np.bitwise_or.reduce(np.where(answers & NONE, 0, answers))
        acting = (activity.sum(axis=1) == activity.sum(axis=1).max(axis=0))[:, None]
        any_shape = self.u(-0.15, 1.5, 2, 1) + self.drift(15, 2) * self.u(0, 0.4)
        fist = (shown == PUNCH) & np.where(acting, self.chance(0.96), self.chance(0.75))
        flat = (shown & (WAVE | SLAP | HANDSHAKE) > 0) & acting & self.chance(0.95) | (shown == CLAP)
        shape = np.select([fist, flat], [self.u(-0.2, 0.25, 2, 1), self.u(0.6, 1.2, 2, 1)], any_shape)
        shape += self.drift(2, 2) * self.u(0, 0.15)
        lost = np.array([self.spells(self.u(0, 0.4) ** 2, 8) for _ in range(2)]) | self.chance(0.1, 2, 1)
        unseen = lost | np.isnan(self.batch.joints[0, WRISTS]) | self.chance(np.where(self.batch.filmed, 0.25, 0.65))
        self.batch.openness = np.where(unseen, np.nan, shape.clip(0, 1))

    def forgive_the_unseen(self, activity: Array) -> None:
        """Nobody is taught to recognise a gesture without seeing the limb that makes it."""
        answers, unseen = self.batch.answers, np.isnan(self.batch.joints[0])
        acting_unseen = np.where(activity[0] > activity[1], unseen[3], unseen[9])
        answers[acting_unseen & (answers & (BOW | KICK) == 0)] |= NONE
        answers[unseen[WRISTS].any(axis=0) & (answers == CLAP)] |= NONE
        answers[self.batch.flat & (answers == HANDSHAKE)] |= NONE
        answers[unseen[ANKLES].all(axis=0) & (answers == KICK)] |= NONE
        answers[unseen[KNEES].all(axis=(0, 1)) & (answers & KICK > 0) & (answers != ANYTHING)] = NONE
