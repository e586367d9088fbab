"""One person, followed from frame to frame."""

import math
from dataclasses import replace

import numpy as np

from perception.people import placing
from perception.people.body import HIPS, SHOULDERS, WRISTS, Body, body_crop, read_body
from perception.people.crops import length
from perception.people.face import read_face
from perception.people.hands import Hand
from perception.people.landmarks import Landmarked
from perception.people.smoothing import OneEuro
from perception.percepts.frames import Floats, Frame

LEAST_SCORE = 0.5
_FACE_PX_PER_M, _HAND_PX_PER_M = 130, 150
"""Smaller than this, a face or a hand has too few pixels to read."""
_FACE_RETRY_S = 0.2


class Track:
    def __init__(self, body: Body, frame: Frame) -> None:
        self.id = 0
        """Given once the track is believed."""
        self.born = frame.t
        self.hands = Hand(0), Hand(1)
        self.face: Floats | None = None
        self._face_sought_at = -math.inf
        # MediaPipe's own settings, but for depth.
        self._smooth_pixels, self._smooth_shape = OneEuro(0.05, 80), OneEuro(0.1, 40)
        self._smooth_frame_points, self._smooth_depth = OneEuro(0.01, 10), OneEuro(0.6, 2)
        self.body, self._camera = body, frame.camera
        self.accept(body, frame)

    def turn_with(self, frame: Frame) -> None:
        """Move what is known to where it now shows, if the camera has moved."""
        if frame.camera == self._camera:
            return
        shape = frame.image.shape

        def moved(pixels: Floats) -> Floats:
            return frame.camera.project(self._camera.position + self.depth * self._camera.rays(pixels, shape), shape)

        before = self.body
        self.body = replace(before, pixels=moved(before.pixels), frame_points=moved(before.frame_points))
        self._smooth_pixels.shift(self.body.pixels - before.pixels)
        self._smooth_frame_points.shift(self.body.frame_points - before.frame_points)
        if self.face is not None:
            self.face = np.column_stack([moved(self.face[:, :2]), self.face[:, 2]])
        self._camera = frame.camera

    def look(self, frame: Frame) -> Body:
        """What the model finds where they last were."""
        return read_body(frame.image, body_crop(*self.body.frame_points))

    def jump_m(self, body: Body) -> float:
        """How far the trunk would have moved, were this body theirs."""
        return (self.body.apart_m(body, SHOULDERS) + self.body.apart_m(body, HIPS)) / 2

    def accept(self, body: Body, frame: Frame) -> None:
        t, size = frame.t, 2 * length(body.frame_points[1] - body.frame_points[0])
        self.body = Body(
            body.score,
            self._smooth_pixels(t, body.pixels, size),
            (body.visibility + self.body.visibility) / 2,
            self._smooth_shape(t, body.shape),
            self._smooth_frame_points(t, body.frame_points, size),
        )
        self.seen_at = t
        self.depth = math.exp(self._smooth_depth(t, np.log([placing.depth_m(self.body, frame)]))[0])
        self.head = placing.head_position(self.body, frame, self.depth)
        self._seen = placing.seen_pixels(self.body, frame)

    @property
    def distance_m(self) -> float:
        return length(self.head[:2])

    def read_face(self, frame: Frame) -> None:
        if self.body.px_per_m < _FACE_PX_PER_M:
            self.face = None
        elif self.face is not None or frame.t - self._face_sought_at >= _FACE_RETRY_S:
            self.face, self._face_sought_at = read_face(frame.image, self.body, self.face), frame.t

    def carry_hands(self, frame: Frame) -> list[Hand]:
        """Follow the hands that can be seen, and return them."""
        in_view = []
        for hand, wrist in zip(self.hands, WRISTS, strict=True):
            if self.body.px_per_m < _HAND_PX_PER_M or np.isnan(self._seen[wrist, 0]):
                hand.forget()
            else:
                hand.carry(frame.image, self.body)
                in_view.append(hand)
        return in_view

    def sighting(self, frame: Frame) -> Landmarked:
        left, right = self.hands
        return Landmarked(
            self.id,
            placing.place(self.body, self._seen, frame, self.depth),
            (left.openness, right.openness),
            placing.head_yaw(self.body, self.face, frame),
            body=self._seen,
            hands=(left.pixels, right.pixels),
            face=self.face,
        )
