"""The stand-in's process, and its camera service, whose names are NAOqi's."""

import copy
import threading
import time
from collections.abc import Callable
from typing import Any, Literal

import cv2
import numpy as np

from deploy.robots.pepper.standin.audio import ALAudioDevice
from deploy.robots.pepper.standin.body import ALAutonomousLife, ALDiagnosis, ALMemory, ALMotion
from deploy.robots.pepper.standin.expression import ALLeds, ALTabletService, ALTextToSpeech
from deploy.robots.pepper.standin.machine import Machine, NaoqiService, qi
from deploy.robots.pepper.standin.messages import DoublePress, Inspect, PortOpened, Quirks
from deploy.robots.sim.air import Voiced
from deploy.robots.sim.stage import Stage
from deploy.runtime.channel import Channel
from perception.percepts.frames import Image

_SIZES = {0: (160, 120), 1: (320, 240), 2: (640, 480)}
_YUV422, _RGB = 9, 11
PLAIN_RGB = (200, 120, 40)


class ALVideoDevice(NaoqiService):
    """Like the real one it answers at once with the latest picture, which may be the one that it gave before."""

    def __init__(self, machine: Machine, render: Callable[[], Image]) -> None:
        super().__init__(machine)
        self._colours: dict[str, int] = {}
        self._wanted = threading.Event()
        self._latest = render(), time.time_ns()

    def subscribeCamera(self, name: str, camera: Literal[0], resolution: int, colourSpace: int, fps: int) -> str:
        free = [handle for number in range(6) if (handle := f"{name}_{number}") not in self.state.cameras]
        valid = resolution in _SIZES and colourSpace in (_YUV422, _RGB) and 1 <= fps <= 30
        if not free or not valid or self.machine.quirks.dead_camera:
            return ""
        self.state.cameras[free[0]], self._colours[free[0]] = resolution, colourSpace
        return free[0]

    def unsubscribe(self, handle: str) -> bool:
        return self.state.cameras.pop(handle, None) is not None

    def getSubscribers(self) -> list[str]:
        return list(self.state.cameras)

    def setResolution(self, handle: str, resolution: int) -> bool:
        if valid := handle in self.state.cameras and resolution in _SIZES:
            self.state.cameras[handle] = resolution
        return valid

    # Without this signature qi would send the pixels as text.
    @qi.bind("+(iiiiiiriffff)", [qi.String])  # type: ignore[untyped-decorator]
    def getImageRemote(self, handle: str) -> tuple[Any, ...] | None:
        if handle not in self.state.cameras or self.machine.quirks.dead_camera:
            return None
        self._wanted.set()
        (image, taken_ns), size, colours = self._latest, _SIZES[self.state.cameras[handle]], self._colours[handle]
        pixels = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        if colours == _YUV422:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_YUY2)
        stamp = divmod(taken_ns // 1000, 1_000_000)
        return *size, pixels.shape[2], colours, *stamp, pixels.tobytes(), 0, 0.491, 0.381, -0.491, -0.381

    def take_picture(self, render: Callable[[], Image]) -> None:
        """Take the next picture, once the last has been asked for."""
        if self._wanted.wait(0.1):
            self._wanted.clear()
            self._latest = render(), time.time_ns()


def _renderer(machine: Machine, *, pixels: bool) -> Callable[[], Image]:
    if not pixels:
        plain = np.full((480, 640, 3), PLAIN_RGB, np.uint8)
        return lambda: plain
    from deploy.robots.sim.lobby import Lobby

    lobby = Lobby("pepper")
    return lambda: lobby.render(machine.stage, machine.joints())


def serve(channel: Channel, port: int, pixels: bool, quirks: Quirks, stage: Stage) -> None:
    machine = Machine(quirks, stage)
    render = _renderer(machine, pixels=pixels)
    session = qi.Session()
    video, audio = ALVideoDevice(machine, render), ALAudioDevice(machine, session)
    others = (ALMemory, ALMotion, ALAutonomousLife, ALDiagnosis, ALTextToSpeech, ALLeds, ALTabletService)
    unregistered = {type(each).__name__: each for each in (video, audio, *(kind(machine) for kind in others))}
    session.listenStandalone(f"tcp://127.0.0.1:{port}")

    def boot() -> None:
        for name in unregistered.keys() - set(machine.quirks.missing):
            session.registerService(name, unregistered.pop(name))

    def obey() -> None:
        while not channel.closed.is_set():
            for message in channel.receive(1.0):
                with machine.lock:
                    match message:
                        case Stage():
                            machine.set_stage(message)
                        case Quirks():
                            machine.set_quirks(message)
                        case DoublePress():
                            machine.set_life("solitary" if machine.state.life == "disabled" else "disabled")
                        case Voiced():
                            machine.air.play(message)
                        case Inspect():
                            machine.joints()
                            channel.send(copy.deepcopy(machine.state))
                boot()

    boot()
    channel.send(PortOpened(int(session.endpoints()[0].rpartition(":")[2])))
    threading.Thread(target=obey, daemon=True).start()
    threading.Thread(target=audio.send_buffers, daemon=True).start()
    while not channel.closed.is_set():
        video.take_picture(render)
    session.close()
