"""Synthesised visitors, and the noise of a lobby."""

import io
import os
import subprocess
import wave
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from perception.speech.vad import RATE

Samples = NDArray[np.float64]
LEVEL = 2000.0
"""The root mean square of every utterance, from its first word to its last."""
CHATTER = (
    "did you watch the match last night",
    "I think the train was late again this morning",
    "we should get some coffee before the meeting",
    "she said the report would be ready by Friday",
    "can you send me the slides when you get back",
    "it has been raining all week",
    "my sister is coming to stay on Sunday",
    "he never answers his phone after lunch",
    "they moved the whole team to the third floor",
    "I left my keys in the car",
    "I am going to see a film with Daniel tonight",
    "let me check my calendar and get back to you",
)


def spoken(text: str, voice: str, pace: int = 165) -> Samples:
    """`voice` is one of eSpeak NG's, or a Piper voice's .onnx file. `pace` is in words a minute, for eSpeak NG."""
    if voice.endswith(".onnx"):
        chunks = list(_piper(voice).synthesize(text))
        rate, sound = chunks[0].sample_rate, np.concatenate([chunk.audio_float_array for chunk in chunks])
    else:
        command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(pace)]
        made = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
        with wave.open(io.BytesIO(made.stdout)) as file:
            rate, sound = file.getframerate(), np.frombuffer(file.readframes(60 * file.getframerate()), np.int16)
    sound = resample_poly(sound.astype(float), RATE, rate)
    audible = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return _at(LEVEL, sound[audible[0] : audible[-1]])


@cache
def noise(snr_db: float) -> Samples:
    """Twenty seconds of pink noise above 50 Hz."""
    size = 20 * RATE
    spectrum, hertz = np.fft.rfft(np.random.default_rng(0).normal(size=size)), np.fft.rfftfreq(size, 1 / RATE)
    sound = np.fft.irfft(spectrum * (hertz > 50) / np.sqrt(hertz + 1))
    return _at(LEVEL * 10 ** (-snr_db / 20), sound)


def _at(level: float, sound: Samples) -> Samples:
    scaled: Samples = sound * level / np.sqrt(np.mean(sound**2))
    return scaled


@cache
def _piper(path: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice

    return PiperVoice.load(path)
