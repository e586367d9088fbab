"""`--camera` with an RTSP address or a device's path, against a camera of the tests' own."""

import contextlib
import threading
import time
import traceback
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import cv2
import numpy as np
import pytest

from deploy.services.vision import worker
from deploy.services.vision.calibration import snapshot
from deploy.services.vision.service import camera_source
from deploy.site.folder import open_site
from perception.errors import InputError
from perception.percepts.frames import Camera
from perception.sources import stream
from perception.sources.video import Video
from tests.rtsp_camera import RtspCamera

SECRET = "Tr0ub4dor"
PASSWORD = f"{SECRET}/#@3"
RED = np.full((96, 128, 3), (200, 30, 30), np.uint8)


@pytest.fixture
def camera():
    with RtspCamera([RED] * 5, PASSWORD) as camera:
        yield camera


def address(camera, password=PASSWORD, path="live"):
    return f"rtsp://desk:{quote(password, safe='')}@{camera.host}/{path}?key={SECRET}"


def refusal(action):
    with pytest.raises(InputError) as caught:
        action()
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_pictures_go_on_after_the_stream_drops_and_after_it_hangs(camera, monkeypatch, caplog, capfd):
    monkeypatch.setattr(worker, "RECONNECT_EVERY_S", 0.05)
    channel = SimpleNamespace(closed=threading.Event(), busy=lambda _: contextlib.nullcontext())
    source = camera_source(address(camera))
    with contextlib.closing(worker._filmed(source, channel, time.monotonic, Camera())) as frames:
        assert next(frames).image.mean(axis=(0, 1)) == pytest.approx(RED[0, 0], abs=5)
        # Only later connections are impatient, and they are tried again if a slow machine outlasts that.
        monkeypatch.setattr(stream, "TIMEOUT_S", 1.5)
        for times, fault in enumerate(("dropped", "hung"), 1):
            getattr(camera, fault).set()
            while caplog.text.count("sending pictures again") < times:
                next(frames)
    assert f"camera rtsp://{camera.host} " in caplog.text
    assert SECRET not in caplog.text + repr(source) + "".join(capfd.readouterr())


def test_each_fault_is_named_without_the_password(camera, capfd):
    def tried(text):
        return refusal(lambda: snapshot(camera_source(text), Camera()))

    assert "refuses the user name or password" in tried(address(camera, SECRET))
    assert "no such stream" in tried(address(camera, path="other"))
    assert "%2F" in tried(f"rtsp://desk:{PASSWORD}@{camera.host}/live")
    for mistyped in ("rtsp:/", "rstp://", ""):
        assert "must start with rtsp://" in tried(f"{mistyped}desk:{SECRET}@{camera.host}/live")
    assert "not a video file" in refusal(lambda: Video(Path(address(camera))))
    camera.__exit__()
    assert "cannot be reached" in tried(address(camera))
    assert capfd.readouterr() == ("", "")


def test_a_site_may_name_the_stream(camera, tmp_path):
    (tmp_path / "site.toml").write_text(f'running.camera = "{address(camera)}"')
    site = open_site(tmp_path)
    assert snapshot(camera_source(site.settings.running.camera, site.folder), Camera()).image.shape == RED.shape
    assert SECRET not in repr(site.settings) + site.config.model_dump_json()


def test_a_devices_path_is_opened_as_a_camera_and_not_as_a_file(monkeypatch):
    path, opened = "/dev/v4l/by-id/usb-Example_Camera-video-index0", []
    capture = SimpleNamespace(set=lambda *_: None, read=lambda: (False, None), release=lambda: None)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *arguments: opened.append(arguments) or capture)
    assert f"not plugged in (there is no {path})" in refusal(lambda: snapshot(camera_source(path), Camera()))
    assert opened == [(path, cv2.CAP_V4L2)]
