"""Skeleton CSV: `t,person`, then x, y and z of each joint, in seconds and metres with y up."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from perception import limits
from perception.errors import InputError
from perception.percepts.people import JOINTS, Joints, Sighting
from perception.sources.mocap.rigs import from_y_up
from perception.sources.tables import Row, read_rows

COORDINATES = tuple(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")
MOST_PEOPLE_AT_ONCE = 50
_HEADINGS = {"t": "t, time", "person": "person"} | {name: name.replace("_", " ") for name in COORDINATES}


def read(path: Path) -> Iterator[tuple[float, list[Sighting]]]:
    rows, people, values = _table(path)
    times, points = values[:, 0], values[:, 1:].reshape(-1, len(JOINTS), 3)
    flat = not np.nan_to_num(points[..., 2]).any()
    if flat:
        points[..., 2] = 0
    # Many trackers write zeros for a joint that they have lost. A hip at the origin is more likely a pinned one.
    lost = (points == 0).all(axis=-1) & (["hip" not in joint for joint in JOINTS] | ~points.any(axis=(1, 2))[:, None])
    points[np.isnan(points).any(axis=-1) | lost] = np.nan
    joints = from_y_up(points)
    _check_metres(path, joints)
    _check_seconds_and_upright(path, times, joints)
    instants = []
    for t, group in groupby(np.argsort(times, kind="stable").tolist(), times.item):
        present: dict[int, int] = {}
        for index in group:
            first = present.setdefault(people[index], index)
            if first != index and not np.array_equal(joints[first], joints[index], equal_nan=True):
                raise InputError(f"{path}: rows {rows[first]} and {rows[index]} put one person in two poses at {t} s.")
        if len(present) > MOST_PEOPLE_AT_ONCE:
            raise InputError(f"{path}: more than the limit of {MOST_PEOPLE_AT_ONCE} people at {t} s.")
        instants.append((t, present))
    seen = ~np.isnan(joints).all(axis=(1, 2))
    return (
        (t, [Sighting(person, joints[index], flat=flat) for person, index in present.items() if seen[index]])
        for t, present in instants
    )


def _table(path: Path) -> tuple[list[int], list[int], NDArray[np.float64]]:
    """The number and person of each row, and its time and coordinates."""
    numbers, names, values = [], [], []
    needs = {name: [{name}] for name in _HEADINGS}
    for row in read_rows(limits.MOTION.read(path), str(path), _HEADINGS, needs):
        values.append(np.array([_number(row, column) for column in ("t", *COORDINATES)]))
        if math.isnan(values[-1][0]) or "person" not in row.cells:
            raise row.refusal("it needs both a time and a person")
        names.append(row.text("person"))
        numbers.append(row.number)
    if not values:
        raise InputError(f"{path}: holds no rows below its header.")
    distinct = list(dict.fromkeys(names))
    numbered = all(re.fullmatch(r"\d{1,9}([.,]0+)?", name) for name in distinct)
    ids = {name: int(re.split("[.,]", name)[0]) if numbered else index for index, name in enumerate(distinct)}
    return numbers, [ids[name] for name in names], np.array(values)


def _number(row: Row, column: str) -> float:
    cell = str(row.cells.get(column, "nan"))
    try:
        if not abs(number := float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))) > 1e10:
            return number
    except ValueError:
        if cell.lower() in ("na", "n/a", "null"):
            return math.nan
    raise row.refusal(f'{column} is "{cell[:30]}", which is not a usable number')


def _check_seconds_and_upright(path: Path, times: NDArray[np.float64], joints: Joints) -> None:
    if len(steps := np.diff(np.unique(times))) > 1 and (step := np.median(steps)) > 5:
        raise InputError(f"{path}: rows are {step:.3g} apart in t, which must be in seconds.")
    spines = np.nansum(joints[:, [0, 1, 7]] - joints[:, [1, 4, 10]], axis=1)
    depth, _, rise = spines.sum(axis=0)
    # Someone who falls may lie for most of the file, but stood at its start.
    *aside, first_rise = spines[times <= times.min() + 0.3].sum(axis=0)
    if (rise < 0 or abs(depth) > 3 * rise) and first_rise <= math.hypot(*aside):
        raise InputError(f"{path}: people lie down or hang upside down in it; y must point up.")


def _check_metres(path: Path, joints: Joints) -> None:
    arms = np.linalg.norm(joints[:, [1, 7]] - joints[:, [2, 8]], axis=-1)
    if np.isfinite(arms).any() and not 0.03 < (arm := np.nanmedian(arms)) < 1.5:
        raise InputError(f"{path}: an upper arm measures {arm:.3g}; positions must be in metres.")
