"""The perception process: the newest frame in, percepts out."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2

from deploy.runtime.channel import Channel
from deploy.runtime.clock import Clock
from deploy.runtime.remote import READY
from deploy.runtime.service import Preview, Setup
from deploy.runtime.shared_latest import SharedLatest
from deploy.services.vision.pipeline import VisionPipeline
from deploy.services.vision.service import ENDED, PLAY, Source
from perception.errors import InputError
from perception.percepts.frames import Camera, Frame
from perception.sources.addresses import LiveSource
from perception.sources.webcam import FIRST_PICTURE_S, Webcam

log = logging.getLogger(__name__)
RECONNECT_EVERY_S = 2.0
PREVIEW_EVERY_S = DOZE_S = 0.1
PREVIEW_WIDTH = 640


def serve(channel: Channel, setup: Setup, source: Source, slot: SharedLatest[Frame] | None) -> None:
    vision = setup.site.settings.vision
    if isinstance(source, Path):
        frames = _played(source, vision.camera, channel, setup.clock)
    elif source == "robot":
        assert slot
        frames = _taken(slot, channel)
    else:
        frames = _filmed(source, channel, setup.clock, vision.camera)
    sight, ready = VisionPipeline(setup, fixed=source != "robot"), False
    painter = setup.preview and _Painter(setup.preview, sight)
    for frame in frames:
        if channel.closed.is_set():
            return
        for taught in channel.receive():
            if isinstance(taught, tuple):
                sight.desk.teach(taught)
        for percept in sight.see(frame):
            channel.send(percept)
        if not ready:
            ready = True
            channel.send(READY)
        if painter:
            painter.paint(frame)
        if sight.watcher.deserted:
            time.sleep(DOZE_S)
    for percept in sight.watcher.finish():
        channel.send(percept)
    channel.send(ENDED)
    while not channel.closed.is_set():
        channel.receive(1.0)


def _played(path: Path, camera: Camera, channel: Channel, clock: Clock) -> Iterator[Frame]:
    """At the file's own pace, skipping what there is no time for, once the robot can act on it."""
    from perception.sources.video import Video

    video = Video(path, camera)
    while PLAY not in channel.receive(0.5):
        if channel.closed.is_set():
            return
    start = clock()
    for frame in video:
        channel.pulse()
        early = start + frame.t - clock()
        if early > -1.5 / video.fps or frame.t == 0:
            with channel.busy(early):
                time.sleep(max(0.0, early))
            yield replace(frame, t=start + frame.t)


def _filmed(source: LiveSource, channel: Channel, clock: Clock, camera: Camera) -> Iterator[Frame]:
    """A camera that has once worked is tried again for as long as it is away."""
    has_worked, trouble = False, ""
    while not channel.closed.is_set():
        try:
            with closing(Webcam(source, clock, camera)) as webcam:
                while True:
                    with channel.busy(FIRST_PICTURE_S):
                        frame = webcam.take()
                    if trouble:
                        log.warning("camera %s is sending pictures again", source)
                    has_worked, trouble = True, ""
                    yield frame
        except InputError as error:
            if not has_worked:
                raise
            if str(error) != trouble:
                log.warning("%s Trying again.", trouble := str(error))
            with channel.busy(RECONNECT_EVERY_S):
                channel.closed.wait(RECONNECT_EVERY_S)


def _taken(slot: SharedLatest[Frame], channel: Channel) -> Iterator[Frame]:
    while not channel.closed.is_set():
        if frame := slot.take():
            yield frame
        else:
            channel.pulse()
            time.sleep(0.005)


class _Painter:
    def __init__(self, preview: Preview, sight: VisionPipeline) -> None:
        self._preview, self._sight = preview, sight
        self._due = self._wanted_until = 0.0

    def paint(self, frame: Frame) -> None:
        self._wanted_until = self._preview.wanted_until.take() or self._wanted_until
        if self._due <= frame.t < self._wanted_until:
            self._due = frame.t + PREVIEW_EVERY_S
            image = cv2.cvtColor(self._sight.overlay(frame), cv2.COLOR_RGB2BGR)
            scale = min(1.0, PREVIEW_WIDTH / max(image.shape))
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            self._preview.jpeg.put(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())
