"""One person, followed from frame to frame."""

import math
from dataclasses import replace

import cv2
import numpy as np

from perception.arrays import Floats
from perception.people.arms import Arms
from perception.people.body import (
    LIMBS,
    WRISTS,
    BodyLandmarks,
    Head,
    body_crop,
    crop_under,
    depth_m,
    head_yaw,
    lobby_point,
    own_columns,
    place,
    place_hand,
    read_body,
    seen_pixels,
    shows,
)
from perception.people.face import Face
from perception.people.hands import HandTracker, lone_hand_score
from perception.people.networks import Crop, inside, length
from perception.percepts.frames import Frame, Image, Landmarked
from perception.percepts.people import Figure, Joints

LEAST_SCORE = 0.5
_FACE_PX_PER_M = 150
"""Smaller than this, a face has too few pixels to read."""
_CLEAR, _UNCLEAR = 0.62, 0.45
"""Clarity above the first is evidence of a person; lasting clarity below the second ends a track."""
_UNMISTAKABLE = 0.72
"""Clarity that hands seldom reach, and that a body needs if it is headless or a faceless close-up."""
_A_HAND, _SURELY_A_HAND = 0.7, 0.9
_CLOSE_UP_M = 0.9
_OWN_SIDE_M, _DESK_TOP_M, _BELOW_CAMERA_M = 0.5, 1.0, 0.1
_ABOVE_M, _BY_M = 0.15, 0.7
_SAME_SPOT_M, _SAME_CLOTHES = 0.45, 0.1
_SUSPECT_EVERY_S = 0.5
_WALK_RAD = 0.17
"""A change of direction that a figure on a screen seldom makes."""
_SKIP_M, _SKIP_S = 0.014, 0.075
_WRIST_LIMBS = [LIMBS.index(wrist) for wrist in WRISTS]
_SQUARE_ON_M = 0.24
"""Shoulders that look this wide face the camera, or face away."""


class OneEuro:
    """The one-euro filter (Casiez, Roussel and Vogel 2012): steady at rest, and without lag in fast motion."""

    def __init__(self, least_cutoff_hz: float, beta: float) -> None:
        self._least_cutoff_hz, self._beta = least_cutoff_hz, beta
        self._t = -math.inf
        self._raw = self._smooth = self._speed = np.zeros(0)

    def __call__(self, t: float, value: Floats, size: float = 1.0) -> Floats:
        """Speeds are measured in `size` a second, so that near and far things are smoothed alike."""
        elapsed, self._t = t - self._t, t
        if 0 < elapsed < 0.5:
            turn = 2 * math.pi * elapsed
            self._speed = self._speed + turn / (1 + turn) * ((value - self._raw) / (elapsed * size) - self._speed)
            rate = turn * (self._least_cutoff_hz + self._beta * np.abs(self._speed))
            self._smooth = self._smooth + rate / (1 + rate) * (value - self._smooth)
        else:
            self._smooth, self._speed = value, np.zeros_like(value)
        self._raw = value
        return self._smooth

    def shift(self, offset: Floats) -> None:
        """Move the past by `offset`, when the camera moved and not the thing."""
        if self._raw.size:
            self._raw, self._smooth = self._raw + offset, self._smooth + offset


class Track:
    def __init__(self, body: BodyLandmarks, frame: Frame, *, has_face: bool) -> None:
        """`has_face` says that the face detector saw a clear one where the head is."""
        self.id = 0
        """Given once the track is believed."""
        self.born = self.seen_at = self._suspect_at = frame.t
        self._had_face = has_face
        self.evidence = float(has_face)
        """That this is a person; 1 is enough."""
        self.has_walked = False
        self.has_returned = False
        """It has the id of a track that was lost."""
        self.figure: Figure = "still"
        self.size = 1.0
        """Their height over that of the adult whom the pose model assumes."""
        self.arms, self.face = Arms(), Face()
        self.colours = colours(frame.image, body)
        # MediaPipe's own settings, but for depth, which it lacks.
        self._smooth_pixels, self._smooth_shape = OneEuro(0.05, 80), OneEuro(0.1, 40)
        self._smooth_frame_points, self._smooth_depth = OneEuro(0.01, 10), OneEuro(0.6, 2)
        self.body, self._camera, self._clarity = body, frame.camera, body.clarity
        glance = Face()
        glance.update(frame.t, frame.image, body if body.px_per_m >= _FACE_PX_PER_M else None)
        glance.keep_on(body)
        # Taken at once, since a size that crept to its value would look like a step towards the robot.
        self.size = glance.body_size(body) or self.size
        self.evidence = max(self.evidence, float(glance.is_plain))
        self.accept(body, frame)

    @property
    def distance_m(self) -> float:
        return length(self.head[:2])

    @property
    def is_walking(self) -> bool:
        """Whether their head is well away from where it has been over the last second."""
        return length(self.head - self.usual_head) > 0.4

    def offset_m(self, point: Floats) -> tuple[float, float]:
        """How far a point of the lobby is from their head: across the line of sight, and along it."""
        ours, theirs = self.head - self._camera.position, point - self._camera.position
        return length(ours - theirs * length(ours) / length(theirs)), abs(length(ours) - length(theirs))

    def turn_with(self, frame: Frame) -> None:
        """Move what is known to where it now shows, if the camera has moved."""
        if frame.camera == self._camera:
            return
        shape, before = frame.image.shape, self.body

        def moved(pixels: Floats) -> Floats:
            return frame.camera.project(self._camera.position + self.depth * self._camera.rays(pixels, shape), shape)

        self.body = replace(before, pixels=moved(before.pixels), frame_points=moved(before.frame_points))
        self._smooth_pixels.shift(self.body.pixels - before.pixels)
        self._smooth_frame_points.shift(self.body.frame_points - before.frame_points)
        self.face.shift(self.body.head - before.head)
        for hand, wrist in zip(self.arms.hands, WRISTS, strict=True):
            hand.shift(self.body.pixels[wrist] - before.pixels[wrist])
        self._camera = frame.camera

    @property
    def head_px(self) -> Head:
        return Head(self.body.head, self.body.px_per_m)

    def can_skip(self, frame: Frame) -> bool:
        """A body that hardly moves is not read again until its fastest limb may have moved noticeably."""
        elapsed = frame.t - self.seen_at
        speeds = self._speeds_m_s.copy()
        for hand in self.arms.hands:
            if hand.is_sure:
                # The hand places its wrist, and the elbow matters less.
                speeds[_WRIST_LIMBS[hand.side]] = 0
                speeds[_WRIST_LIMBS[hand.side] - 1] /= 2
        return elapsed < _SKIP_S and speeds.max() * elapsed < _SKIP_M

    def look(self, frame: Frame, others: list[Head]) -> tuple[float, BodyLandmarks]:
        """The body where they last were, after how doubtful it is that it is theirs: over 1, it is not."""
        before = self.body
        # Two who face each other are told apart well enough, and their arms cross between them.
        side_on = abs(before.pixels[11, 0] - before.pixels[12, 0]) < _SQUARE_ON_M * before.px_per_m
        arms = before.pixels[13:17][before.visibility[13:17] > 0.8]
        columns = own_columns(
            self.head_px, [] if side_on else others, frame.image.shape[1], arms if arms.size else None
        )
        body = read_body(frame.image, body_crop(*before.frame_points), columns)
        doubt, stray = self._doubt(body, frame), self.face.stray(body)
        if doubt <= 1 and stray <= 1:
            return doubt, body
        # A crop that has crept towards a neighbour is set upright again, under the face if that is known.
        head = before.head if self.face.pixels is None else self.face.pixels[:, :2].mean(axis=0)
        again = read_body(frame.image, crop_under(head, before.px_per_m), columns)
        doubt_again = self._doubt(again, frame)
        return (doubt, body) if doubt + stray < doubt_again + self.face.stray(again) else (doubt_again, again)

    def _doubt(self, body: BodyLandmarks, frame: Frame) -> float:
        if body.score < LEAST_SCORE or max(body.clarity, self._clarity) < _UNCLEAR or not shows(body, frame):
            return math.inf
        jump = self.body.apart_m(body) / (0.2 + 2.0 * (frame.t - self.seen_at))
        # A hand held towards the camera hides the chest, and must not make its owner a stranger.
        covered = min(length(body.pixels[wrist] - _chest(body)) for wrist in WRISTS) < 0.18 * body.px_per_m
        return math.hypot(jump, unlikeness(self.colours, colours(frame.image, body)) / (1.1 if covered else 0.45))

    def accept(self, body: BodyLandmarks, frame: Frame) -> None:
        elapsed, self.seen_at = frame.t - self.seen_at, frame.t
        share = -math.expm1(-elapsed)
        self._smooth(body, frame.t, elapsed)
        self._weigh(body, frame, share)
        self._place(frame, share)
        self._note_walking(frame.t, share)
        self.face.keep_on(self.body)

    def _smooth(self, body: BodyLandmarks, t: float, elapsed: float) -> None:
        before, span = self.body, 2 * length(body.frame_points[1] - body.frame_points[0])
        self.body = replace(
            body,
            pixels=self._smooth_pixels(t, body.pixels, span),
            visibility=(body.visibility + before.visibility) / 2,
            shape=self._smooth_shape(t, body.shape),
            frame_points=self._smooth_frame_points(t, body.frame_points, span),
        )
        steps = np.hypot(*(self.body.pixels - before.pixels)[LIMBS].T) * (self.body.visibility[LIMBS] > 0.5)
        self._speeds_m_s = steps / self.body.px_per_m / elapsed if elapsed > 0 else np.full(len(LIMBS), math.inf)

    def _weigh(self, body: BodyLandmarks, frame: Frame, share: float) -> None:
        """`share` is this frame's part in a mean over about a second."""
        half_seen = depth_m(body, frame) < _CLOSE_UP_M or not inside(body.head, frame.image.shape)
        self.evidence += (body.clarity - (_UNMISTAKABLE if half_seen and not self._had_face else _CLEAR)) / 0.12
        self._clarity += min(1.0, 3 * share) * (body.clarity - self._clarity)
        self.colours += (share if self.id else 1.0) * (colours(frame.image, body) - self.colours)

    def _place(self, frame: Frame, share: float) -> None:
        if (size := self.face.body_size(self.body)) is not None:
            # Slowly, so that it is never taken for a step.
            self.size += share / 2 * (size - self.size)
        log_depth = self._smooth_depth(frame.t, np.log([depth_m(self.body, frame)]))[0]
        self.depth = self.size * math.exp(log_depth)
        self.head = lobby_point(self.body.head, self.depth, frame)
        self._seen = seen_pixels(self.body, frame)

    def _note_walking(self, t: float, share: float) -> None:
        if t - self.born < 0.15:
            self.first_head = self.usual_head = self.head
        elif not self.has_walked:
            aside, along = self.offset_m(self.first_head)
            self.has_walked = aside > _WALK_RAD * self.depth or along > 0.4 * max(self.depth, 1.0)
        self.usual_head = self.usual_head + share * (self.head - self.usual_head)

    def is_on_the_desk(self, frame: Frame) -> bool:
        """A camera that looks down can make a figure out of the arms over the desk. No head is that low and near."""
        highest = min(_DESK_TOP_M, frame.camera.position[2] - _BELOW_CAMERA_M)
        return self.distance_m < _OWN_SIDE_M and bool(self.head[2] < highest)

    def is_body_of(self, other: "Track", frame: Frame) -> bool:
        """It can also make a faceless one out of someone's trunk or arms, when their head is above the picture."""
        has_face = self.face.pixels is not None if self.id else self._had_face
        # One that is made out of a part of them seems small, and so far off.
        is_apart = math.dist(other.head[:2], self.head[:2]) > _BY_M and not self._is_dressed_like(other)
        if has_face or is_apart:
            return False
        _, row = frame.camera.project(other.usual_head, frame.image.shape)
        return bool(row < min(self.body.head[1], 0) - _ABOVE_M * self.body.px_per_m)

    def is_double_of(self, other: "Track") -> bool:
        """Or a second, shorter one in the same place and clothes, while it tilts."""
        is_under = math.dist(other.head[:2], self.head[:2]) < _SAME_SPOT_M and other.head[2] > self.head[2] + _ABOVE_M
        return bool(is_under) and self._is_dressed_like(other)

    def _is_dressed_like(self, other: "Track") -> bool:
        return unlikeness(self.colours, other.colours) < _SAME_CLOTHES

    def is_lone_hand(self, frame: Frame) -> bool:
        """Asked of every faceless figure until it is believed, and of an unclear one now and then afterwards."""
        is_clear = self._clarity > _UNMISTAKABLE
        is_trusted = (is_clear or frame.t < self._suspect_at) if self.id else (is_clear and self._had_face)
        if self.face.pixels is not None or is_trusted:
            return False
        self._suspect_at = frame.t + _SUSPECT_EVERY_S
        return lone_hand_score(frame.image, self.body) > (_SURELY_A_HAND if is_clear else _A_HAND)

    def read_face(self, frame: Frame) -> None:
        self.face.update(frame.t, frame.image, self.body if self.body.px_per_m >= _FACE_PX_PER_M else None)

    def seek_hands(self, frame: Frame, others: list["Track"]) -> None:
        wrists = [other.body.pixels[wrist] for other in others if other is not self for wrist in WRISTS]
        self.arms.seek(frame, self.body, self._speeds_m_s[_WRIST_LIMBS], wrists)

    def sighting(self, frame: Frame) -> Landmarked:
        seen, (left, right) = self.arms.corrected(self._seen, self.body), self.arms.hands
        joints = place(self.body, seen, frame, self.depth)
        return Landmarked(
            self.id,
            joints,
            (left.openness, right.openness),
            head_yaw(self.body, self.face.direction, frame),
            mouth=self.face.mouth,
            hand_joints=(_hand_joints(left, joints, frame), _hand_joints(right, joints, frame)),
            figure=self.figure,
            body=seen,
            hands=(left.pixels, right.pixels),
            face=self.face.pixels,
        )


def _hand_joints(hand: HandTracker, joints: Joints, frame: Frame) -> Joints | None:
    wrist = joints[1 + _WRIST_LIMBS[hand.side]]
    if hand.pixels is None or hand.relief is None or math.isnan(wrist[0]):
        return None
    return place_hand(hand.pixels, hand.relief, wrist, frame)


def _chest(body: BodyLandmarks) -> Floats:
    _, neck, hips = body.trunk
    return np.asarray(neck + 0.3 * (hips - neck))


def colours(image: Image, body: BodyLandmarks) -> Floats:
    """The mean colour of the chest."""
    return np.array(cv2.mean(Crop.upright(_chest(body), 0.2 * body.px_per_m).cut(image, 12))[:3])


def unlikeness(a: Floats, b: Floats) -> float:
    """From 0 for the same colour to about 1 for black and white. Hue counts for more than shade."""
    shade = (a - b).mean()
    return math.hypot(shade, 2 * length(a - b - shade)) / 255
