"""The likelihood of words under a token-and-duration transducer (Xu et al. 2023), summed over their alignments.

At each frame the model emits a token or a blank, and moves on by one of a few durations. The forward probabilities of
each prefix are computed once, so texts that begin alike share their work.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from perception.speech.sound import Floats

Tokens = tuple[int, ...]
_NEGLIGIBLE = 1e-5
"""Of a prefix's probability. Frames that it reaches with less are not visited."""
_STRIDE = 6
"""Frames that go through the joint together."""
_TABLES_KEPT = 16
"""Each has every token's chance at each frame, which in a long noise comes to megabytes."""
_LEAST = 1e-300


class Transducer(Protocol):
    blank: int
    durations: Sequence[int]

    def predict(self, token: int, memory: Any) -> tuple[Floats, Any]:
        """The start of a text is the blank, with no memory."""

    def join(self, frames: Floats, prediction: Floats) -> tuple[Floats, Floats]:
        """For each frame, the probability of each token and of each duration."""


@dataclass(frozen=True)
class Prefix:
    log_probability: float
    """That the text begins so."""
    following: NDArray[np.float64]
    """The probability of each next token, given that. The blank's is that of the text's end."""
    prediction: Floats
    memory: Any
    frames: list[int]
    """Where the next token may be emitted. The last two fields have a row for each."""
    reached: NDArray[np.float64]
    durations: Floats


class Lattice:
    def __init__(self, model: Transducer, frames: Floats) -> None:
        self._model, self._frames = model, frames
        self._tables: dict[Tokens, Floats] = {}
        arriving = np.zeros(len(frames) + max(model.durations) + 1)
        arriving[0] = 1.0
        self._prefixes = {Tokens(): self._spread((), 0.0, arriving, *model.predict(model.blank, None))}

    def prefix(self, tokens: Tokens) -> Prefix:
        if tokens not in self._prefixes:
            before, token = self.prefix(tokens[:-1]), tokens[-1]
            arriving = np.zeros(len(self._frames) + max(self._model.durations) + 1)
            emitted = before.reached * self._chances(tokens[:-1])[:, token] if before.frames else before.reached
            ends = np.add.outer(np.array(before.frames, int), self._model.durations)
            np.add.at(arriving, ends, emitted[:, None] * before.durations)
            total = max(arriving.sum(), _LEAST)
            self._prefixes[tokens] = self._spread(
                tokens,
                before.log_probability + math.log(total),
                arriving / total,
                *self._model.predict(token, before.memory),
            )
        return self._prefixes[tokens]

    def likelihood(self, tokens: Tokens, floor: float = -math.inf) -> float:
        """The logarithm of the probability of just this text, or minus infinity as soon as that is under `floor`."""
        for length, token in enumerate((*tokens, self._model.blank)):
            prefix = self.prefix(tokens[:length])
            score = prefix.log_probability + math.log(max(prefix.following[token], _LEAST))
            if score < floor:
                return -math.inf
        return score

    def search(self, allowed: NDArray[np.bool_], width: int, shortest: int = 0) -> list[tuple[float, Tokens]]:
        """The likeliest texts of the allowed tokens, best first. It follows up to `width` prefixes at a time."""
        live, ended = [Tokens()], list[tuple[float, Tokens]]()
        choices, beam = np.flatnonzero(allowed), width + 1
        while live and len(live[0]) <= 2 * len(self._frames):
            longer = []
            for tokens in live:
                prefix = self.prefix(tokens)
                ended += [(self.likelihood(tokens), tokens)] if len(tokens) >= shortest else []
                scores = prefix.log_probability + np.log(prefix.following[choices] + _LEAST)
                best = np.argpartition(-scores, min(width, len(scores) - 1))[:width]
                longer += [(float(scores[at]), (*tokens, int(choices[at]))) for at in best]
            longer.sort(reverse=True)
            least = max(longer[0][0] - beam, max(ended)[0] - beam / 2 if ended else -math.inf)
            live = [tokens for score, tokens in longer[:width] if score > least]
        return sorted(ended, reverse=True)

    def _chances(self, tokens: Tokens) -> Floats:
        if tokens not in self._tables:
            prefix = self._prefixes[tokens]
            self._keep(tokens, self._model.join(self._frames[prefix.frames], prefix.prediction)[0])
        return self._tables[tokens]

    def _keep(self, tokens: Tokens, table: Floats) -> None:
        self._tables[tokens] = table
        if len(self._tables) > _TABLES_KEPT:
            del self._tables[next(iter(self._tables))]

    def _spread(
        self, text: Tokens, log_probability: float, at: NDArray[np.float64], prediction: Floats, memory: Any
    ) -> Prefix:
        """Carry the probability of being `at` each frame forward over blanks."""
        model, end = self._model, len(self._frames)
        frames: list[int] = []
        emitted, durations = [np.empty((0, model.blank + 1), np.float32)], [np.empty((0, len(model.durations)), "f")]
        # A blank always moves on.
        steps = [max(1, duration) for duration in model.durations]
        start = 0
        while len(ahead := np.flatnonzero(at[start:end] > _NEGLIGIBLE)):
            visited = range(start + ahead[0], start := min(start + ahead[0] + _STRIDE, end))
            tokens, lasting = model.join(self._frames[visited.start : visited.stop], prediction)
            for frame, blank, shares in zip(visited, tokens[:, model.blank].tolist(), lasting.tolist(), strict=True):
                for step, share in zip(steps, shares, strict=True):
                    at[frame + step] += at[frame] * blank * share
            frames += visited
            emitted.append(tokens)
            durations.append(lasting)
        self._keep(text, table := np.concatenate(emitted))
        following = (at[frames].astype(np.float32) @ table).astype(float)
        following[model.blank] = at[end:].sum()
        return Prefix(log_probability, following, prediction, memory, frames, at[frames], np.concatenate(durations))
