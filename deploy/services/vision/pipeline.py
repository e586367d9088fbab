"""All that the desk makes of a frame: people, things and codes, through the visitors' camera or the desk's own."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from behaviours.helping.things import kinds_of
from deploy.robots.robot import described
from deploy.robots.settings import RobotSettings
from deploy.runtime.service import Setup
from deploy.services.vision.service import INSET, own_camera
from knowledge.bodies.silhouette import own_arms
from perception.codes import CodeReader
from perception.errors import InputError
from perception.objects.blobs import Palette
from perception.objects.calibration import Calibration
from perception.objects.finder import ThingFinder
from perception.objects.settings import Kind
from perception.percepts.base import Input
from perception.percepts.frames import Frame, Image
from perception.percepts.objects import Things
from perception.percepts.people import People
from perception.sources.webcam import Webcam
from perception.watcher import Watcher

log = logging.getLogger(__name__)
RETRY_S = 5.0
EMPTY_EVERY_S = 0.5
"""How often an empty lobby is reported."""


class DeskWatch:
    """It does nothing at a site without things."""

    def __init__(self, setup: Setup, *, fixed: bool) -> None:
        settings = setup.site.settings
        robot = settings.table(RobotSettings)
        self._named, self._fixed, self._calibration = settings.helping.things, fixed, robot.calibration
        self._body = described(robot).body
        self._finder = ThingFinder(self._named, robot.desk or self._body.desk)
        self._frame: Frame | None = None
        self._newest: list[Frame] | None = None
        self._seen = Things()
        if own := own_camera(setup):
            self._fixed, self._newest = True, []
            threading.Thread(target=self._film, args=(setup, own), daemon=True).start()
        elif self._calibration and self._calibration.webcam is not None:
            self._calibration = None

    def teach(self, taught: tuple[Kind, ...]) -> None:
        self._finder.palette = Palette(kinds_of(self._named, taught))

    def see(self, frame: Frame) -> list[Things]:
        joints = frame.joints
        if self._newest is not None:
            if not self._newest:
                return []
            frame = self._newest.pop()
        if self._calibration:
            frame = replace(frame, camera=self._calibration.corrected(frame.camera))
        if self._newest is not None and joints:
            height, width = frame.image.shape[:2]
            frame = replace(frame, own_arms=own_arms(self._body, joints, frame.camera, width, height))
        self._frame = frame
        if not self._finder.palette.kinds and not self._seen.things:
            return []
        percepts = [replace(seen, fixed=self._fixed) for seen in self._finder.see(self._frame)]
        self._seen = percepts[-1] if percepts else self._seen
        return percepts

    def overlay(self, image: Image) -> Image:
        """With names above the things, hands and obstacles. The things stay bare, so that they can be clicked."""
        frame, own = self._frame, self._newest is not None
        if frame is None or not (own or self._seen.things or self._seen.hands or self._seen.obstacles):
            return image
        drawn = image = image.copy()
        if own:
            scale = INSET * min(image.shape[0] / frame.image.shape[0], image.shape[1] / frame.image.shape[1])
            inset = cv2.resize(frame.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            drawn = image[-inset.shape[0] :, -inset.shape[1] :]
            drawn[:] = inset
        marks = [(thing.position, f"{thing.name}: {thing.state}") for thing in self._seen.things]
        marks += [(obstacle.position, "obstacle") for obstacle in self._seen.obstacles]
        for point, label in (*marks, *((hand.tip, "hand") for hand in self._seen.hands)):
            column, row = frame.camera.project(np.array(point), drawn.shape).clip(-1e4, 1e4).astype(int).tolist()
            size, at = drawn.shape[1] / 1600 + 0.2, (column - drawn.shape[1] // 16, row - drawn.shape[0] // 14)
            for colour, thickness in (((255, 255, 255), 3), ((0, 0, 0), 1)):
                cv2.putText(drawn, label, at, cv2.FONT_HERSHEY_SIMPLEX, size, colour, thickness, cv2.LINE_AA)
        return image

    def _film(self, setup: Setup, calibration: Calibration) -> None:
        assert calibration.webcam is not None and self._newest is not None
        trouble = ""
        while True:
            try:
                with closing(Webcam(calibration.webcam, setup.clock, calibration.fixed_camera)) as webcam:
                    while True:
                        self._newest[:] = [webcam.take()]
            except InputError as error:
                if str(error) != trouble:
                    log.warning("the desk's camera: %s", error)
                trouble = str(error)
                time.sleep(RETRY_S)


class VisionPipeline:
    def __init__(self, setup: Setup, *, fixed: bool) -> None:
        self.watcher, self._codes = Watcher(setup.site.settings.vision, setup.site.folder), CodeReader()
        self.watcher.warm_up()
        self.desk = DeskWatch(setup, fixed=fixed)
        self._empty_at = -math.inf

    def see(self, frame: Frame) -> Iterator[Input]:
        codes = () if self.watcher.deserted else self._codes.see(frame)
        for percept in (*self.desk.see(frame), *self.watcher.see(frame), *codes):
            if isinstance(percept, People):
                if not percept.people and frame.t - self._empty_at < EMPTY_EVERY_S:
                    continue
                self._empty_at = -math.inf if percept.people else frame.t
            yield percept

    def overlay(self, frame: Frame) -> Image:
        return self.desk.overlay(self.watcher.overlay(frame))
