"""Recorded skeletons, read as if they were being seen."""

from collections.abc import Iterator
from pathlib import Path

from perception.errors import InputError
from perception.percepts.people import Sighting
from perception.sources.mocap import bvh, skeleton_csv

_READERS = {".bvh": bvh.read, ".csv": skeleton_csv.read, ".tsv": skeleton_csv.read}
SUFFIXES = tuple(_READERS)


def read(path: Path) -> Iterator[tuple[float, list[Sighting]]]:
    """Each instant in seconds, in order, with everyone seen then. A fault is raised before the first instant."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"{path}: a motion file must end in one of {', '.join(SUFFIXES)}.")
    return reader(path)
