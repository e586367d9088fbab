"""The recordings that no weight learned from: what each shows, and the number of its subject or sequence."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

_BANDAI = {
    "bow": "bowing",
    "bye": "waving",
    "byebye": "waving",
    "guide": "none",
    "punch": "punching",
    "kick": "frontkicking",
}
_UT = {"0": "handshaking", "1": "none", "2": "frontkicking", "3": "none", "4": "punching"}


@dataclass(frozen=True)
class GestureTrial:
    path: Path
    label: str
    """"none" for a harmless recording."""
    number: int
    """Of the subject or sequence. Settings were chosen on the odd ones, so only the even ones are reported."""


def _indexed(folder: Path, numbered_by: str | None = "subject") -> Iterator[GestureTrial]:
    """By the first number of the subject, the last of the file, or else the order in which subjects first appear."""
    order: dict[str, int] = {}
    for row in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        if row["gesture"] != "other":
            number = order.setdefault(row["subject"], len(order) + 1)
            if numbered_by:
                number = int(re.findall(r"\d+", row[numbered_by])[0 if numbered_by == "subject" else -1])
            yield GestureTrial(folder / row["file"], row["gesture"], number)


def _bandai(folder: Path) -> Iterator[GestureTrial]:
    """There are no subjects, so an action's styles are numbered alphabetically."""
    for action, label in _BANDAI.items():
        for number, path in enumerate(sorted(folder.glob(f"*_{action}_*.bvh")), 1):
            yield GestureTrial(path, label, number)


def _harmless(folder: Path, pattern: str) -> Iterator[GestureTrial]:
    return (GestureTrial(path, "none", number) for number, path in enumerate(sorted(folder.glob(pattern)), 1))


def _ut(folder: Path) -> Iterator[GestureTrial]:
    """UT-Interaction, without its pushes."""
    for path in sorted(folder.glob("ut/*.avi")):
        _, sequence, action = path.stem.split("_")
        if action in _UT:
            yield GestureTrial(path, _UT[action], int(sequence))


Lister = Callable[[Path], Iterator[GestureTrial]]
_in_order = partial(_indexed, numbered_by=None)

SKELETON_SETS: dict[str, Lister] = {
    "utd_mhad": _indexed,
    "utkinect": _indexed,
    "sbu": _indexed,
    "msrc12": _in_order,
    "cad60": _indexed,
    "webcam": _in_order,
    "bandai": _bandai,
    "balance": partial(_harmless, pattern="*.csv"),
    "play": _in_order,
}
FILMED_SETS: dict[str, Lister] = {
    "jhmdb": _in_order,
    "ps7": partial(_indexed, numbered_by="file"),
    "gmdcsa24": _indexed,
}
"""Like the skeletons, each is a folder or an archive in `check`."""
LOOSE_VIDEOS: dict[str, Lister] = {"ut": _ut, "intel": partial(_harmless, pattern="intel_*")}
"""In `video`."""
