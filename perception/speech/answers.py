"""Choosing among what an utterance may have said, in the light of the open question, and whether it is finished.

Scores are the recogniser's own log likelihoods. In noise it falls back on a filler, above all "Yeah.", so its likeliest
text alone would turn babble, and many a "no", into a yes.
"""

import math
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np

from perception.percepts.objects import CODE_DIGITS
from perception.percepts.speech import Asking
from perception.speech.recogniser import Hypotheses

END_S, HESITATION_S, DICTATION_S = 0.45, 1.1, 2.0
"""The silence that ends an answer: a whole one, one that seems to go on, and a number or a spelling."""
FILLER = -0.6
"""The least score at which a filler is believed."""
LEAST = {"yes": -4.0, "no": -5.2}
LEAD = {"yes": 2.5, "no": 1.0}
"""The least score of an expected answer, and by how much it has to beat its opposite. A wrong yes costs more."""
EXPECTED = 3.0
"""How much less likely than the free transcript an expected answer may be."""
ONE_WORD_S = 0.9
"""Of voice. Anything longer is more than a filler."""
_YES_OR_NO = ("confirm", "offer", "more")
_LETTERS = "A-ZÄÖÜÉÈ ,.\\-"


@dataclass(frozen=True)
class ScoredAnswer:
    text: str = ""
    score: float = -math.inf

    @property
    def confidence(self) -> float:
        """About the mean probability of its tokens."""
        return round(math.exp(self.score / max(3, len(self.text) / 3, len(self.text.split()))), 2) if self.text else 0.0


class Answers:
    def __init__(self, languages: Sequence[str]) -> None:
        table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
        spoken = [table["languages"][code] for code in languages if code in table["languages"]]
        self._fillers = set(table["fillers"])
        self._words = {
            kind: [word for one in spoken for word in one[kind]] for kind in ("yes", "no", "digits", "unfinished")
        }

    def read(self, heard: Hypotheses, voiced_s: float, asking: Asking) -> ScoredAnswer:
        """Empty if nothing can be made out."""
        texts = heard.best()
        free = next(
            (ScoredAnswer(text, score) for score, text in texts if _key(text) not in self._fillers), ScoredAnswer()
        )
        if free.text != texts[0][1]:
            first = ScoredAnswer(texts[0][1], _either(s for s, text in texts if _key(text) == _key(texts[0][1])))
            if first.text and first.score >= FILLER and (asking not in _YES_OR_NO or self._leans_to_yes(heard)):
                return first
            free = self._despite_noise(heard, voiced_s) if voiced_s > ONE_WORD_S else free
        if asking == "spelling" and (spelt := _spelling(heard)).score > free.score - EXPECTED:
            return spelt
        if asking in _YES_OR_NO and voiced_s < 2 * ONE_WORD_S and len(free.text.split()) <= 2:
            return self._yes_or_no(heard, free)
        return free

    def patience_s(self, text: str, asking: Asking) -> float:
        """How long a silence has to last to end an answer that reads so."""
        words = _key(text).split()
        tail = list(takewhile(lambda word: word.isdigit() or word in self._words["digits"], reversed(words)))
        digits = sum(len(word) if word.isdigit() else 1 for word in tail)
        if digits >= CODE_DIGITS:
            return HESITATION_S
        is_letter = bool(re.search(r"(\b[^\W\d_]|\b[A-Z]{2,3})\W*$", text)) and not re.search(r"\w'\w\W*$", text)
        is_answer = text and all(word in self._short_answers for word in words)
        if digits >= 2 or is_letter or (digits and (asking == "code" or len(words) == 1 or "code" in words)):
            return DICTATION_S
        if asking in ("spelling", "code") and not is_answer:
            return DICTATION_S if len(words) < 3 or asking == "spelling" else HESITATION_S
        is_open = digits or (words and words[-1] in self._words["unfinished"] and not text.endswith("?"))
        return HESITATION_S if is_open and not (words and words[0] in self._short_answers) else END_S

    @property
    def _short_answers(self) -> set[str]:
        return {word for kind in LEAST for answer in self._words[kind] for word in _key(answer).split()}

    def _despite_noise(self, heard: Hypotheses, voiced_s: float) -> ScoredAnswer:
        """The likeliest text that is long enough to have taken that time."""
        texts = heard.best(width=5, shortest=max(4, round(2 * voiced_s)))
        found = next(
            (ScoredAnswer(text, score) for score, text in texts if _key(text) not in self._fillers), ScoredAnswer()
        )
        return found if found.confidence >= 0.25 else ScoredAnswer()

    def _likeliest(self, heard: Hypotheses, kind: str) -> ScoredAnswer:
        readings = (ScoredAnswer(f"{word}.", _however_written(heard, word)) for word in self._words[kind])
        return max(readings, key=lambda one: one.score, default=ScoredAnswer())

    def _leans_to_yes(self, heard: Hypotheses) -> bool:
        return self._likeliest(heard, "yes").score >= self._likeliest(heard, "no").score + LEAD["no"]

    def _yes_or_no(self, heard: Hypotheses, free: ScoredAnswer) -> ScoredAnswer:
        best = {kind: self._likeliest(heard, kind) for kind in LEAST}
        kind, opposite = sorted(best, key=lambda one: -best[one].score)
        if best[kind].score >= max(LEAST[kind], best[opposite].score + LEAD[kind], free.score - EXPECTED):
            # "No, Tom" says more than the bare answer does.
            is_fuller = len(free.text.split()) > 1 and free.score > best[kind].score
            return free if is_fuller else best[kind]
        is_bare = any(_key(free.text) == _key(word) for one in LEAST for word in self._words[one])
        return ScoredAnswer() if is_bare else free


def _spelling(heard: Hypotheses) -> ScoredAnswer:
    """Letters, summed over the ways of writing them down. A name said whole may be written in capitals too."""
    scores = defaultdict[str, list[float]](list)
    for score, text in heard.best(_LETTERS, width=6, shortest=2):
        letters = "".join(pieces := re.findall(r"\w+", text))
        if len(letters) > 1 and 3 * len(pieces) >= len(letters) and len(pieces) > 1:
            scores[letters].append(score)
    readings = (ScoredAnswer(" ".join(letters), _either(ways)) for letters, ways in scores.items())
    return max(readings, key=lambda one: one.score, default=ScoredAnswer())


def _however_written(heard: Hypotheses, words: str) -> float:
    return _either(heard.likelihood(text, floor=-12.0) for text in (f"{words}.", words, words.lower()))


def _either(scores: Iterable[float]) -> float:
    return float(np.logaddexp.reduce(list(scores)))


def _key(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower()))
