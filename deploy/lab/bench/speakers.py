"""How real mouths are read, over stretches as long as a word and as a sentence. The clips' labels are a model's."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from deploy.lab.figures import Figure
from perception.people.settings import VisionSettings
from perception.percepts.people import Mouths
from perception.sources.video import Video
from perception.speakers import LAG_S, LEAD_S, Speakers
from perception.watcher import Watcher

CLIPS = {"talking": ("xiph_akiyo*",), "silent": ("intel_asl_*", "intel_*.gif", "xiph_bowing*"), "grimacing": ("lp_*",)}
STRETCHES_S = {"word": 0.5, "sentence": 1.5}
FPS = 15
"""As from a robot's camera."""


def figures(data: Path | None) -> Iterator[Figure]:
    if not data or not (data / "video").is_dir():
        logging.warning("speakers: skipped, since it needs real faces; give --data a folder that has video/.")
        return
    for label, patterns in CLIPS.items():
        watched = [_watch(clip) for pattern in patterns for clip in sorted(data.glob(f"video/{pattern}"))]
        for name, seconds in STRETCHES_S.items():
            counts = Counter(
                speakers.lips(person, began, began + seconds)
                for speakers, seen in watched
                for person, times in seen.items()
                for began in np.arange(times[0] + LEAD_S, times[-1] - seconds - LAG_S, seconds).tolist()
            )
            beside = {"still": float(counts["still"]), "unknown": float(counts["unknown"])}
            yield Figure(f"{label}_{name}_moving", counts["moving"], "", counts.total(), beside)


def _watch(clip: Path) -> tuple[Speakers, dict[int, list[float]]]:
    """With the times at which each person's mouth was read."""
    watcher, speakers, seen, due = Watcher(VisionSettings()), Speakers(), dict[int, list[float]](), 0.0
    for frame in Video(clip):
        if frame.t >= due - 1e-3:
            due = max(due + 1 / FPS, frame.t)
            for mouths in (percept for percept in watcher.see(frame) if isinstance(percept, Mouths)):
                speakers.note(mouths)
                for person in mouths.openings:
                    seen.setdefault(person, []).append(mouths.t)
    return speakers, seen
