import numpy as np
import pytest

from perception.speech.vad import BLOCK, BLOCK_S, END_S, RATE, VoiceActivityDetector


def hiss(seconds, level):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE))


def with_voice(room, start_s, seconds):
    t = np.arange(round(seconds * RATE)) / RATE
    room[round(start_s * RATE) :][: len(t)] += sum(900 * np.sin(2 * np.pi * 180 * k * t) for k in range(1, 12))
    return room


def ends_s(sound):
    gate, ends = VoiceActivityDetector(), []
    for number, block in enumerate(sound.astype(np.int16).reshape(-1, BLOCK), 1):
        gate.take(block)
        ends += [number * BLOCK_S] * gate.ended
    return ends


@pytest.mark.parametrize("level", [0, 30, 600])
def test_an_utterance_ends_once_and_soon_after_its_last_word_in_any_noise(level):
    sound = with_voice(with_voice(hiss(6, level), 2.0, 0.6), 2.9, 0.5)
    assert ends_s(sound) == [pytest.approx(3.4 + END_S, abs=0.06)]


@pytest.mark.parametrize("level", [0, 30, 3000])
def test_noise_and_a_click_are_no_utterance(level):
    sound = hiss(10, level)
    sound[5 * RATE + 100] = 15_000
    assert ends_s(sound) == []


def test_a_fan_that_starts_up_does_not_deafen_the_gate():
    sound = np.concatenate([hiss(3, 30), with_voice(hiss(22, 500), 19.0, 1.0)])
    assert ends_s(sound)[-1] == pytest.approx(23 + END_S, abs=0.06)
