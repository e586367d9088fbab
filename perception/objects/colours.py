"""Sorting pixels into skin and the colours of things."""

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from perception.objects.settings import SKIN_HUES_DEG, Kind, hue_and_saturation
from perception.percepts.frames import Image

Labels = NDArray[np.uint8]
SKIN = 255
HUE_TOLERANCE_DEG = 20.0
OVEREXPOSED_HUE_DEG = 70.0
"""Pale skin in strong light turns yellow, as its red channel clips."""
DARKEST = 36
"""Below this value, hue is noise."""
LEAST_CHROMA = 0.25
"""Of white. Shadows, reflections and dark mats have a hue too, but little of it."""
MOST_CAST = 0.33
"""A desk that is less saturated than this is taken to be grey under coloured light."""
_HUES, _SATURATIONS = 128, 32


class Palette:
    """Goes by hue and saturation alone, which brighter or dimmer light leaves as they are."""

    def __init__(self, kinds: Sequence[Kind]) -> None:
        self.kinds = tuple(kinds)
        hue = (np.arange(_HUES)[:, None] + 0.5) * 360 / _HUES
        saturation = (np.arange(_SATURATIONS) + 0.5) / _SATURATIONS
        self._table = np.zeros((_HUES, _SATURATIONS), np.float32)
        nearest = np.full(hue.shape, HUE_TOLERANCE_DEG)
        for label, kind in enumerate(kinds, 1):
            own_hue, own_saturation = hue_and_saturation(kind.colour)
            apart = np.abs((hue - own_hue + 180) % 360 - 180)
            self._table[(apart < nearest) & (saturation > max(0.25, 0.45 * own_saturation))] = label
            nearest = np.minimum(nearest, apart)
        orange = (hue > SKIN_HUES_DEG[0] + 3) & (hue < SKIN_HUES_DEG[1])
        self._table[orange[:, 0]] = 0
        tan = orange & (saturation < 0.85)
        pale = ((hue > 348) | (hue < OVEREXPOSED_HUE_DEG)) & (saturation < 0.55)
        self._table[(tan | pale) & (saturation > 0.1)] = SKIN

    def labels(self, image: Image, white: float) -> Labels:
        """For each pixel 0, `SKIN`, or 1 plus the place of its kind. `white` is the value of the brightest surfaces."""
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
        labels = cv2.calcBackProject([hsv], [0, 1], self._table, [0, 256, 0, 256], 1)
        _, saturation, value = cv2.split(hsv)
        vivid = cv2.multiply(saturation, value, scale=1 / 255) > LEAST_CHROMA * white
        return cast(Labels, labels * (vivid | ((labels == SKIN) & (value >= DARKEST))))


def balanced(image: Image, desk: NDArray[np.float64]) -> Image:
    """Without the cast that shows in `desk`, the colour of the bare desk (von Kries)."""
    cast_ = 1 - desk.min() / max(desk.max(), 1)
    if not 0.03 < cast_ < MOST_CAST or desk.max() < 2 * DARKEST:
        return image
    return cast(Image, cv2.transform(image, np.diag(desk.min() / desk)))
