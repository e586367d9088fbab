"""Where someone at the desk is speaking: Silero's voice detector, and the utterance that it is gathering."""

from collections import deque
from pathlib import Path
from statistics import median

import numpy as np

from perception.models import Prepared, Wheel
from perception.speech.sessions import session
from perception.speech.sound import RATE, Sound, to_floats

FRAME = 512
FRAME_S = FRAME / RATE
VOICE = ((0.7, 6.0), (0.3, 10.0))
"""A frame is a voice at the desk with either pair: a probability of speech, and decibels over the room.

Silero alone also fires on the talk in the background, and doubts a short word that is said over it.
"""
CERTAIN, GOING_ON = 0.9, 0.55
"""Probabilities: that needs nothing else while the room is unknown, and that carries a stretch of voice on."""
LEAD_S, TAIL_S = 0.35, 0.16
"""What the recogniser is given before the first sure frame and after the last. More noise only misleads it."""
PREPARED = Prepared("the voice detector", "silero-vad-6.3")
_WHEEL = Wheel("silero_vad-6.3-py3-none-any.whl", "4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90")
_CONTEXT, _LEAST_SURE, _LEAST_ROOM = 64, 3, 12
_LEAD, _TAIL, _ROOM = (round(seconds / FRAME_S) for seconds in (LEAD_S, TAIL_S, 6.0))


class Silero:
    def __init__(self) -> None:
        self._session = session(PREPARED.checked() / "silero.onnx")
        self._state, self._samples = np.zeros((2, 1, 128), np.float32), np.zeros(_CONTEXT, np.float32)

    def __call__(self, frame: Sound) -> float:
        """The probability of speech in the stream's next frame."""
        self._samples = np.concatenate([self._samples[-_CONTEXT:], to_floats(frame)])
        inputs = {"input": self._samples[None], "state": self._state, "sr": np.array(RATE)}
        probability, self._state = self._session.run(None, inputs)
        return float(probability[0, 0])


class UtteranceBuffer:
    """Holds the sound of the utterance under way, and otherwise only its lead."""

    def __init__(self) -> None:
        self.began: float | None = None
        """None until someone speaks."""
        self.ended = 0.0
        """When they were last heard."""
        self.voiced_s = 0.0
        self._certain = 0
        self.is_within_echo = True
        """All of it came while the desk was speaking."""
        self._frames: list[Sound] = []
        self._voiced_frames = 0
        self._room = deque[float](maxlen=_ROOM)
        self._sure: list[float] = []
        """When each sure frame of this stretch began."""

    @property
    def sound(self) -> Sound:
        return np.concatenate(self._frames[: self._voiced_frames + _TAIL])

    @property
    def is_certain(self) -> bool:
        """Silero has been certain of more than a scrap of it."""
        return self._certain >= _LEAST_SURE

    @property
    def may_resume(self) -> bool:
        """A stretch has begun that is too short to judge."""
        return 0 < len(self._sure) < _LEAST_SURE

    def preview(self, sound: Sound) -> None:
        """A file may begin with its first word, so the room is guessed from the quietest of what is to come."""
        if not self._room and (count := len(sound) // FRAME) >= _LEAST_ROOM:
            powers = sound[: count * FRAME].reshape(count, FRAME).var(axis=1)
            self._room.extend([float(np.percentile(powers, 20))] * 2 * _LEAST_ROOM)

    def take(self, t: float, frame: Sound, probability: float, *, is_cancelled: bool = False) -> None:
        """`t` is the frame's end. The echo canceller hushes the room, and leaves scraps of voice."""
        self._frames.append(frame)
        if self._is_voice(power := float(frame.var()), probability) and (probability >= CERTAIN or not is_cancelled):
            self._sure.append(t - FRAME_S)
        elif probability < GOING_ON:
            self._room.extend(() if is_cancelled else [power])
            self._sure.clear()
        if len(self._sure) >= _LEAST_SURE and t - self._sure[-1] < TAIL_S:
            self.is_within_echo = is_cancelled and (self.began is None or self.is_within_echo)
            self._certain += probability >= CERTAIN
            self.began = self._sure[0] if self.began is None else self.began
            self.ended, self._voiced_frames = t, len(self._frames)
            self.voiced_s += FRAME_S
        elif self.began is None:
            del self._frames[: -_LEAD - len(self._sure)]

    def clear(self) -> None:
        """Drop the utterance, and keep what is known of the room."""
        del self._frames[: self._voiced_frames]
        self._sure.clear()
        self.began, self.voiced_s, self._certain, self._voiced_frames = None, 0.0, 0, 0

    def forget(self) -> None:
        """Drop the lead too."""
        self.clear()
        self._frames.clear()

    def _is_voice(self, power: float, probability: float) -> bool:
        if len(self._room) < _LEAST_ROOM:
            return probability >= CERTAIN
        return any(probability >= least and power > median(self._room) * 10 ** (db / 10) for least, db in VOICE)


def fetch(source: Path | None, into: Path) -> None:
    _WHEEL.unpack({"silero.onnx": "silero_vad/data/silero_vad_16k_op15.onnx"}, source, into)
