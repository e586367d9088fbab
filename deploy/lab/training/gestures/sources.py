"""What the paths given to `usher train gestures` hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from deploy.lab.training.gestures import recordings
from deploy.lab.training.gestures.clips import CLIP_HZ, NONE, Clip
from deploy.lab.training.gestures.recordings import READERS, people_in
from perception.errors import InputError
from perception.gestures.network import LABELS
from perception.gestures.skeleton import Array, length
from perception.percepts.people import Sighting
from perception.sources import mocap

VIDEO_SUFFIXES = (".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm", ".wmv")
MOST_OWN_GESTURES = 20


@dataclass
class GestureSources:
    public: dict[str, Path] = field(default_factory=dict)
    own: dict[str, list[Path]] = field(default_factory=dict)
    """A site's recordings, by label."""

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*LABELS, *sorted(self.own))))

    def clips(self) -> Iterator[Clip]:
        for name, path in self.public.items():
            with recordings.unpacked(path) as folder:
                try:
                    clips = list(READERS[name](folder))
                except (ValueError, IndexError) as error:
                    raise InputError(f"{path}: not laid out as the {name} data set is ({error}).") from None
            if not clips:
                raise InputError(f"{path}: holds none of the {name} data set's recordings.")
            yield from clips
        files = [(path, 1 << self.labels.index(label)) for label, paths in self.own.items() for path in paths]
        for path, label in tqdm(files, "watching", disable=None if files else True):
            yield _own_clip(path, label)


def find(paths: Sequence[Path]) -> GestureSources:
    sources = GestureSources()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such folder.")
        name = path.resolve().name.removesuffix(recordings.SUFFIX)
        if public := {name: path} if name in READERS else _public_in(path) or _public_in(path / "train"):
            sources.public |= public
            continue
        folders = [path, *sorted(path.glob("[!.]*/"))] if path.is_dir() else []
        if not (filled := {folder: files for folder in folders if (files := _recordings_in(folder))}):
            raise InputError(f"{path}: not a folder of videos, BVH or CSV files, nor one of {', '.join(READERS)}.")
        if path in filled and len(filled) > 1:
            raise InputError(f"{filled[path][0]}: it is unclear what this shows; move it into a gesture's folder.")
        for folder, files in filled.items():
            sources.own.setdefault(_label(folder), []).extend(files)
    if len(sources.labels) > len(LABELS) + MOST_OWN_GESTURES:
        raise InputError(f"there are more than the limit of {MOST_OWN_GESTURES} new gestures.")
    return sources


def _public_in(folder: Path) -> dict[str, Path]:
    return {name: path for name in READERS if (path := recordings.find(folder, name))}


def _recordings_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in (*VIDEO_SUFFIXES, *mocap.SUFFIXES))


def _label(folder: Path) -> str:
    """As the ontology would name its class, in lower case."""
    if label := re.sub(r"\W+", "_", folder.resolve().name.lower()).strip("_"):
        return label
    raise InputError(f"{folder}: name the folder after its gesture, in letters.")


def frames_of(path: Path) -> Iterator[tuple[float, list[Sighting]]]:
    if path.suffix.lower() in mocap.SUFFIXES:
        return mocap.read(path)
    from perception.people.finder import PeopleFinder
    from perception.people.settings import VisionSettings
    from perception.sources.video import Video

    finder = PeopleFinder(VisionSettings())
    return ((frame.t, list(finder.find(frame))) for frame in Video(path))


def _own_clip(path: Path, label: int) -> Clip:
    """The person who moves most is taken to make the gesture, through the middle of the recording."""
    people = [person for person in people_in(frames_of(path)) if len(person.joints) >= CLIP_HZ]
    if not people:
        raise InputError(f"{path}: nobody is seen in it for a whole second.")
    clip = max(people, key=lambda person: _travel(person.joints))
    answers = clip.answers | label
    if label != NONE:
        answers[round(min(0.4 * len(answers), 2 * CLIP_HZ)) : -round(min(0.25 * len(answers), 1.5 * CLIP_HZ))] = label
    return replace(clip, answers=answers, group="own", filmed=clip.flat or path.suffix.lower() in VIDEO_SUFFIXES)


def _travel(joints: Array) -> float:
    return float(np.nansum(length(np.diff(joints[::4] - joints[::4, :1], axis=0))))
