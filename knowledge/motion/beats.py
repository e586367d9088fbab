"""Beat gestures: a small lift of the forearms, and a stroke down that lands on a stressed word.

Not every voice reports its progress, so a word's time is estimated from the text, at the pace of earlier sentences.
"""

import re
from dataclasses import dataclass

import numpy as np

from knowledge.motion.angles import NAMES
from perception.arrays import Floats

LETTERS_A_SECOND = 15.0
SLOWEST, FASTEST, LEARNING_RATE = 6.0, 30.0, 0.3
PAUSE, DIGIT = 4, 5
"""How many letters' time a mark of punctuation takes, and a digit."""
LONG_WORD = 4
"""Shorter words are mostly articles, pronouns and the like, which carry no stress."""
LIFT_S, STROKE_S, APART_S = 0.3, 0.25, 0.9
LAG_S = 0.15
"""The joints follow their postures this late."""
_LIFTED = {"right bend": 0.24, "right raise": 0.12, "left bend": 0.16, "left raise": 0.08}
_LIFT = np.array([_LIFTED.get(name, 0.0) for name in NAMES])


def letters(text: str) -> int:
    """How long it takes to say, in letters."""
    return len(text) + PAUSE * len(re.findall(r"[,.;:?!…](?!\w)", text)) + (DIGIT - 1) * sum(map(str.isdigit, text))


@dataclass(frozen=True)
class Sentence:
    text: str
    began: float
    pace: float = LETTERS_A_SECOND

    def beats(self) -> list[float]:
        """When the stressed words begin. Names and numbers come first, and then the longest words."""
        words = [
            (letters(word[0]) + 2 * LONG_WORD * _is_named(word), letters(self.text[: word.start()]) / self.pace)
            for word in re.finditer(r"\w+", self.text)
        ]
        chosen: list[float] = []
        for weight, at in sorted(words, reverse=True):
            has_room = at >= LIFT_S + STROKE_S + LAG_S and all(abs(at - other) >= APART_S for other in chosen)
            if weight >= LONG_WORD and has_room:
                chosen.append(at)
        return [self.began + at for at in sorted(chosen)]

    def gestures(self, times: Floats) -> Floats:
        """(times, 12) departures from whatever posture the robot has then."""
        shape = (-LIFT_S - STROKE_S, -STROKE_S, 0.0), (0.0, 1.0, 0.0)
        heights = sum((np.interp(times + LAG_S - beat, *shape) for beat in self.beats()), np.zeros(len(times)))
        return np.outer(heights, _LIFT)

    def pace_after(self, ended: float) -> float:
        """For the next sentence. One that took absurdly long or short says nothing of the voice."""
        found = letters(self.text) / max(ended - self.began, 1e-3)
        return self.pace + LEARNING_RATE * (found - self.pace) * (SLOWEST <= found <= FASTEST)


def _is_named(word: re.Match[str]) -> bool:
    """A number, or a word with a capital that does not owe it to opening a sentence."""
    opens = not word.string[: word.start()].strip()[-1:].strip(".?!")
    return word[0].isdigit() or (word[0].istitle() and len(word[0]) > 1 and not opens)
