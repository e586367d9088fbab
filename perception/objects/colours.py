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
HUE_TOLERANCE_DEG = 24.0
DARKEST = 36
"""Below this value, hue is noise."""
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
        tan = (hue > SKIN_HUES_DEG[0] + 3) & (hue < SKIN_HUES_DEG[1]) & (saturation < 0.85)
        rosy = ((hue > 348) | (hue < SKIN_HUES_DEG[1])) & (saturation < 0.58)
        self._table[(tan | rosy) & (saturation > 0.15)] = SKIN

    def labels(self, image: Image) -> Labels:
        """For each pixel 0, `SKIN`, or 1 plus the place of its kind."""
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
        labels = cv2.calcBackProject([hsv], [0, 1], self._table, [0, 256, 0, 256], 1)
        return cast(Labels, labels & cv2.inRange(hsv, (0, 0, DARKEST), (255, 255, 255)))  # type: ignore[call-overload]


def balanced(image: Image, desk: NDArray[np.float64]) -> Image:
    """Without the cast that shows in `desk`, the colour of the bare desk (von Kries)."""
    cast_ = 1 - desk.min() / max(desk.max(), 1)
    if not 0.03 < cast_ < MOST_CAST or desk.max() < 2 * DARKEST:
        return image
    return cast(Image, cv2.transform(image, np.diag(desk.min() / desk)))
