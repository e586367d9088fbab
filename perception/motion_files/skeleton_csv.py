"""Skeleton CSV: `t,person`, then x, y and z of each joint, in seconds and metres with y up."""

import csv
import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from perception.errors import InputError
from perception.motion_files.rigs import from_y_up
from perception.percepts.people import JOINTS, Joints, Sighting

COLUMNS = ("t", "person", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz"))
MOST_PEOPLE_AT_ONCE = 50
_HEADER_WITHIN_LINES = 50


def read(path: Path) -> Iterator[tuple[float, list[Sighting]]]:
    lines, people, values = _table(path)
    times, points = values[:, 0], values[:, 1:].reshape(-1, len(JOINTS), 3)
    if np.isnan(times).any():
        raise InputError(f"{path}: line {lines[int(np.isnan(times).argmax())]} has no time.")
    flat = bool(np.isnan(points[..., 2]).all())
    if flat:
        points[..., 2] = 0
    points[np.isnan(points).any(axis=-1) | (points == 0).all(axis=-1)] = np.nan
    joints = from_y_up(points)
    _check_metres(path, joints)
    instants = []
    for t, group in groupby(np.argsort(times, kind="stable").tolist(), times.item):
        rows: dict[int, int] = {}
        for row in group:
            first = rows.setdefault(people[row], row)
            if first != row and not np.array_equal(joints[first], joints[row], equal_nan=True):
                raise InputError(f"{path}: lines {lines[first]} and {lines[row]} put one person in two poses at {t} s.")
        if len(rows) > MOST_PEOPLE_AT_ONCE:
            raise InputError(f"{path}: more than the limit of {MOST_PEOPLE_AT_ONCE} people at {t} s.")
        instants.append((t, rows))
    seen = ~np.isnan(joints).all(axis=(1, 2))
    return (
        (t, [Sighting(person, joints[row], flat=flat) for person, row in rows.items() if seen[row]])
        for t, rows in instants
    )


def _table(path: Path) -> tuple[list[int], list[int], NDArray[np.float64]]:
    """The line and person of each row, and its time and coordinates."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        header_line, separator, columns = _header(path, islice(file, _HEADER_WITHIN_LINES))
        lines, names, values = [], [], []
        reader = csv.reader(file, delimiter=separator)
        try:
            for row in reader:
                if not "".join(row).strip():
                    continue
                if len(row) <= max(columns):
                    raise ValueError(f"has {len(row)} cells where the header has {max(columns) + 1}")
                t, name, *coordinates = (row[column].strip() for column in columns)
                if not name:
                    raise ValueError("has no person")
                values.append(np.array([_number(cell) for cell in (t, *coordinates)]))
                names.append(name)
                lines.append(header_line + reader.line_num)
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}: line {header_line + reader.line_num}: {error}.") from None
    if not values:
        raise InputError(f"{path}: holds no rows below its header.")
    distinct = list(dict.fromkeys(names))
    numbered = all(re.fullmatch(r"\d{1,9}(\.0+)?", name) for name in distinct)
    ids = {name: int(float(name)) if numbered else index for index, name in enumerate(distinct)}
    return lines, [ids[name] for name in names], np.array(values)


def _header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[int]]:
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            names = [re.sub(r"[\s_-]+", "_", cell.strip("\"' \r\n").lower()) for cell in line.split(separator)]
            if len(set(names) & set(COLUMNS)) > 2:
                if wrong := [name for name in COLUMNS if names.count(name) != 1]:
                    raise InputError(f'{path}: line {number} must have the column "{wrong[0]}", once.')
                return number, separator, [names.index(name) for name in COLUMNS]
    raise InputError(f'{path}: not a skeleton CSV in UTF-8; its header must start "{",".join(COLUMNS[:5])}".')


def _number(cell: str) -> float:
    try:
        if not abs(number := float(cell.replace(",", ".") or "nan")) > 1e10:
            return number
    except ValueError:
        pass
    raise ValueError(f'"{cell[:30]}" is not a usable number')


def _check_metres(path: Path, joints: Joints) -> None:
    arms = np.linalg.norm(joints[:, [1, 7]] - joints[:, [2, 8]], axis=-1)
    if np.isfinite(arms).any() and not 0.03 < (arm := np.nanmedian(arms)) < 1.5:
        raise InputError(f"{path}: an upper arm measures {arm:.3g}; positions must be in metres.")
