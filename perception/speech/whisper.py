"""OpenAI's Whisper, run by CTranslate2, for a site whose language Parakeet does not know."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from perception.errors import InputError
from perception.speech.features import mel_power
from perception.speech.sound import RATE, Sound, to_floats

_SAMPLES = 30 * RATE
"""As in its training. Less would be quicker, but then it may repeat itself."""
_WINDOW = np.hanning(401)[:-1].astype(np.float32)
_TOKENS_PER_S = 10


class Whisper:
    def __init__(self, folder: Path, languages: Sequence[str]) -> None:
        self.network = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=1)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.languages = languages
        known = self.tokenizer.get_vocab() if self.network.is_multilingual else {"<|en|>"}
        if unknown := [code for code in languages if f"<|{code}|>" not in known]:
            raise InputError(f'speech.model does not know the language "{unknown[0]}"; choose a model that does.')

    def hear(self, sound: Sound) -> "WhisperHypotheses":
        samples = np.pad(to_floats(sound), (0, _SAMPLES))[:_SAMPLES]
        power = mel_power(np.pad(samples, len(_WINDOW) // 2, "reflect"), _WINDOW, self.network.n_mels)[:-1]
        features = np.log10(power.clip(1e-10))
        features = np.ascontiguousarray((features.clip(features.max() - 8) + 4).T[None] / 4)
        encoded = self.network.encode(ctranslate2.StorageView.from_array(features))
        return WhisperHypotheses(self, encoded, len(sound) / RATE)


class WhisperHypotheses:
    def __init__(self, model: Whisper, encoded: Any, seconds: float) -> None:
        self._network, self._tokenizer, self._encoded = model.network, model.tokenizer, encoded
        self._longest = round(_TOKENS_PER_S * (seconds + 1))
        tasks = [[f"<|{code}|>", "<|transcribe|>"] if model.network.is_multilingual else [] for code in model.languages]
        openings: list[list[Any]] = [
            [model.tokenizer.token_to_id(one) for one in ("<|startoftranscript|>", *task)] for task in tasks
        ]
        self._opening = max(openings, key=self._chance_of_language) if len(openings) > 1 else openings[0]

    def best(self, characters: str | None = None, width: int = 3, shortest: int = 0) -> list[tuple[float, str]]:
        """Only the greedy reading. One that runs on without end is no reading."""
        prompt = [*self._opening, self._tokenizer.token_to_id("<|notimestamps|>")]
        (result,) = self._network.generate(
            self._encoded, [prompt], beam_size=1, max_length=2 * self._longest, length_penalty=0, return_scores=True
        )
        tokens = result.sequences_ids[0]
        text = self._tokenizer.decode(tokens).strip() if len(tokens) < self._longest else ""
        fits = len(tokens) >= shortest and (not characters or re.fullmatch(f"[{characters}]+", text))
        return [(result.scores[0], text)] if fits else []

    def likelihood(self, text: str, floor: float = -math.inf) -> float:
        tokens = self._tokenizer.encode(f" {text}", add_special_tokens=False).ids
        (aligned,) = self._network.align(self._encoded, self._opening, [tokens], 2 * self._encoded.shape[1])
        return float(np.log(np.clip(aligned.text_token_probs, 1e-30, 1)).sum())

    def _chance_of_language(self, opening: list[int]) -> float:
        (chances,) = self._network.detect_language(self._encoded)
        return float(dict(chances)[self._tokenizer.id_to_token(opening[1])])
