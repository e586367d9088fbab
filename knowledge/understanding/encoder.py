"""The multilingual sentence model (Reimers and Gurevych 2020): a BERT of twelve layers, run in NumPy.

Its weights are mapped from disk, so it loads at once, and only the rows of the words that are heard take up memory.
"""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from perception.models import Prepared, Published

Floats = NDArray[np.float32]

PUBLISHED = Published(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "sentencepiece.bpe.model": "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    },
)
PREPARED = Prepared("the sentence model", "sentence-encoder-1")
WIDTH, LAYERS, HEADS = 384, 12, 12
_START, _END, _UNKNOWN = 0, 2, 3
_LONGEST_WORD, _LONGEST_SENTENCE = 10, 510
"""Pieces."""
_BATCH = 24
_PARTS = {
    "mix": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mixed": ("attention.output.dense",),
    "mixed_norm": ("attention.output.LayerNorm",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
    "norm": ("output.LayerNorm",),
}


@dataclass(frozen=True)
class Encoded:
    states: Floats
    """By layer (0 is the embeddings), piece and dimension. The first and last pieces mark the sentence's ends."""
    starts: list[int]
    """The first piece of each word, and then the end mark."""

    @property
    def embedding(self) -> Floats:
        """The publisher's sentence embedding, of unit length."""
        mean: Floats = self.states[-1].mean(axis=0)
        unit: Floats = mean / np.linalg.norm(mean)
        return unit

    def words(self, layer: int) -> Floats:
        sums = np.add.reduceat(self.states[layer], self.starts)[:-1]
        means: Floats = (sums / np.diff(self.starts)[:, None]).astype(np.float32)
        return means


@lru_cache(1)
def _tokeniser(path: Path) -> SentencePieceProcessor:
    """One for the process, since it takes a third of a second and 50 MB."""
    return SentencePieceProcessor(model_file=str(path))


class Encoder:
    def __init__(self) -> None:
        folder = PREPARED.checked()
        self._pieces = _tokeniser(folder / "pieces.model")
        self._weights = {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")}
        self._pieces_of = lru_cache(1 << 14)(self._likeliest_pieces)

    def stream(self, sentences: Sequence[Sequence[str]]) -> Iterator[Encoded]:
        for at in range(0, len(sentences), _BATCH):
            yield from self.encode(sentences[at : at + _BATCH])

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoded]:
        """Each sentence is a list of words. They go through the layers together, end to end, with no padding."""
        pieces = [[self._pieces_of(word.lower()) for word in words[:_LONGEST_SENTENCE]] for words in sentences]
        pieces = [_shortened(words) for words in pieces]
        rows = [[_START, *(piece for word in words for piece in word), _END] for words in pieces]
        weights, lengths = self._weights, [len(row) for row in rows]
        places = np.concatenate([np.arange(length) for length in lengths])
        states = np.empty((LAYERS + 1, len(places), WIDTH), np.float32)
        states[0] = _normalised(weights["pieces"][np.concatenate(rows)] + weights["places"][places], *weights["first"])
        for layer in range(LAYERS):
            states[layer + 1] = self._layer(layer, states[layer], lengths)
        return [
            Encoded(part, np.cumsum([1, *map(len, words)]).tolist())
            for part, words in zip(np.split(states, np.cumsum(lengths)[:-1], axis=1), pieces, strict=True)
        ]

    def _likeliest_pieces(self, word: str) -> list[int]:
        """In whichever case the model knows the word best, since capitals cannot be heard and are seldom typed."""
        spellings = [self._pieces.encode(spelling) for spelling in (word, word.capitalize())]
        if not word[0].isalnum():
            spellings = [[self._pieces.piece_to_id(word)]]
        best = max(spellings, key=lambda pieces: sum(map(self._pieces.get_score, pieces)))
        # The model numbers its pieces one higher than SentencePiece does.
        return [piece + 1 if piece else _UNKNOWN for piece in best[:_LONGEST_WORD]] or [_UNKNOWN]

    def _layer(self, layer: int, x: Floats, lengths: list[int]) -> Floats:
        def part(name: str) -> tuple[Floats, Floats]:
            return self._weights[f"{name}.weight"][layer], self._weights[f"{name}.bias"][layer]

        def linear(name: str, x: Floats) -> Floats:
            weight, bias = part(name)
            y = x @ weight
            y += bias
            return y

        x = _normalised(x + linear("mixed", _attention(linear("mix", x), lengths)), *part("mixed_norm"))
        return _normalised(x + linear("narrow", _gelu(linear("widen", x))), *part("norm"))


def _shortened(words: list[list[int]]) -> list[list[int]]:
    most = _LONGEST_SENTENCE // max(len(words), 1)
    return words if sum(map(len, words)) <= _LONGEST_SENTENCE else [pieces[:most] for pieces in words]


def _attention(mix: Floats, lengths: list[int]) -> Floats:
    """Within each sentence. Neighbours of one length are taken at once."""
    parts, at = [], 0
    for length, run in groupby(lengths):
        size = length * len(list(run))
        query, key, value = mix[at : at + size].reshape(-1, length, 3, HEADS, WIDTH // HEADS).transpose(2, 0, 3, 1, 4)
        scores = query @ key.swapaxes(-1, -2) * (WIDTH // HEADS) ** -0.5
        scores = np.exp(scores - scores.max(axis=-1, keepdims=True))
        parts.append((scores @ value / scores.sum(axis=-1, keepdims=True)).swapaxes(1, 2).reshape(size, WIDTH))
        at += size
    return np.concatenate(parts)


def _normalised(x: Floats, scale: Floats, shift: Floats) -> Floats:
    x -= x.mean(axis=-1, keepdims=True)
    x /= np.sqrt(np.einsum("ij,ij->i", x, x) / WIDTH + 1e-12)[:, None]
    x *= scale
    x += shift
    return x


def _gelu(x: Floats) -> Floats:
    """Hendrycks and Gimpel's tanh form, in place: the exact one would take as long as all the products."""
    y = x * x
    y *= 0.0356774
    y += 0.7978846
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def convert(source: Path | None, folder: Path) -> None:
    """Write the published files, from `source` or else from the publisher, as `Encoder` reads them."""
    files = PUBLISHED.files(source)
    shutil.copyfile(files["sentencepiece.bpe.model"], folder / "pieces.model")
    with safe_open(files["model.safetensors"], "np") as published:
        get = published.get_tensor
        np.save(folder / "pieces", get("embeddings.word_embeddings.weight").astype(np.float16))
        first_segment = get("embeddings.token_type_embeddings.weight")[0]
        np.save(folder / "places", get("embeddings.position_embeddings.weight") + first_segment)
        np.save(folder / "first", [get("embeddings.LayerNorm.weight"), get("embeddings.LayerNorm.bias")])
        for name, parts in _PARTS.items():
            for kind in ("weight", "bias"):
                layers = [[get(f"encoder.layer.{layer}.{part}.{kind}") for part in parts] for layer in range(LAYERS)]
                stacked = np.stack([np.concatenate(layer).T for layer in layers])
                np.save(folder / f"{name}.{kind}.npy", np.ascontiguousarray(stacked))
