import itertools
import math

import numpy as np
import pytest

from perception.speech.transducer import Lattice


class Toy:
    """Two tokens and a blank, with random chances that depend on the frame and on the tokens so far."""

    blank, durations = 2, (0, 1, 2)

    def predict(self, token, memory):
        memory = (*(memory or ()), token)
        return np.array(memory), memory

    def join(self, frames, prediction):
        rows = [np.random.default_rng([int(frame), *prediction]).dirichlet([2, 2, 6], 2) for frame in frames]
        return np.array(rows, np.float32)[:, 0], np.array(rows, np.float32)[:, 1]


def by_every_alignment(tokens, frames, frame=0, done=()):
    if frame >= frames:
        return float(not tokens)
    (chances,), (lasting,) = Toy().join([frame], np.array((2, *done)))
    total = 0.0
    for duration, share in zip(Toy.durations, lasting, strict=True):
        total += chances[2] * share * by_every_alignment(tokens, frames, frame + max(1, duration), done)
        if tokens:
            later = by_every_alignment(tokens[1:], frames, frame + duration, (*done, tokens[0]))
            total += chances[tokens[0]] * share * later
    return total


def texts(longest):
    return [text for length in range(longest + 1) for text in itertools.product((0, 1), repeat=length)]


@pytest.mark.parametrize("tokens", [(), (1,), (0, 1), (1, 1, 0)])
def test_a_likelihood_is_the_sum_over_every_alignment(tokens):
    found = math.exp(Lattice(Toy(), np.arange(5)).likelihood(tokens))
    assert found == pytest.approx(by_every_alignment(tokens, 5), 1e-3)


def test_the_likelihoods_of_all_texts_sum_to_one():
    lattice = Lattice(Toy(), np.arange(3))
    assert sum(math.exp(lattice.likelihood(text)) for text in texts(6)) == pytest.approx(1, abs=1e-3)


def test_the_search_finds_the_likeliest_text_of_the_tokens_and_the_length_allowed():
    lattice = Lattice(Toy(), np.arange(8))
    assert lattice.search(np.array([True, True]), 8)[0][1] == max(texts(5), key=lattice.likelihood)
    assert lattice.search(np.array([False, True]), 8, shortest=3)[0][1] == (1, 1, 1)
