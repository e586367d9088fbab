"""The path around the recogniser. A tone stands for a voice, except where the echo canceller needs a real one."""

import math
import shutil
from unittest.mock import Mock

import numpy as np
import pytest

from deploy.lab.bench._voices import as_sound, reverberant, spoken
from perception.percepts.speech import OwnVoice
from perception.speech.echo import Canceller
from perception.speech.listener import LONGEST_S, Listener
from perception.speech.sound import RATE, Played
from tests.perception.speech.scripted import Opinion


class Counting:
    """Hears one more of its words in each burst of sound."""

    def __init__(self, words):
        self.words, self.longest = words.split("|"), 0

    def hear(self, sound):
        loud = np.abs(sound[: len(sound) // 512 * 512].reshape(-1, 512)).max(axis=1) > 1000
        self.longest = max(self.longest, len(sound))
        return Opinion(" ".join(self.words[: np.count_nonzero(np.diff(loud, prepend=False) & loud)]))


def bursts(*seconds, level=3000):
    """Silence and voice in turn, over a hiss."""
    on = np.concatenate([np.full(round(length * RATE), at % 2) for at, length in enumerate(seconds)])
    return as_sound(on * level * np.sin(np.arange(len(on)) / 5) + np.random.default_rng(0).normal(0, 60, len(on)))


def listening(words, asking="opening"):
    listener = Listener(Counting(words), detector=lambda frame: 0.95 * (frame.std() > 80))
    listener.expect(asking, in_visit=True)
    return listener


def heard(listener, sound, block=320):
    """Each utterance, with when it was given."""
    ends = [(min(at + block, len(sound)) / RATE, sound[at : at + block]) for at in range(0, len(sound), block)]
    return [(t, one) for t, part in ends for one in listener.take(t, part)]


def test_an_answer_has_its_times_and_comes_half_a_second_after_its_end():
    ((t, answer),) = heard(listening("Tom Bell."), bursts(1, 0.8, 2))
    assert (answer.text, answer.listed) == ("Tom Bell.", ())
    assert (answer.began, answer.ended, t) == pytest.approx((1.0, 1.8, 2.28), abs=0.06)


@pytest.mark.parametrize("block", [97, 320, 10 * RATE])
@pytest.mark.parametrize(("words", "asking"), [("four seven one|two nine", "opening"), ("V O|G T", "spelling")])
def test_a_pause_inside_a_number_or_a_spelling_does_not_end_it(words, asking, block):
    found = heard(listening(words, asking), bursts(1, 0.8, 1.6, 0.6, 3), block)
    assert [one.text for _, one in found] == [words.replace("|", " ")]


def test_the_same_pause_ends_a_sentence():
    assert len(heard(listening("Good morning.|Tom Bell."), bursts(1, 0.8, 1.6, 0.6, 3))) == 2


def test_talk_that_does_not_stand_out_from_the_room_is_not_a_visitor():
    assert heard(listening("Yes."), bursts(1, 0.8, 2, level=100)) == []


def test_talk_without_a_pause_is_cut_and_never_piles_up():
    listener = Listener(model := Counting("Fire!"), detector=lambda frame: 0.95 * (frame.std() > 80))
    assert len(heard(listener, bursts(1, 2.2 * LONGEST_S))) == 2
    assert model.longest < (LONGEST_S + 1) * RATE


def test_nothing_is_heard_over_a_voice_that_cannot_be_cancelled():
    listener = listening("Yes.")
    listener.own_voice = OwnVoice(math.inf)
    assert heard(listener, bursts(1, 0.8, 2)) == []


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize("delay_s", [-0.03, 0.05, 0.25])
def test_the_desks_own_voice_is_cancelled_though_blocks_arrive_unevenly(delay_s):
    voice, canceller = spoken("Please say yes or no, and I will tell your host."), Canceller()
    echo = as_sound(np.pad(reverberant(voice, 12.0), (round((1 + delay_s) * RATE), 0)))
    canceller.expect(Played(101.0, as_sound(voice)))
    starts = np.arange(0, len(echo), 250)
    times = 100 + (starts + 250) / RATE + np.random.default_rng(0).exponential(0.02, len(starts))
    left = np.concatenate([canceller.take(t, echo[at : at + 250]) for t, at in zip(times, starts, strict=True)])
    assert left.std() < echo.std() / 8


def test_a_voice_that_is_cut_short_leaves_the_microphone_untouched_soon_after():
    canceller, sound = Canceller(), bursts(0, 1)
    canceller.expect(Played(0.0, bursts(0, 30)))
    canceller.expect(Played(1.0, sound[:0]))
    *_, last = (canceller.take(t, sound) for t in (1.0, 2.0, 3.0))
    assert np.array_equal(last, sound)


def test_the_start_of_a_voice_whose_reference_came_late_is_not_heard():
    canceller = Canceller()
    canceller.take(1.0, bursts(1))
    canceller.expect(Played(1.0, bursts(0, 2)))
    assert not canceller.take(1.25, bursts(0, 0.25)).any()


def test_a_scrap_of_voice_while_the_desk_speaks_is_not_an_answer_that_it_missed(monkeypatch):
    monkeypatch.setattr("perception.speech.echo.EchoCanceller", lambda _: Mock(process=lambda near, far: near))
    listener = listening("")
    assert [one.text for _, one in heard(listening(""), bursts(1, 0.8, 2))] == [""]
    listener.hear_played(Played(0.5, bursts(0, 2)))
    assert heard(listener, bursts(1, 0.8, 2)) == []
