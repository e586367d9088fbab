"""The desk's perception, run over files."""

import logging
import statistics
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from deploy.runtime.output import Output
from deploy.runtime.progress import progress
from knowledge.gestures.ontology import LEAST_FRAME_RATE, Ontology, best, definitions, is_raised
from perception.errors import InputError
from perception.gestures.company import OUT_OF_REACH, WITHIN_REACH
from perception.people.settings import VisionSettings
from perception.percepts.base import Input
from perception.percepts.frames import Camera
from perception.percepts.people import Fall, Gesture, People
from perception.sources import mocap
from perception.watcher import Watcher

_AIMS: dict[object, str] = {
    WITHIN_REACH: "at someone or the desk",
    OUT_OF_REACH: "at nothing within reach",
    None: "no target could be seen, so the movement alone is judged",
}


def analyse_files(
    files: list[Path],
    overlay: Path | None,
    output: Output,
    settings: VisionSettings,
    folder: Path = Path(),
    ontology: Ontology | None = None,
) -> bool:
    """Report on each file. A bad one is named and the rest go on; the result is whether all were good."""
    all_good = True
    for file, drawn in zip(files, _overlays(files, overlay), strict=True):
        watcher = Watcher(settings, folder)
        try:
            _report(file, percepts_of(file, watcher, settings.camera, drawn), output, ontology)
        except (InputError, FileNotFoundError, PermissionError, IsADirectoryError) as error:
            logging.error("%s", error)
            all_good = False
    return all_good


def percepts_of(file: Path, watcher: Watcher, camera: Camera, overlay: Path | None = None) -> Iterator[Input]:
    return _motion(file, watcher) if _is_motion(file) else _video(file, camera, watcher, overlay)


def _is_motion(file: Path) -> bool:
    return file.suffix.lower() in mocap.SUFFIXES


def _overlays(files: list[Path], overlay: Path | None) -> list[Path | None]:
    """Where each file's overlay goes."""
    if overlay is None:
        return [None] * len(files)
    if skeletons := next(filter(_is_motion, files), None):
        raise InputError(f"{skeletons}: --overlay draws on videos, and this file has no pictures.")
    in_folder = overlay.is_dir() or not overlay.suffix
    if len(files) > 1 and not in_folder:
        raise InputError(f"{overlay}: with several videos, --overlay names a folder.")
    targets = [overlay / f"{file.stem}.overlay.mp4" for file in files] if in_folder else [overlay]
    for target in targets:
        if target.exists() and any(file.exists() and target.samefile(file) for file in files):
            raise InputError(f"{target}: the overlay would overwrite a video being analysed; choose another name.")
        if targets.count(target) > 1:
            raise InputError(f"{target}: two videos have the same name; analyse them one at a time.")
    if in_folder:
        overlay.mkdir(parents=True, exist_ok=True)
    return list(targets)


def _motion(file: Path, watcher: Watcher) -> Iterator[Input]:
    for t, sightings in mocap.read(file):
        yield from watcher.observe(t, sightings)
    yield from watcher.finish()


def _video(file: Path, camera: Camera, watcher: Watcher, overlay: Path | None) -> Iterator[Input]:
    from perception.sources.video import Video, VideoWriter

    video = Video(file, camera)
    with ExitStack() as stack:
        writer = overlay and stack.enter_context(closing(VideoWriter(overlay, video.fps)))
        for frame in progress(video, file.name, video.frames or None, "frame"):
            yield from watcher.see(frame)
            if writer:
                writer.write(watcher.overlay(frame))
    yield from watcher.finish()


def _report(file: Path, percepts: Iterable[Input], output: Output, ontology: Ontology | None) -> None:
    times, counts, gestures, fell = [], [], [], False
    for percept in percepts:
        if isinstance(percept, People):
            times.append(percept.t)
            counts.append(len(percept.people))
        elif isinstance(percept, Gesture):
            gestures.append(percept)
            if percept.finished:
                _report_gesture(file, percept, output, ontology or definitions())
        elif isinstance(percept, Fall):
            fell = True
            _report_fall(file, percept, output)
    frames, people = len(counts), statistics.median_high(counts or [0])
    # The last frame lasts as long as the others.
    seconds = round((times[-1] - times[0]) * frames / (frames - 1), 2) if frames > 1 else 0.0
    if frames < seconds * (LEAST_FRAME_RATE - 0.5):
        note = "%s: %.2g frames a second are too few to raise the alarm, which needs %d. Are its times in seconds?"
        logging.warning(note, file, frames / seconds, LEAST_FRAME_RATE)
    alarmed = fell or any(is_raised(gesture, ontology) for gesture in gestures)
    label = surest.label if (surest := best(gestures, ontology)) else None
    sentence = (
        f"{file}: {frames} frames, {seconds:.1f} s, {people} {'person' if people == 1 else 'people'}, "
        f"{label or 'no gesture'}, {'a fall, ' * fell}{'staff would be called' if alarmed else 'no alarm'}"
    )
    output.line(
        "summary", sentence, file=str(file), frames=frames, seconds=seconds, people=people, gesture=label, alarm=alarmed
    )


def _report_fall(file: Path, fall: Fall, output: Output) -> None:
    if fall.risen:
        output.line("risen", f"{file}: person {fall.person} got up again", file=str(file), person=fall.person)
        return
    what = {"fell": "fell", "vanished": "dropped out of sight", "found lying": "was lying down"}[fall.seen]
    output.line(
        "fall",
        f"{file}: person {fall.person} {what} at {fall.start:.1f} s, and stayed down",
        file=str(file),
        person=fall.person,
        start=fall.start,
        seen=fall.seen,
        drop_m=fall.drop_m,
        speed_m_s=fall.speed_m_s,
    )


def _report_gesture(file: Path, gesture: Gesture, output: Output, ontology: Ontology) -> None:
    start, end, confidence = (round(value, 2) for value in (gesture.start, gesture.end, gesture.confidence))
    is_blow = gesture.label in ontology and ontology[gesture.label].aggressive
    aim = f"; {_AIMS[gesture.qualities.get('target')]}" if is_blow else ""
    output.line(
        "gesture",
        f"{file}: person {gesture.person} {gesture.label} from {start:.1f} to {end:.1f} s ({confidence:.0%} sure){aim}",
        file=str(file),
        person=gesture.person,
        label=gesture.label,
        start=start,
        end=end,
        confidence=confidence,
    )
