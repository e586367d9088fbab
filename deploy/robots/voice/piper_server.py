"""Piper, run as a program of its own because it is licensed under the GPL. This imports nothing of Usher.

A line of JSON on standard input gives a `model`, a `text` and a `speed`, and an empty line asks for more of it. Each is
answered with a sample rate, a number of bytes, and that many bytes of 16-bit sound. A rate of 0 means that there is no
more. Bytes that follow it say what went wrong.
"""

import functools
import json
import logging
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PEAK = 26_000
PAUSE_S = 0.15
SHORTEST_CLAUSE = 12
"""In phonemes. What follows a shorter one might not be ready by its end."""


@functools.cache
def _voice(model: str) -> Any:
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 2, False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
    return PiperVoice(onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]), config)


def _pieces(sentences: list[list[str]]) -> Iterator[tuple[list[str], float]]:
    """Each with the pause after it. The first clause goes alone, since nothing is heard until it is made."""
    for number, phonemes in enumerate(sentences):
        if not number and "," in phonemes[SHORTEST_CLAUSE:-SHORTEST_CLAUSE]:
            after = phonemes.index(",", SHORTEST_CLAUSE) + 1
            yield phonemes[:after], 0.0
            phonemes = phonemes[after + 1 :]
        if phonemes:
            yield phonemes, PAUSE_S if number < len(sentences) - 1 else 0.0


def _spoken(model: str, text: str, speed: float) -> Iterator[tuple[int, bytes]]:
    try:
        from piper import SynthesisConfig

        voice = _voice(model)
        rate, pace = voice.config.sample_rate, SynthesisConfig(length_scale=voice.config.length_scale / speed)
        for phonemes, pause_s in _pieces(voice.phonemize(text)):
            audio = voice.phoneme_ids_to_audio(voice.phonemes_to_ids(phonemes), pace)
            samples = (audio * PEAK / max(abs(audio).max(), 0.05)).astype("<i2")
            yield rate, samples.tobytes() + bytes(2 * round(rate * pause_s))
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        yield 0, f"{type(error).__name__}: {error}".encode(errors="replace")


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Piper's warnings quote pieces of the text.
    logging.disable()
    sounds: Iterator[tuple[int, bytes]] = iter(())
    for line in sys.stdin:
        if line.strip():
            sounds = _spoken(**json.loads(line))
        rate, data = next(sounds, (0, b""))
        sys.stdout.buffer.write(struct.pack("<II", rate, len(data)) + data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
