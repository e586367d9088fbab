"""Text to sound: by Piper where a language has a voice, and otherwise by eSpeak NG."""

import io
import json
import logging
import re
import socket
import struct
import subprocess
import sys
import wave
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import soxr

from perception.errors import InputError
from perception.speech.sound import Sound

log = logging.getLogger(__name__)
RATE = 22_050
PATIENCE_S = 30.0
ESPEAK_WORDS_A_MINUTE = 170
_HEADER = struct.Struct("<II")
_SENTENCE_END = re.compile(r"(?:(?<=[^\W\d_]{3}\.)|(?<=[?!])) ")
"""Not the stop of an ordinal or of a short abbreviation."""
_PAUSE: Sound = np.zeros(round(0.15 * RATE), np.int16)
_BRACKETS = str.maketrans("[]", "()")


class VoiceError(InputError):
    """An engine is missing, or cannot speak."""


def plain(text: str) -> str:
    """Both engines take `[[…]]` for phonemes, and control characters for commands."""
    visible = "".join(c if c.isprintable() else " " for c in text.replace("\N{SOFT HYPHEN}", ""))
    return " ".join(visible.translate(_BRACKETS).split())


def resampled(sound: Sound, rate: float, to: float) -> Sound:
    return np.asarray(soxr.resample(sound, rate, to), np.int16)


class Piper:
    """Its process starts at the first request, and again after it has failed."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def speak(self, text: str, model: Path, speed: float = 1.0) -> Iterator[Sound]:
        """A sentence or so at a time, each made only when it is asked for."""
        request = json.dumps({"model": str(model), "text": plain(text), "speed": speed})
        while True:
            (rate, data), request = self._ask(request), ""
            if not rate and data:
                raise VoiceError(f"{model}: Piper cannot speak with this ({data.decode().splitlines()[0]}).")
            if not rate:
                return
            yield resampled(np.frombuffer(data, "<i2"), rate, RATE)

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self._stream.close()
            self.process = None

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.settimeout(PATIENCE_S)
            command = [sys.executable, "-P", str(Path(__file__).with_name("piper_server.py"))]
            self.process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            self._stream = ours.makefile("rwb", buffering=0)
            self._replies = io.BufferedReader(self._stream)

    def _ask(self, request: str) -> tuple[int, bytes]:
        if self.process is None or self.process.poll() is not None:
            self.close()
            self._start()
        try:
            self._stream.write(f"{request}\n".encode())
            rate, size = _HEADER.unpack(self._replies.read(_HEADER.size))
            if len(data := self._replies.read(size)) < size:
                raise EOFError
        except (OSError, EOFError, struct.error) as error:
            self.close()
            raise VoiceError("Piper has stopped answering.") from error
        return rate, data


def espeak(text: str, language: str, speed: float = 1.0) -> Sound:
    pace = str(round(ESPEAK_WORDS_A_MINUTE * speed))
    command = ["espeak-ng", "--stdin", "--stdout", "-z", "-b", "1", "-s", pace, "-v", language]
    try:
        made = subprocess.run(command, input=plain(text).encode(), capture_output=True, check=True, timeout=PATIENCE_S)
    except FileNotFoundError:
        raise VoiceError(f'There is no voice for "{language}". Run `usher models`, or install espeak-ng.') from None
    except subprocess.SubprocessError:
        raise VoiceError(f'eSpeak NG cannot speak "{language}". Name a Piper voice for it as voice.piper.') from None
    if not made.stdout:
        return np.zeros(0, np.int16)
    with wave.open(io.BytesIO(made.stdout)) as file:
        return resampled(np.frombuffer(file.readframes(len(made.stdout)), "<i2"), file.getframerate(), RATE)


class Synthesiser:
    """A sentence of the `stock` texts is made only once. No other is kept, since it may hold a name."""

    def __init__(self, models: Mapping[str, Path], stock: Iterable[str] = ()) -> None:
        self._models, self._piper, self._logged = models, Piper(), set[str]()
        self._stock = {sentence for text in stock for sentence in _SENTENCE_END.split(plain(text))}
        self._made: dict[tuple[str, Path, float], list[Sound]] = {}

    def speak(self, text: str, language: str, speed: float = 1.0) -> Iterator[Sound]:
        """In pieces, at `RATE`. If Piper fails, eSpeak NG says it from the start."""
        if model := self._models.get(language):
            try:
                yield from self._by_piper(plain(text), model, speed)
                return
            except VoiceError as error:
                if str(error) not in self._logged:
                    self._logged.add(str(error))
                    log.warning("%s eSpeak NG speaks instead.", error)
        yield espeak(text, language, speed)

    def close(self) -> None:
        self._piper.close()

    def _by_piper(self, text: str, model: Path, speed: float) -> Iterator[Sound]:
        sentences = _SENTENCE_END.split(text)
        while sentences and sentences[0] in self._stock:
            key, pieces = (sentences.pop(0), model, speed), []
            for piece in self._made.get(key) or self._piper.speak(*key):
                pieces.append(piece)
                yield piece
            self._made[key] = pieces
            if sentences:
                yield _PAUSE
        if sentences:
            yield from self._piper.speak(" ".join(sentences), model, speed)
