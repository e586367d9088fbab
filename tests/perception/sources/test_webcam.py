"""Against a stand-in for OpenCV's capture: no test opens a real camera."""

import itertools
import queue
import threading

import cv2
import numpy as np
import pytest

from perception.errors import InputError
from perception.sources.webcam import Webcam


class Capture:
    def __init__(self):
        self.pictures, self.released = queue.Queue(), threading.Event()
        self.drained = threading.Event()

    def set(self, *_):
        pass

    def read(self):
        if self.pictures.empty():
            self.drained.set()
        shade = self.pictures.get()
        return (False, None) if shade is None else (True, np.full((4, 4, 3), (shade, 0, 0), np.uint8))

    def release(self):
        self.released.set()


@pytest.fixture
def capture(monkeypatch):
    capture = Capture()
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: capture)
    return capture


def test_only_the_newest_frame_is_given_and_unplugging_is_reported(capture):
    for shade in range(5):
        capture.pictures.put(shade)
    webcam = Webcam(0, itertools.count().__next__)
    assert capture.drained.wait(30)
    assert webcam.take().image[0, 0].tolist() == [0, 0, 4]
    capture.pictures.put(None)
    with pytest.raises(InputError, match="camera 0 has stopped"):
        webcam.take()
    assert capture.released.wait(30)


def test_a_camera_that_gives_nothing_is_refused(capture):
    capture.pictures.put(None)
    with pytest.raises(InputError, match=r"camera 97 .*plug it in"):
        Webcam(97, lambda: 0.0)
    assert capture.released.is_set()
