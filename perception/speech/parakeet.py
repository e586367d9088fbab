"""NVIDIA's Parakeet TDT, run by ONNX Runtime."""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from perception.speech.features import HOP, mel_power
from perception.speech.sessions import session
from perception.speech.sound import Floats, Sound, to_floats
from perception.speech.transducer import Lattice, Tokens

_WINDOW = np.pad(np.hanning(400), 56).astype(np.float32)
_MARGIN = 3 * HOP
"""Samples of silence at each end. With them it less often takes a noisy utterance for mere noise."""
_SCRIPTS = {"\u0370-\u03ff\u1f00-\u1fff": ("el",), "\u0400-\u04ff": ("bg", "ru", "uk")}


class Parakeet:
    def __init__(self, folder: Path, languages: Sequence[str]) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.blank: int = config["blank_token_id"]
        self.durations: Sequence[int] = config["durations"]
        self._sizes = config["encoder_config"]
        self._no_memory = np.zeros((2 * config["num_decoder_layers"], config["decoder_hidden_size"]), np.float32)
        self._encoder, self._predictor, self._joint = (
            session(folder / f"{part}.onnx") for part in ("encoder", "predictor", "joint")
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.made_of = cache(self._made_of)
        # It cannot be told the language, but it can be kept from the alphabets of those that the desk does not speak.
        foreign = "".join(letters for letters, users in _SCRIPTS.items() if not set(users) & set(languages))
        self.writing = f"^<{foreign}"

    def hear(self, sound: Sound) -> "ParakeetHypotheses":
        return ParakeetHypotheses(self, self.encode(sound))

    def encode(self, sound: Sound) -> Floats:
        samples = np.pad(to_floats(sound), _MARGIN)
        samples[1:] -= 0.97 * samples[:-1]
        power = mel_power(np.pad(samples, len(_WINDOW) // 2), _WINDOW, self._sizes["num_mel_bins"])
        features = np.log(power[: len(samples) // HOP] + np.float32(2**-24))
        features = (features - features.mean(axis=0)) / (features.std(axis=0, ddof=1) + np.float32(1e-5))
        count, width = math.ceil(len(features) / 8), self._sizes["hidden_size"]
        angles = np.outer(np.arange(count - 1, -count, -1), 1e4 ** -(np.arange(0, width, 2) / width))
        positions = np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(-1, width).astype(np.float32)
        distances = np.tile(
            count - 1 - np.subtract.outer(*[np.arange(count)] * 2), (self._sizes["num_attention_heads"], 1, 1)
        )
        (frames,) = self._encoder.run(None, {"features": features, "positions": positions, "distances": distances})
        return np.asarray(frames)

    def predict(self, token: int, memory: Any) -> tuple[Floats, Any]:
        inputs = {"token": np.array([token]), "memory": self._no_memory if memory is None else memory}
        prediction, memory = self._predictor.run(None, inputs)
        return prediction, memory

    def join(self, frames: Floats, prediction: Floats) -> tuple[Floats, Floats]:
        tokens, durations = self._joint.run(None, {"frames": frames, "prediction": prediction})
        return tokens, durations

    def tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def text(self, tokens: Tokens) -> str:
        return str(self._tokenizer.decode(tokens)).strip()

    def _made_of(self, characters: str) -> NDArray[np.bool_]:
        """Which tokens hold nothing else. `characters` is the inside of a regular expression's brackets."""
        pattern = re.compile(f"[{characters}]+")
        pieces = (str(self._tokenizer.id_to_token(token)).replace("\u2581", " ") for token in range(self.blank))
        return np.array([bool(pattern.fullmatch(piece)) for piece in pieces])


class ParakeetHypotheses:
    def __init__(self, model: Parakeet, frames: Floats) -> None:
        self._model, self._lattice = model, Lattice(model, frames)

    def best(self, characters: str | None = None, width: int = 3, shortest: int = 0) -> list[tuple[float, str]]:
        found = self._lattice.search(self._model.made_of(characters or self._model.writing), width, shortest)
        return [(score, self._model.text(tokens)) for score, tokens in found]

    def likelihood(self, text: str, floor: float = -math.inf) -> float:
        return self._lattice.likelihood(self._model.tokens(text), floor)
