"""BVH motion capture: parsing it, and placing its joints in each frame.

The parser is our own because pybvh refuses position channels below the root, which many exporters write, bvhio never
returns from a file that was cut short, and PyMotion and bvh take such a file for a whole one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perception import limits
from perception.errors import InputError
from perception.percepts.people import JOINTS, Joints, Sighting
from perception.sources.mocap.rigs import find_joints, stand_in_lobby

MOST_NODES, MOST_FRAMES = 500, 200_000
_BLOCK_FRAMES = 2000
_CHANNELS = re.compile(r"\S+( [xyz](posi|rota)tion){0,6}", re.IGNORECASE)
_MOTION = re.compile(r"^[ \t]*+MOTION\s+Frames:\s*(\d{1,12})\s+Frame\s+Time:\s*(\S+)", re.IGNORECASE | re.MULTILINE)


@dataclass
class _Node:
    name: str
    parent: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: list[tuple[int, bool, int]] = field(default_factory=list)
    """The axis, whether it is a rotation, and the column."""


def read(path: Path) -> Iterator[tuple[float, list[Sighting]]]:
    step_s, joints = load(path)
    return ((index * step_s, [Sighting(0, pose)]) for index, pose in enumerate(joints))


def load(path: Path) -> tuple[float, Joints]:
    """The seconds between frames, and (frames, 13, 3) positions."""
    text = limits.MOTION.vet(path).read_text(encoding="utf-8-sig", errors="replace")
    motion = _MOTION.search(text)
    if motion is None:
        raise InputError(f'{path}: not a BVH file in UTF-8; it lacks "MOTION", "Frames:" and "Frame Time:".')
    try:
        if text.count("\n") > 2 * MOST_FRAMES + 10 * MOST_NODES or int(motion[1]) > MOST_FRAMES:
            raise ValueError(f"has more than the limit of {MOST_FRAMES:,} frames; cut it into shorter recordings")
        limits.LINE.hold(max(map(len, text.splitlines())), f"{path}, a line")
        nodes = _hierarchy(text[: motion.start()])
        step_s = _number(motion[2], "Frame Time")
        if not 0.0005 <= step_s <= 10:
            raise ValueError(f"Frame Time is {motion[2]}; it must be from 0.0005 to 10 seconds")
        values = _values(text, motion, sum(len(node.channels) for node in nodes))
        return step_s, _skeleton(nodes, values)
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None


def _number(word: str, place: str) -> float:
    try:
        if abs(number := float(word)) < 1e9:
            return number
    except ValueError:
        pass
    raise ValueError(f'{place}: "{word[:30]}" is not a usable number')


def _hierarchy(text: str) -> list[_Node]:
    nodes: list[_Node] = []
    inside = [-1]
    columns = 0
    for number, line in enumerate(text.splitlines(), 1):
        keyword, *words = line.replace("{", " ").split() or [""]
        keyword = keyword.upper()
        if keyword in ("ROOT", "JOINT", "END"):
            nodes.append(_Node(" ".join(words), inside[-1]))
            inside.append(len(nodes) - 1)
        elif keyword == "}" and len(inside) > 1:
            inside.pop()
        elif keyword == "OFFSET" and nodes and len(words) == 3:
            nodes[-1].offset = tuple(_number(word, f"line {number}") for word in words)
        elif keyword == "CHANNELS" and nodes and not nodes[-1].channels and _CHANNELS.fullmatch(" ".join(words)):
            for word in map(str.lower, words[1:]):
                nodes[-1].channels.append(("xyz".index(word[0]), word.endswith("rotation"), columns))
                columns += 1
        elif keyword not in ("", "HIERARCHY"):
            raise ValueError(f'line {number}: "{line.strip()[:40]}" does not belong in a BVH hierarchy')
        if len(nodes) > MOST_NODES:
            raise ValueError(f"has more than the limit of {MOST_NODES} joints")
    if sum(node.parent < 0 for node in nodes) != 1:
        raise ValueError("must have one ROOT; export each person to a file of their own")
    return nodes


def _values(text: str, motion: re.Match[str], columns: int) -> NDArray[np.float64]:
    lines = text[motion.end() :].splitlines()
    frames = sum(bool(line.strip()) for line in lines)
    if not frames:
        raise ValueError("holds no frames")
    if frames < int(motion[1]) - 1:
        raise ValueError(f"promises {motion[1]} frames and holds {frames}; it seems to have been cut short")
    try:
        values = np.loadtxt(lines, ndmin=2, comments=None)
        if values.shape[1] == columns and (np.abs(values) < 1e9).all():
            return values
    except ValueError:
        pass
    for number, line in enumerate(lines, text.count("\n", 0, motion.end()) + 1):
        if len([_number(word, f"line {number}") for word in line.split()]) not in (0, columns):
            raise ValueError(f"line {number} has {len(line.split())} values where the hierarchy has {columns} channels")
    raise ValueError("its frames are not plain numbers")


def _skeleton(nodes: list[_Node], values: NDArray[np.float64]) -> Joints:
    chosen = find_joints([node.name for node in nodes], [node.parent for node in nodes])
    if missing := [joint for joint, node in zip(JOINTS, chosen, strict=True) if node is None and "wrist" in joint]:
        raise ValueError(f'found no {missing[0].replace("_wrist", " arm")}; name its joints like "LeftForeArm"')
    blocks = np.split(values, range(_BLOCK_FRAMES, len(values), _BLOCK_FRAMES))
    joints = np.concatenate([_positions(nodes, chosen, block) for block in blocks])
    if not np.linalg.norm(joints[:, 1] - joints[:, 2], axis=-1).all():
        raise ValueError("its arms have no length")
    return stand_in_lobby(joints)


def _positions(nodes: list[_Node], chosen: Sequence[int | None], values: NDArray[np.float64]) -> NDArray[np.float64]:
    placed = {-1: (np.zeros((len(values), 3)), np.broadcast_to(np.eye(3), (len(values), 3, 3)))}

    def place(index: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        if index not in placed:
            origin, axes = place(nodes[index].parent)
            offset, turned = np.tile(nodes[index].offset, (len(values), 1)), axes
            for axis, is_rotation, column in nodes[index].channels:
                if is_rotation:
                    turned = turned @ about(axis, np.radians(values[:, column]))
                else:
                    offset[:, axis] = values[:, column]
            placed[index] = origin + np.einsum("fij,fj->fi", axes, offset), turned
        return placed[index]

    unseen = np.full((len(values), 3), np.nan)
    return np.stack([unseen if index is None else place(index)[0] for index in chosen], axis=1)


def about(axis: int, radians: NDArray[Any]) -> NDArray[Any]:
    """(..., 3, 3) rotations about x, y or z."""
    turn = np.zeros((*radians.shape, 3, 3), radians.dtype)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turn[..., axis, axis] = 1
    turn[..., first, first] = turn[..., second, second] = np.cos(radians)
    turn[..., second, first] = np.sin(radians)
    turn[..., first, second] = -turn[..., second, first]
    return turn
