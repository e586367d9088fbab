"""When and where to look for newcomers. The detectors cost more than following a person does, so they mostly rest."""

import itertools
import math

import cv2
import numpy as np

from perception.people.body import Body
from perception.people.crops import Crop
from perception.people.detectors import Candidate, detect_faces, detect_people
from perception.percepts.frames import Frame

STIRRED_EVERY_S, QUIET_EVERY_S = 0.19, 1.0
"""The time between searches when something untracked has moved, and when nothing has."""
_KEEN_S = 0.35
"""At the start, and after losing someone, every frame is searched for this long."""
_CELLS = 64
_CHANGE = 14
"""Grey levels by which a cell must change to count as movement."""


class Search:
    def __init__(self) -> None:
        self._searched_at = -math.inf
        self._keen_until: float | None = None
        self._before = np.zeros((_CELLS, _CELLS), np.uint8)
        self._turn = itertools.count()

    def hurry(self, t: float) -> None:
        self._keen_until = t + _KEEN_S

    def candidates(self, frame: Frame, known: list[Body]) -> list[Candidate] | None:
        """Those whom the detectors see, or None if no search is due."""
        if self._keen_until is None:
            self._keen_until = frame.t + 0.1
        keen, waited = frame.t < self._keen_until, frame.t - self._searched_at
        if not keen and waited < STIRRED_EVERY_S:
            return None
        coarse = cv2.resize(frame.image, (4 * _CELLS, 4 * _CELLS), interpolation=cv2.INTER_NEAREST)
        cells = np.asarray(
            cv2.resize(cv2.cvtColor(coarse, cv2.COLOR_RGB2GRAY), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        )
        stirred = cv2.absdiff(cells, self._before) > _CHANGE
        rows, columns = frame.image.shape[:2]
        to_cells = np.array([_CELLS / columns, _CELLS / rows])
        for body in known:
            margin = np.array([0.2, 0.25]) * body.px_per_m
            corners = np.array([body.pixels.min(axis=0) - margin, body.pixels.max(axis=0) + margin])
            (left, top), (right, bottom) = np.clip(corners * to_cells, 0, _CELLS).astype(int)
            stirred[top : bottom + 1, left : right + 1] = False
        if not keen and waited < QUIET_EVERY_S and stirred.sum() < 6:
            return None
        self._searched_at, self._before = frame.t, cells
        views = _views(columns, rows)
        view = views[next(self._turn) % len(views)]
        return detect_people(frame.image, view) + detect_faces(frame.image, view)


def _views(columns: int, rows: int) -> list[Crop]:
    """The whole picture, in turn with closer looks at its parts, in which small people show."""
    whole = Crop.upright(columns / 2, rows / 2, max(columns, rows))
    side = 0.6 * whole.side
    steps = [np.unique(np.clip([0, n / 2, n], min(side, n) / 2, n - min(side, n) / 2)) for n in (columns, rows)]
    parts = (
        [Crop.upright(x, rows / 2, side) for x in steps[0]]
        if columns > rows
        else [Crop.upright(columns / 2, y, side) for y in steps[1]]
    )
    return [view for part in parts for view in (whole, part)]
