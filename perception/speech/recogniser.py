"""The recogniser that a site names: fetching it, preparing it and loading it."""

import hashlib
import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from perception.models import ModelError, Prepared, Published
from perception.speech import vad
from perception.speech.settings import PARAKEET
from perception.speech.sound import Sound

_PINNED = {
    PARAKEET: Published(
        PARAKEET,
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
        {
            "config.json": "e747b85e1bdfd300c8b8ac63bac8dd5221f8fe9bc275b48d06c735fcd6971b6e",
            "tokenizer.json": "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
            "model.safetensors": "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
        },
    )
}
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_KINDS = ("parakeet_tdt", "whisper")
_METHOD = 1
"""Raise it with any change to how a model is prepared."""


class Hypotheses(Protocol):
    """What one utterance may have said. Every score is the natural logarithm of a probability."""

    def best(self, characters: str | None = None, width: int = 3, shortest: int = 0) -> list[tuple[float, str]]:
        """The likeliest texts, best first, of at least `shortest` tokens.

        `characters` are those allowed, as they would stand in a regular expression's brackets.
        """

    def likelihood(self, text: str, floor: float = -math.inf) -> float:
        """Of just this text. It may be minus infinity where it is under `floor`."""


class Recogniser(Protocol):
    def hear(self, sound: Sound) -> Hypotheses: ...


def prepared(model: str | Path) -> Prepared:
    """`model` is a name on Hugging Face, or a folder."""
    weights = Path(model, "model.safetensors")
    stamp = weights.stat().st_mtime_ns if isinstance(model, Path) and weights.exists() else ""
    digest = hashlib.sha256(f"{_METHOD} {model} {stamp}".encode()).hexdigest()[:8]
    return Prepared(f"the recogniser {model}", f"{re.sub(r'[^a-z0-9.]+', '-', Path(model).name.lower())}-{digest}")


def prepare(model: str | Path, source: Path | None = None, *, thorough: bool = False) -> None:
    """Fetch and convert whatever is missing or damaged. `source` is a folder with the published files."""
    vad.PREPARED.ensure(partial(vad.fetch, source), thorough=thorough)
    prepared(model).ensure(partial(_convert, model, source), thorough=thorough)


def load(model: str | Path, languages: Sequence[str]) -> Recogniser:
    """It fetches nothing, and raises `ModelError` unless `prepare` has had this model."""
    folder = prepared(model).checked()
    if (folder / "encoder.onnx").exists():
        from perception.speech.parakeet import Parakeet

        return Parakeet(folder, languages)
    from perception.speech.whisper import Whisper

    return Whisper(folder, languages)


def _convert(model: str | Path, source: Path | None, into: Path) -> None:
    from safetensors import SafetensorError

    from perception.speech import parakeet_export, whisper_export

    if source and isinstance(model, str):
        source = source / Path(model).name
    try:
        # The settings come first, so that no weights are fetched for a model that cannot be run.
        kind = json.loads(_file(model, "config.json", source).read_bytes())["model_type"]
        if kind not in _KINDS:
            raise ModelError(f'speech.model: {model} is a "{kind}" model; choose a Parakeet TDT or a Whisper.')
        files: Mapping[str, Path] = {name: _file(model, name, source) for name in _FILES}
        (whisper_export if kind == "whisper" else parakeet_export).export(files, into)
    except (KeyError, TypeError, json.JSONDecodeError, SafetensorError) as error:
        raise ModelError(f"speech.model: the files of {model} are damaged, or not in Transformers' format.") from error


def _file(model: str | Path, name: str, source: Path | None) -> Path:
    if isinstance(model, Path):
        if not (model / name).is_file():
            raise ModelError(f"speech.model: {model / name} is missing.")
        return model / name
    published = _PINNED.get(model) or Published(model, "main", dict.fromkeys(_FILES))
    return published.file(name, source)
