"""Sorting pixels into the colours of things, and where the patches lie on the desk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from perception.arrays import Floats
from perception.objects.settings import SKIN_HUES_DEG, Kind, hue_and_saturation
from perception.percepts.base import Point
from perception.percepts.frames import Camera, Image

Pixel = tuple[int, int]
Labels = NDArray[np.uint8]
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


class DeskSurface(Protocol):
    @property
    def near(self) -> float: ...
    @property
    def far(self) -> float: ...
    @property
    def half_width(self) -> float: ...
    @property
    def height(self) -> float: ...


def balanced(image: Image, desk: NDArray[np.float64]) -> Image:
    """With half the cast that shows in `desk`, the bare desk's colour (von Kries). The rest may be pale wood."""
    cast_ = 1 - desk.min() / max(desk.max(), 1)
    if not 0.03 < cast_ < MOST_CAST or desk.max() < 2 * DARKEST:
        return image
    return cast(Image, cv2.transform(image, np.diag(np.sqrt(desk.min() / desk))))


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
        # Skin and wood are no thing, whatever their hue is near to.
        self._table[tan | pale] = 0

    def labels(self, image: Image, white: float) -> Labels:
        """For each pixel 0, or 1 plus the place of its kind. `white` is the value of the brightest surfaces."""
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
        labels = cv2.calcBackProject([hsv], [0, 1], self._table, [0, 256, 0, 256], 1)
        _, saturation, value = cv2.split(hsv)
        vivid = cv2.multiply(saturation, value, scale=1 / 255) > LEAST_CHROMA * white
        return cast(Labels, labels * vivid)


class Blob(NamedTuple):
    outline: cv2.typing.MatLike
    middle: tuple[float, float]
    pixels: float


def blobs_in(mask: cv2.typing.MatLike, least_px: int) -> list[Blob]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [_blob(outline) for outline in outlines if cv2.contourArea(outline) >= least_px]


def filled(outlines: Sequence[cv2.typing.MatLike], shape: tuple[int, ...]) -> Labels:
    mask = np.zeros(shape, np.uint8)
    for outline in outlines:
        cv2.drawContours(mask, [outline], 0, (255,), -1)
    return mask


def grown(mask: Labels, side: int) -> Labels:
    """Each pixel becomes a square of this side."""
    return cast(Labels, cv2.dilate(mask, np.ones((side, side), np.uint8)))


def touches(blob: Blob, mask: Labels) -> bool:
    return cv2.hasNonZero(filled([blob.outline], mask.shape) & mask)


def parted(blobs: Sequence[Blob], known: Sequence[tuple[Pixel, float]]) -> Iterator[Blob]:
    """Things of one colour that touch run together. `known` is where each of them last was, and its area."""
    for blob in blobs:
        left, top, width, height = cv2.boundingRect(blob.outline)
        inside = [
            ((x, y), pixels)
            for (x, y), pixels in known
            if 0 <= x - left < width
            and 0 <= y - top < height
            and cv2.pointPolygonTest(blob.outline, (x, y), False) >= 0
        ]
        if len(inside) < 2 or blob.pixels < 1.15 * max(pixels for _, pixels in inside):
            yield blob
            continue
        # One round of k-means, on every other row and column.
        filled = cv2.drawContours(
            np.zeros((height, width), np.uint8), [blob.outline], 0, (1,), -1, offset=(-left, -top)
        )
        if (within := cv2.findNonZero(filled[::2, ::2])) is not None:
            places, middles = (
                2 * within.reshape(-1, 2) + np.array([left, top], np.int32),
                np.array([at for at, _ in inside]),
            )
            nearest = ((middles**2).sum(1) - places @ (2.0 * middles.T)).argmin(1)
            for share in (places[nearest == number] for number in range(len(inside))):
                if len(share) and cv2.contourArea(hull := cv2.convexHull(share)):
                    yield Blob(hull, _blob(hull).middle, 4.0 * len(share))


def _blob(outline: cv2.typing.MatLike) -> Blob:
    moments = cv2.moments(outline)
    return Blob(outline, (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]), moments["m00"])


@dataclass(frozen=True)
class DeskView:
    """Its methods take everything in a frame at once, since a call to NumPy costs more than its arithmetic."""

    camera: Camera
    shape: tuple[int, ...]

    def at_height(self, pixels: ArrayLike, z: ArrayLike) -> Floats:
        """Lobby points under these pixels; far away for those above the horizon."""
        rays = self.camera.rays(np.add(pixels, 0.5), self.shape)
        drop = np.subtract(z, self.camera.position[2])
        return np.asarray(self.camera.position + rays * (drop / np.minimum(rays[..., 2], -1e-3))[..., None])

    def outlines(self, blobs: Sequence[Blob], z: Floats) -> tuple[Floats, NDArray[np.int_]]:
        """The lobby points of all outlines, each at its own height, and how many each has."""
        counts = np.array([len(blob.outline) for blob in blobs])
        return self.at_height(np.concatenate([blob.outline for blob in blobs])[:, 0], z.repeat(counts)), counts

    def pixels(self, points: Sequence[Point]) -> list[Pixel | None]:
        """None for a point outside the picture."""
        rows, columns = self.shape
        found = self.camera.project(np.array(points), self.shape).tolist()
        return [(int(x), int(y)) if 0 <= x < columns and 0 <= y < rows else None for x, y in found]

    def pixel_m(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(points - self.camera.position, axis=1) / self.camera.focal_px(self.shape))
