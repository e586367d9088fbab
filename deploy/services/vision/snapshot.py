"""One picture from a camera that is not the robot's."""

from contextlib import closing
from pathlib import Path

from deploy.runtime.clock import Clock
from perception.percepts.frames import Camera, Frame
from perception.sources.video import Video
from perception.sources.webcam import Webcam

WARM_UP_FRAMES = 15


def snapshot(source: int | Path, camera: Camera) -> Frame:
    """A video's first frame, or a webcam's once its exposure has settled."""
    if isinstance(source, Path):
        return next(iter(Video(source, camera)))
    with closing(Webcam(source, Clock(), camera)) as webcam:
        return [webcam.take() for _ in range(WARM_UP_FRAMES)][-1]
