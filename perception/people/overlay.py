"""What perception saw, drawn over the picture."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from perception.arrays import Floats
from perception.percepts.frames import Image, Landmarked
from perception.percepts.people import Engagement, Person

_COLOURS = {
    Engagement.PASSING: (200, 200, 200),
    Engagement.APPROACHING: (255, 200, 60),
    Engagement.ENGAGED: (70, 220, 120),
    Engagement.LEAVING: (110, 170, 255),
}
_BONES = [(11, 12), (23, 24), (11, 23), (12, 24), *((joint, joint + 2) for joint in (11, 12, 13, 14, 23, 24, 25, 26))]
_FINGERS = [[0, *range(first, first + 4)] for first in range(1, 21, 4)]
_LEAST_SIDE = 480
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw(image: Image, sightings: Sequence[Landmarked], people: Sequence[Person], gestures: Mapping[int, str]) -> Image:
    """A new picture, enlarged if it is too small to write on. `gestures` are labels by person."""
    zoom = -(-_LEAST_SIDE // max(image.shape))
    canvas: Image = np.asarray(cv2.resize(image, None, fx=zoom, fy=zoom), np.uint8)
    pen = max(1, round(max(canvas.shape) / 640))
    landmarks = {sighting.id: sighting for sighting in sightings}
    for person in reversed(people):
        seen, colour = landmarks[person.id], _COLOURS[person.engagement]
        body = seen.body * zoom
        _lines(canvas, [body[list(bone)] for bone in _BONES], colour, 2 * pen)
        for hand in seen.hands:
            if hand is not None:
                _lines(canvas, [hand[finger] * zoom for finger in _FINGERS], (255, 255, 255), pen)
        dots = body[:11] if seen.face is None else seen.face[::3, :2] * zoom
        _lines(canvas, list(dots[:, None] + np.array([[0, 0], [1, 0]])), colour, pen)
        words = [f"{person.id}: {person.distance_m:.1f} m", person.engagement.value, gestures.get(person.id, "")]
        top = body[np.nanargmin(body[:, 1])]
        _label(canvas, [word for word in words if word], top, colour, pen)
    return canvas


def _lines(canvas: Image, lines: list[Floats], colour: tuple[int, int, int], width: int) -> None:
    whole = [line.round().astype(np.int32) for line in lines if np.isfinite(line).all()]
    cv2.polylines(canvas, whole, False, colour, width, cv2.LINE_AA)


def _label(canvas: Image, lines: list[str], head: Floats, colour: tuple[int, int, int], pen: int) -> None:
    step, scale = 15 * pen, 0.42 * pen
    width = max(cv2.getTextSize(line, _FONT, scale, pen)[0][0] for line in lines) + 6
    left = int(np.clip(head[0] - width / 2, 0, canvas.shape[1] - width))
    top = max(0, int(head[1]) - step * (len(lines) + 3))
    cv2.rectangle(canvas, (left, top), (left + width, top + step * len(lines) + 4), (30, 30, 30), cv2.FILLED)
    for row, line in enumerate(lines, 1):
        cv2.putText(canvas, line, (left + 3, top + row * step - 2), _FONT, scale, colour, pen, cv2.LINE_AA)
