"""The parts of the stand-in that YARP has no fake for: a camera and microphones in the simulator, and iSpeak."""

import ctypes
import threading
import time
from array import array
from contextlib import closing
from typing import Any

import yarp

from deploy.robots.icub.bridge.network import join
from deploy.robots.icub.fakes.configuration import CHARACTER_S, MICROPHONE, NAME_SERVER, ROBOT
from deploy.robots.icub.messages import Degrees, Picture, SoundPacket
from deploy.runtime.channel import Channel
from deploy.runtime.shared_latest import SharedLatest

FRAME_S = 1 / 15
SPEAKER_PERIOD_S = 0.2


def serve(
    channel: Channel,
    eye: str,
    home: Degrees,
    posture: SharedLatest[Degrees],
    pictures: SharedLatest[Picture],
    said: SharedLatest[list[str]],
    sounds: SharedLatest[SoundPacket],
) -> None:
    join(NAME_SERVER)
    encoders = {part: _pose(part, angles) for part, angles in home.items()}
    camera = yarp.BufferedPortImageRgb()
    if eye:
        camera.open(eye)
    FakeISpeak(said)
    threading.Thread(target=_stream, args=(sounds,), daemon=True).start()
    channel.send("ready")
    degrees, picture = dict(home), None
    while not channel.closed.wait(FRAME_S):
        for part, port in encoders.items():
            if (state := port.read(False)) is not None:
                degrees[part] = {axis: state.get(axis) for axis in range(state.size())}
        posture.put(degrees)
        picture = pictures.take() or picture
        if picture and camera.getOutputCount():
            _fill(camera.prepare(), picture)
            camera.write()


def _stream(sounds: SharedLatest[SoundPacket]) -> None:
    """As `audioRecorder_nws_yarp` does: stamped as it is sent, and only to those who are connected."""
    port, stamp = yarp.Port(), yarp.Stamp()
    port.open(MICROPHONE)
    while True:
        time.sleep(0.02)
        if (packet := sounds.take()) and port.getOutputCount():
            sound, ear = yarp.Sound(), array("h", packet.samples).tolist()
            sound.resize(len(ear), 2)
            sound.setFrequency(packet.rate)
            sound.vecNonInterleaved2Sound(yarp.ShortVector(ear + ear), len(ear), 2)
            stamp.update()
            port.setEnvelope(stamp)
            port.write(sound)


def _pose(part: str, angles: dict[int, float]) -> Any:
    """Put a board in its starting posture, and return a port that follows its encoders."""
    remote, values = f"{ROBOT}/{part}", [angles[axis] for axis in sorted(angles)]
    options = yarp.Property()
    options.fromString(f"(device remote_controlboard) (remote {remote}) (local /face/{part}) (carrier tcp)")
    with closing(yarp.PolyDriver(options)) as board:
        board.viewIPositionControl().positionMove(yarp.DVector(values))
        # A real board holds still on entering position-direct mode. The fake one jumps to its last direct set-point.
        direct, held = board.viewIPositionDirect(), yarp.DVector(len(values))
        while list(held) != values:
            direct.setPositions(yarp.DVector(values))
            time.sleep(0.01)
            direct.getRefPositions(held)
    port = yarp.BufferedPortVector()
    port.open(f"/face/{part}")
    yarp.Network.connect(f"{remote}/state:o", port.getName())
    return port


def _fill(image: Any, picture: Picture) -> None:
    image.resize(picture.width, picture.height)
    stride, row = image.getRowSize(), 3 * picture.width
    data = picture.data
    if stride != row:
        data = b"".join(data[start : start + row].ljust(stride, b"\0") for start in range(0, len(data), row))
    ctypes.memmove(int(image.getRawImage()), data, len(data))


class FakeISpeak:
    """Like iSpeak, it queues what it is sent, cannot be interrupted, and answers `stat` only between utterances.

    An utterance is noted with the options that were set for it, after a bar.
    """

    def __init__(self, said: SharedLatest[list[str]]) -> None:
        self._said, self._texts = said, said.take() or []
        self._mutex, self._options = threading.Lock(), ""
        self._text, self._status = yarp.BufferedPortBottle(), yarp.RpcServer()
        self._text.setStrict()
        self._text.open("/iSpeak")
        self._status.open("/iSpeak/rpc")
        threading.Thread(target=self._speak, daemon=True).start()
        threading.Thread(target=self._answer, daemon=True).start()

    def _speak(self) -> None:
        while True:
            time.sleep(SPEAKER_PERIOD_S)
            with self._mutex:
                if message := self._text.read(False):
                    text = message.get(0).asString()
                    self._texts = [*self._texts[-99:], f"{text} | {self._options}" if self._options else text]
                    self._said.put(self._texts)
                    time.sleep(CHARACTER_S * len(text))

    def _answer(self) -> None:
        while True:
            question, reply = yarp.Bottle(), yarp.Bottle()
            if self._status.read(question, True):
                with self._mutex:
                    status = "speaking" if self._text.getPendingReads() else "quiet"
                words = [question.get(place).asString() for place in range(question.size())]
                if words[:2] == ["set", "opt"] and words[2:]:
                    self._options = words[2]
                    reply.addString("ack")
                else:
                    reply.addString(status if question.get(0).toString() == "stat" else "nack")
                self._status.reply(reply)
