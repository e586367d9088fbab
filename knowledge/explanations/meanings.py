"""The sentence model's view of a question's words, and of the ontology's.

The ontology's take some seconds to encode, so they are kept beside the model. Nothing that anyone said is stored.
"""

import os
import zipfile
from contextlib import suppress
from functools import cache, lru_cache
from tempfile import NamedTemporaryFile

import numpy as np

from knowledge.understanding.encoder import PREPARED, WIDTH, Encoder, Floats


@cache
def _encoder() -> Encoder:
    return Encoder()


@lru_cache(maxsize=256)
def encoded(texts: tuple[str, ...]) -> tuple[Floats, list[int]]:
    """A unit vector for each, and how many pieces the model cut it into. A common word is one piece."""
    found = [(one.embedding, one.starts[-1] - 1) for one in _encoder().stream([text.split() for text in texts])]
    return np.array([vector for vector, _ in found], np.float32).reshape(-1, WIDTH), [pieces for _, pieces in found]


@lru_cache(maxsize=2)
def of_wording(texts: tuple[str, ...]) -> Floats:
    path, kept = PREPARED.path.with_name(f"{PREPARED.name}-wording.npz"), {}
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        kept = dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
    if missing := sorted(set(texts) - set(kept), key=len):
        kept |= dict(zip(missing, encoded(tuple(missing))[0], strict=True))
        with suppress(OSError), NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.savez(draft, texts=list(kept), vectors=list(kept.values()))
            draft.flush()
            os.chmod(draft.name, 0o644)
            os.replace(draft.name, path)
    return np.array([kept[text] for text in texts], np.float32).reshape(-1, WIDTH)
