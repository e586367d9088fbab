"""BVH motion capture, from its own names, units and axes to Usher's 13 joints.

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

_ELBOW = "forearm|lowerarm|lowarm|elbow|radius"
_KNEE = "shin|calf|lowerleg|lowleg|knee|tibia|^leg$"
_HELPER = "twist|roll|share|end$|nub$|site$"
_ADULT_LIMBS_M = 1.38
"""Upper arm, forearm, thigh and shin together, for a stature of 1.7 m."""
MOST_NODES, MOST_FRAMES = 500, 200_000
_BLOCK_FRAMES = 2000
_CHANNELS = re.compile(r"\S+( [xyz](posi|rota)tion){0,6}", re.IGNORECASE)
_MOTION = re.compile(r"^[ \t]*+MOTION\s+Frames:\s*(\d{1,12})\s+Frame\s+Time:\s*(\S+)", re.IGNORECASE | re.MULTILINE)


def _side_and_part(name: str) -> tuple[str, str]:
    """`mixamorig:LeftForeArm`, `lForeArm`, `forearm.L` and `Bip01 L Forearm` all give left and forearm."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition(":")[2])]
    for side in ("left", "right"):
        if {side, side[0]} & set(words):
            return side, "".join(word for word in words if word not in (side, side[0]))
    whole = re.fullmatch(r"(left|right|l|r)?(.*)", "".join(words))
    assert whole
    return {"l": "left", "r": "right"}.get((whole[1] or " ")[0], ""), whole[2]


def find_joints(names: Sequence[str], parents: Sequence[int]) -> list[int | None]:
    """The rig's node for each of `JOINTS`; None where it has none.

    Rigs disagree on what a "shoulder" or a "leg" is, so only elbows and knees are found by name, and the joints on
    either side of them by the hierarchy.
    """
    parts = [_side_and_part(name) for name in names]
    real = [not re.search(_HELPER, part) for _, part in parts]

    def above(node: int) -> int:
        parent = parents[node]
        return parent if parent <= 0 or real[parent] else above(parent)

    found: dict[str, int | None] = {}
    for side in ("left", "right"):
        for pattern, limb in ((_ELBOW, ("shoulder", "elbow", "wrist")), (_KNEE, ("hip", "knee", "ankle"))):
            hinges = [i for i, part in enumerate(parts) if real[i] and part[0] == side and re.search(pattern, part[1])]
            if hinges and hinges[-1] > 0:
                hinge = hinges[-1]
                below = [i for i in range(hinge + 1, len(names)) if above(i) == hinge]
                tip = min(below, key=lambda i: not real[i], default=None)
                found |= zip((f"{side}_{joint}" for joint in limb), (above(hinge), hinge, tip), strict=True)
    heads = [i for i, name in enumerate(names) if real[i] and re.search("head|face|skull", name, re.IGNORECASE)]
    found["head"] = heads[0] if heads else None
    return [found.get(joint) for joint in JOINTS]


def stand_in_lobby(joints: Joints) -> Joints:
    """Turn (frames, 13, 3) positions of unknown unit, with y or z up, into metres with z up."""
    shoulders, elbows, wrists, hips, knees, ankles = (joints[:, [i, i + 6]] for i in range(1, 7))
    arms = _length(shoulders - elbows) + _length(elbows - wrists)
    legs = _length(hips - knees) + _length(knees - ankles)
    limbs = arms + legs if legs > 0 else arms * 2.5
    plausible = [unit for unit in (1.0, 0.01, 0.001) if 0.55 < limbs * unit / _ADULT_LIMBS_M < 1.3]
    metres = joints * (plausible[0] if plausible else _ADULT_LIMBS_M / limbs)
    upright = np.nansum(shoulders - hips if legs > 0 else joints[:, :1] - shoulders, axis=(0, 1))
    return metres if upright[2] > 2 * abs(upright[1]) else from_y_up(metres)


def from_y_up(points: Joints) -> Joints:
    """From x to the viewer's right, y up and z towards the viewer, to the lobby's axes."""
    return np.stack([-points[..., 2], -points[..., 0], points[..., 1]], axis=-1)


def _length(bones: Joints) -> float:
    return float(np.median(np.linalg.norm(bones, axis=-1)))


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
