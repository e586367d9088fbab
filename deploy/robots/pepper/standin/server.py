"""The stand-in's process."""

import copy
import threading
from collections.abc import Callable

import numpy as np

from deploy.robots.pepper.standin.body import ALAutonomousLife, ALDiagnosis, ALMemory, ALMotion
from deploy.robots.pepper.standin.expression import ALLeds, ALSpeechRecognition, ALTabletService, ALTextToSpeech
from deploy.robots.pepper.standin.machine import Machine, qi
from deploy.robots.pepper.standin.messages import DoublePress, Inspect, Quirks, Serving, Utterance
from deploy.robots.pepper.standin.video import ALVideoDevice
from deploy.robots.sim.stage import Stage
from deploy.runtime.channel import Link
from perception.percepts.frames import Image

PLAIN_RGB = (200, 120, 40)


def _renderer(machine: Machine, *, pixels: bool) -> Callable[[], Image]:
    if not pixels:
        plain = np.full((480, 640, 3), PLAIN_RGB, np.uint8)
        return lambda: plain
    from deploy.robots.sim.lobby import Lobby

    lobby = Lobby("pepper")
    return lambda: lobby.render(machine.stage, machine.joints())


def serve(link: Link, port: int, pixels: bool, quirks: Quirks, stage: Stage) -> None:
    machine = Machine(quirks, stage)
    render = _renderer(machine, pixels=pixels)
    video, ears = ALVideoDevice(machine, render), ALSpeechRecognition(machine)
    others = (ALMemory, ALMotion, ALAutonomousLife, ALDiagnosis, ALTextToSpeech, ALLeds, ALTabletService)
    unregistered = {type(each).__name__: each for each in (video, ears, *(kind(machine) for kind in others))}
    session = qi.Session()
    session.listenStandalone(f"tcp://127.0.0.1:{port}")

    def boot() -> None:
        for name in unregistered.keys() - set(machine.quirks.missing):
            session.registerService(name, unregistered.pop(name))

    def obey() -> None:
        while not link.closed.is_set():
            for message in link.receive(1.0):
                with machine.lock:
                    match message:
                        case Stage():
                            machine.set_stage(message)
                        case Quirks():
                            machine.set_quirks(message)
                        case DoublePress():
                            machine.set_life("solitary" if machine.state.life == "disabled" else "disabled")
                        case Utterance(phrase, confidence):
                            ears.hear_phrase(phrase, confidence)
                        case Inspect():
                            machine.joints()
                            link.send(copy.deepcopy(machine.state))
                boot()

    boot()
    link.send(Serving(int(session.endpoints()[0].rpartition(":")[2])))
    threading.Thread(target=obey, daemon=True).start()
    while not link.closed.is_set():
        video.take_picture(render)
    session.close()
