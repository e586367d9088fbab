"""Other bodies, other viewpoints, and the faults of real skeleton trackers.

Arrays are (axis, joint, step, track). Once a batch has been turned, the camera looks along x.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deploy.lab.training.gestures.clips import ANYTHING, BOW, CLAP, HANDSHAKE, IN_THE_HAND, KICK, NONE, Batch
from perception.gestures.skeleton import (
    ANKLES,
    ELBOWS,
    HEAD,
    HIPS,
    KNEES,
    MIRRORED,
    NEIGHBOUR_WITHIN_M,
    RATE_HZ,
    SHOULDERS,
    WRISTS,
    Array,
    singles,
)

_LOOSENESS = singles([0.6, *[0.5, 1.0, 1.3, 0.6, 1.2, 1.8] * 2])[:, None, None]
"""How unsure a tracker is of each joint."""
_LIMBS = ((2, 3), (8, 9), (5, 6), (11, 12))


class Augmentation:
    def __init__(self, batch: Batch, random: np.random.Generator) -> None:
        self.batch, self.random = batch, random
        self.steps, self.tracks = batch.answers.shape

    def apply(self, distortion: Callable[[Array], Array] | None = None) -> Batch:
        self.reshape_bodies()
        self.add_bystanders()
        self.choose_viewpoints()
        hanging = self.batch.joints[:, SHOULDERS] - singles([0, 0, 0.5])[:, None, None, None]
        activity = np.nan_to_num(((self.batch.joints[:, WRISTS] - hanging) ** 2).sum(axis=0))
        lift = np.nan_to_num(self.batch.joints[2, ANKLES])
        self.misjudge_heading()
        self.misplace_neighbours()
        self.misjudge_depth(distortion)
        self.jitter()
        self.glitch()
        self.garble()
        self.blur_in_time()
        self.hide()
        self.confuse_hands()
        self.misread_hands()
        self.forgive_the_unseen(activity, lift)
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
        self.batch.hands[..., mirrored] = self.batch.hands[..., mirrored][:, [1, 0, 3, 2]]
        self.batch.openness[..., mirrored] = self.batch.openness[::-1, :, mirrored]
        self.batch.neighbour[:, 2:] = np.where(
            self.chance(0.5), *(self.batch.neighbour[:, i] for i in ([2, 3], [3, 2]))
        )
        for rows in old, self.batch.hands, self.batch.neighbour:
            rows[1] *= np.where(mirrored, np.float32(-1), np.float32(1))
        new = old.copy()
        neck, pelvis = old[:, SHOULDERS].mean(axis=1), old[:, HIPS].mean(axis=1)
        spine, across = np.nan_to_num(neck - pelvis), np.nan_to_num(old[:, 1] - old[:, 7])
        ahead = np.cross(across, spine, axis=0) * 5.5
        new[:, HEAD] = neck + (old[:, HEAD] - neck) * self.u(0.35, 1.4) + ahead * self.u(-0.05, 0.14)
        new[:, SHOULDERS] += (old[:, SHOULDERS] - neck[:, None]) * self.u(-0.35, 0.2)
        new[:, HIPS] += (old[:, HIPS] - pelvis[:, None]) * self.u(-0.3, 0.4)
        new[:, HIPS] += (spine * self.u(-0.15, 0.25) + ahead * self.u(-0.06, 0.06))[:, None]
        arms: Array = self.u(0.88, 1.12) - self.u(0, 0.25) * self.chance(0.15)
        legs = self.u(0.85, 1.12)
        for upper, lower, size in (
            (SHOULDERS, ELBOWS, arms),
            (ELBOWS, WRISTS, arms * self.u(0.8, 1.2)),
            (HIPS, KNEES, legs),
            (KNEES, ANKLES, legs),
        ):
            new[:, lower] = new[:, upper] + (old[:, lower] - old[:, upper]) * (size * self.u(0.92, 1.08))
        self.batch.joints = np.where(np.isnan(new), old, new)

    def add_bystanders(self) -> None:
        """Someone who has nothing to do with it stands, talks or walks nearby."""
        neck = np.nan_to_num(self.batch.joints[:, SHOULDERS, self.steps // 2].mean(axis=1))
        bearing, distance = self.u(-np.pi, np.pi), self.u(0.45, 1.9)
        place = neck + np.array([distance * np.cos(bearing), distance * np.sin(bearing), self.u(-0.4, 0.3)])
        seconds = (np.arange(self.steps, dtype=np.float32)[:, None] - self.steps // 2) / RATE_HZ
        path = place[:, None] + (self.u(-1, 1, 3, 1) * singles([1, 1, 0])[:, None, None] * self.chance(0.3)) * seconds
        rows = path[:, None] + self.drift(10, 3, 1) * self.u(0, 0.1) + np.zeros((4, 1, 1), np.float32)
        rows[2] += singles([0.2, 0, -0.35, -0.35])[:, None, None]
        rows[:, 2:] += self.u(-0.25, 0.25, 3, 2, 1) + self.drift(6, 3, 2) * self.u(0, 0.15)
        alone = np.isnan(self.batch.neighbour[0, 1]).all(axis=0)
        self.batch.neighbour = np.where(alone & self.chance(0.22), rows, self.batch.neighbour)

    def misplace_neighbours(self) -> None:
        """Their distance from a camera is a guess, they are lost now and then, and beyond reach they do not count."""
        rows, neck = self.batch.neighbour, self.batch.joints[:, SHOULDERS].mean(axis=1)
        rows[0] += (self.u(-0.25, 0.25) + self.drift(5) * self.u(0, 0.12)) * self.chance(0.5)
        rows += self.drift(2, 3, 4) * self.u(0, 0.04)
        frozen = self.spells(0.04 * self.chance(0.2), 15)
        latest = np.maximum.accumulate(np.where(frozen, 0, np.arange(self.steps)[:, None]))
        rows[:] = np.take_along_axis(rows, latest[None, None], axis=2)
        gone = (np.hypot(*(rows[:2, 1] - neck[:2])) > NEIGHBOUR_WITHIN_M) | self.spells(0.03 * self.chance(0.15), 15)
        hidden = self.chance(singles([0.03, 0, 0.25, 0.25])[:, None, None], 4, 1) | gone
        rows[0] *= ~self.batch.flat
        rows += np.where(hidden, np.float32("nan"), np.float32(0))

    def choose_viewpoints(self) -> None:
        joints, solid = self.batch.joints, ~self.batch.filmed
        across = np.nansum(joints[:2, 1] - joints[:2, 7], axis=1)
        side_on = np.where(self.chance(0.5), 1, -1) * self.u(1.1, 1.9)
        view = np.select([self.chance(0.5), self.chance(0.6)], [self.u(-0.6, 0.6), side_on], self.u(-np.pi, np.pi))
        self._turn(0, 1, (view - np.pi / 2 - np.arctan2(across[1], across[0])) * solid)
        self._turn(2, 0, self.u(-0.45, 0.3) * self.u(0, 1) * solid)
        self._turn(1, 2, self.u(-0.25, 0.25) * self.u(0, 1) ** 2)
        self.batch.flat = self.batch.flat | self.chance(0.13)

    def _turn(self, first: int, second: int, radians: Array) -> None:
        cos, sin = np.cos(radians, dtype=np.float32), np.sin(radians, dtype=np.float32)
        for rows in self.batch.joints, self.batch.hands, self.batch.neighbour:
            rows[first], rows[second] = cos * rows[first] - sin * rows[second], sin * rows[first] + cos * rows[second]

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
        error[WRISTS] += self.drift(2, 2) * (self.u(0, 0.08) * self.chance(0.3))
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
        shift: Array = self.drift(8, 3, 1) * (self.u(0, 0.08) * self.chance(0.3))
        shift -= np.nan_to_num(joints[:, HIPS].mean(axis=1, keepdims=True)) * self.chance(0.08)
        shift[0] *= ~self.batch.flat
        joints += shift
        self.batch.neighbour += shift
        # A depth camera's wrists and elbows shiver, most of all against the body or each other.
        shiver = self.drift(1.3, 3, 2) * (self.u(0, 0.025) * self.chance(0.25))
        joints[:, WRISTS] += shiver
        joints[:, ELBOWS] += 0.5 * shiver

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
        hidden = (joints[2] < shoulders - self.u(0.05, 0.8)) & self.chance(np.where(self.batch.flat, 0.6, 0.35))
        hidden[SHOULDERS] = hidden[HEAD] = False
        legless = self.chance(0.12)
        hidden[KNEES] |= legless
        hidden[ANKLES] |= legless | self.chance(0.04)
        hidden[HEAD] |= self.spells(0.1 * self.chance(0.05), 20)
        far_left = np.nan_to_num(joints[0, 1] - joints[0, 7])
        rate, shy = self.u(0, 0.08) * self.chance(0.25), self.chance(0.45)
        in_profile = (np.abs(far_left).mean(axis=0) > 0.18) & self.chance(0.3)
        for (hinge, tip), farness in zip(_LIMBS, (far_left, -far_left) * 2, strict=True):
            behind = (
                shy
                & (farness > 0.18)
                & (np.abs(joints[1, tip] - joints[1, hinge - 1]) < self.u(0.1, 0.5))
                & self.chance(0.8)
            )
            # From the side, the far arm and leg may never show, and any limb is lost for a while as it blurs.
            behind |= in_profile & (farness > 0.15) & self.chance(0.6)
            behind |= self.spells(0.04 * in_profile, 12)
            hidden[tip] |= behind | self.spells(rate, 8)
            hidden[hinge] |= hidden[tip] & self.chance(0.4) | behind
        # A hand at the edge of the picture, or one that the pose model invents there, comes and goes.
        phantom = hidden[WRISTS] & np.array([self.spells(0.06 * self.chance(0.15), 5) for _ in range(2)])
        phantom &= self.batch.answers == NONE
        joints[2, WRISTS] = np.where(phantom, shoulders - self.u(0.1, 0.35, 2, 1), joints[2, WRISTS])
        hidden[WRISTS] &= ~phantom
        hidden[ELBOWS] |= self.chance(0.05, 2, 1)
        joints[0] *= ~self.batch.flat
        joints += np.where(hidden, np.float32("nan"), np.float32(0))

    def confuse_hands(self) -> None:
        """Of two hands that touch, the hand model often reads one twice."""
        wrists, hands = self.batch.joints[:, WRISTS], self.batch.hands
        near = np.hypot(*(wrists[1:, 0] - wrists[1:, 1])) < self.u(0.08, 0.15)
        same = near & self.spells(self.u(0.05, 0.4) * (self.chance(0.25) & ~self.batch.filmed), 6)
        wrists[:, 0] += np.where(same, (wrists[:, 1] - wrists[:, 0]) * self.u(0.4, 1), 0)
        hands[:, 0] = np.where(same, hands[:, 1] + 0.8 * (wrists[:, 1] - wrists[:, 0]), hands[:, 0])

    def misread_hands(self) -> None:
        """Hands are read only near a camera, and lost when they blur or touch. The simulator gives only openness."""
        batch, hands = self.batch, self.batch.hands
        wrists = batch.joints[:, WRISTS]
        speeds = np.sqrt((np.diff(wrists[1:], axis=2, prepend=wrists[1:, :, :1]) ** 2).sum(axis=0)) * RATE_HZ
        touching = np.hypot(*(wrists[1:, 0] - wrists[1:, 1])) < 0.17
        roughness = (self.u(0.1, 1) ** 2 + self.u(0, 1.2) * touching) * ~batch.filmed
        error = self.drift(1.5, 3, 4) * roughness + self.u(-0.8, 0.8, 3, 4, 1)
        hands[:, :2] = hands[:, :2] * self.u(0.6, 1.3) + 0.014 * error[:, :2]
        turned = np.array([self.spells(0.05 * self.chance(0.15) + self.u(0, 0.15) * touching, 6) for _ in range(2)])
        palms = np.where(turned, -hands[:, 2:], hands[:, 2:]) + 0.2 * error[:, 2:]
        # The hand model flattens a hand, which turns its palm towards the camera or away.
        relief = np.where(batch.filmed, 1, self.u(0.35, 1) ** 2)
        hands[0, :2] *= relief
        palms[1:] *= relief
        hands[:, 2:] = palms / (np.sqrt((palms**2).sum(axis=0)) + 1e-6)
        openness = (batch.openness + self.drift(2, 2) * (0.22 * roughness)).clip(0, 1)

        rates = self.u(0, 0.4) ** 2 * (0.4 + np.nan_to_num(speeds) + 2 * touching) * ~batch.filmed
        lost = np.array([self.spells(rate, 7) for rate in rates]) | self.chance(0.1, 2, 1) | np.isnan(wrists[0])
        lost |= self.chance(np.where(batch.filmed, 0.15, 0.42)) | batch.flat
        lost |= np.arange(self.steps)[:, None] < self.u(-3, 4, 2, 1)
        batch.openness = np.where(lost, np.float32("nan"), openness)
        hands += np.where(np.concatenate([lost, lost]) | self.chance(0.1), np.float32("nan"), np.float32(0))
        # Where a hand is found, its own wrist takes the place of the body's.
        wrists[1:] += self.u(-0.025, 0.025, 2, 2, 1) * ~lost

    def forgive_the_unseen(self, activity: Array, lift: Array) -> None:
        """Nobody is taught to recognise a gesture without seeing the limb that makes it."""
        answers, unseen = self.batch.answers, np.isnan(self.batch.joints[0])
        acting_unseen = np.where(activity[0] > activity[1], unseen[3], unseen[9])
        in_the_hand = (answers > 0) & (answers & IN_THE_HAND > 0)
        unread = np.isnan(np.where(activity[0] > activity[1], *self.batch.hands[0, :2])).mean(axis=0) > 0.6
        answers[in_the_hand] ^= IN_THE_HAND
        answers[in_the_hand & unread] |= NONE
        answers[(answers == BOW) & self.batch.flat & unseen[HIPS].all(axis=0) & self.chance(0.7)] |= NONE
        answers[acting_unseen & (answers & (BOW | KICK) == 0)] |= NONE
        answers[unseen[WRISTS].any(axis=0) & (answers == CLAP)] |= NONE
        answers[self.batch.flat & (answers == HANDSHAKE)] |= NONE
        answers[np.where(lift[0] > lift[1], *unseen[ANKLES]) & (answers == KICK)] |= NONE
        answers[unseen[KNEES].all(axis=(0, 1)) & (answers & KICK > 0) & (answers != ANYTHING)] = NONE
