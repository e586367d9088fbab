"""Patches of one colour in a picture, and where they lie on the desk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from perception.arrays import Floats
from perception.percepts.base import Point
from perception.percepts.frames import Camera

Pixel = tuple[int, int]


class Blob(NamedTuple):
    outline: cv2.typing.MatLike
    middle: tuple[float, float]
    pixels: float


@dataclass(frozen=True)
class View:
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


def blobs_in(mask: cv2.typing.MatLike, least_px: int) -> list[Blob]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [_blob(outline) for outline in outlines if cv2.contourArea(outline) >= least_px]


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
