"""A stand-in iCub: YARP's real name server, fake motor boards and Cartesian controller, before the simulator."""

import shutil
import threading
import time

import soxr

from deploy.robots.icub import conversions, install, launch
from deploy.robots.icub.fakes.configuration import (
    CHARACTER_S,
    MICROPHONE,
    MICROPHONE_HZ,
    MODELS,
    NAME_SERVER,
    PACKET_SAMPLES,
    ROBOT,
)
from deploy.robots.icub.messages import Degrees, Picture, SoundPacket
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.air import Air, Voiced
from deploy.robots.sim.stage import Stage
from deploy.runtime.channel import Channel
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from knowledge.bodies.icub import ICUB
from perception.errors import InputError
from perception.objects.calibration import Calibration
from perception.speech.sound import RATE

FRAME_S = 1 / 15


class IcubStandIn:
    """Its programs are "name server", "boards", "left_arm" and "right_arm" (the solvers) and "face"."""

    def __init__(self, size: tuple[int, int] = (640, 480), model: str = "iCubGenova11") -> None:
        prefix = launch.prefix(install.find(), launch.NEW)
        if not shutil.which("setpriv"):
            raise InputError("The iCub stand-in needs Linux, with `setpriv` from util-linux.")
        _, _, self._said, _ = self._shared = (
            SharedLatest[Degrees](),
            SharedLatest[Picture](),
            SharedLatest[list[str]](),
            SharedLatest[SoundPacket](),
        )
        self._texts: list[str] = []
        self._renderer = Worker(f"{__name__}:render", size, *self._shared)
        built = MODELS[model]
        home = {
            part: {axis: angles[axis] for axis in range(built.joints(part))}
            for part, angles in conversions.to_boards(ICUB.neutral).items()
        }
        self._supervisor = Worker(
            "deploy.robots.icub.fakes.supervisor:supervise", built, home, *self._shared, prefix=prefix
        )
        self._open = True
        try:
            self._await_supervisor()
        except BaseException:
            self.close()
            raise
        icub = IcubSettings(
            name_server=NAME_SERVER,
            robot=ROBOT,
            microphone=MICROPHONE,
            lens=conversions.PINHOLE,
            stand_in=self._supervisor.process.pid,
        )
        desk = ICUB.desk
        exact = Calibration(near=desk.near, far=desk.far, width=2 * desk.half_width, height=desk.height)
        self.settings = RobotSettings(kind="icub", body="icub", allow_contact=True, calibration=exact).with_table(icub)

    @property
    def said(self) -> list[str]:
        """The last hundred pieces of text, just as iSpeak got them."""
        self._texts = self._said.take() or self._texts
        return self._texts

    def stage(self, stage: Stage) -> None:
        self._renderer.channel.send(stage, newest_only=True)

    def play(self, voiced: Voiced) -> None:
        self._renderer.channel.send(voiced)

    def kill(self, *programs: str) -> None:
        """Kill these programs, or else all but the name server, which labs run on another computer."""
        self._order("kill", programs)

    def freeze(self, *programs: str) -> None:
        """Freeze these programs, or else all."""
        self._order("freeze", programs)

    def revive(self) -> None:
        self._order("revive", ())

    def close(self) -> None:
        if self._open:
            self._open = False
            self._supervisor.stop()
            self._renderer.stop(grace_s=0.0)
            for shared in self._shared:
                shared.close()

    def _order(self, verb: str, programs: tuple[str, ...]) -> None:
        self._supervisor.channel.send((verb, programs))
        self._await_supervisor()

    def _await_supervisor(self) -> None:
        if (ids := self._supervisor.answer(dict)) is None:
            raise InputError("The iCub stand-in does not answer. Set YARP_VERBOSE=1 to see YARP's log.")
        self.process_ids: dict[str, int] = ids


def render(
    channel: Channel,
    size: tuple[int, int],
    posture: SharedLatest[Degrees],
    pictures: SharedLatest[Picture],
    said: SharedLatest[list[str]],
    sounds: SharedLatest[SoundPacket],
) -> None:
    """Draw what the left eye sees from where the boards' encoders put it."""
    from deploy.robots.sim.lobby import Lobby

    air = Air()
    threading.Thread(target=_record, args=(air, said, sounds), daemon=True).start()
    lobby, stage, joints, shown = Lobby("icub"), Stage(), dict(ICUB.neutral), None
    while not channel.closed.is_set():
        began = time.monotonic()
        for message in channel.receive():
            if isinstance(message, Voiced):
                air.play(message)
            else:
                stage = message
        if degrees := posture.take():
            joints = conversions.from_boards(degrees)
        if shown != (stage, joints):
            shown = stage, joints
            pictures.put(Picture(*size, lobby.render(stage, joints, *size).tobytes()))
        channel.closed.wait(max(0.02, began + FRAME_S - time.monotonic()))


def _record(air: Air, said: SharedLatest[list[str]], sounds: SharedLatest[SoundPacket]) -> None:
    """What the ears hear, iSpeak included."""
    t, seconds = time.monotonic(), PACKET_SAMPLES / MICROPHONE_HZ
    upsampler = soxr.ResampleStream(RATE, MICROPHONE_HZ, 1, dtype="int16", quality="QQ")
    while True:
        began, t = t, max(t + seconds, time.monotonic())
        while (now := time.monotonic()) < t:
            if texts := said.take():
                text = texts[-1].partition(" | ")[0]
                air.play_robot(now, text, CHARACTER_S * len(text))
            time.sleep(0.02)
        samples = upsampler.resample_chunk(air.record(began, round(seconds * RATE)))
        sounds.put(SoundPacket(t, t, MICROPHONE_HZ, samples.tobytes()))


def stand_in(pixels: bool) -> IcubStandIn:
    return IcubStandIn() if pixels else IcubStandIn((160, 120))
