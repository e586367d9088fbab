"""Whether words report an emergency. A miss costs far more than a false alarm, and a doubt costs one question."""

from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.emergency.detection import kind_of
from knowledge.understanding.reader import SentenceScores
from knowledge.understanding.words import Word, key_of
from perception.percepts.speech import LONGEST_UTTERANCE

ALARM, DOUBT = 0.285, 0.22
"""The scores from which staff are alerted, and from which the visitor is asked."""
CRY, _LEAD = 0.33, 0.5
"""The score from which overheard words count, once this share of their lead over chatter has been added to it."""
_PATTERN, _ERRAND, _IDLE, _OUT_OF_CONTEXT = 0.14, 0.25, 0.16, 0.12
"""What a listed pattern adds; the shares of an errand's score and of idle talk's that are taken off; and what is
taken off for a sentence that is read without those before it."""


@dataclass(frozen=True)
class Danger:
    label: str
    is_sure: bool
    is_cry: bool
    """It would count even from someone who is not addressing the desk."""


def last_sentence(words: Sequence[Word]) -> list[Word]:
    """Empty if there is only one. A long check-in would drown a short report at its end."""
    ends = [at + 1 for at, word in enumerate(words) if word.text in ".!?" and key_of(words[at + 1 :])]
    return list(words[ends[-1] :]) if ends and ends[-1] > 4 else []


def danger_in(text: str, readings: Sequence[SentenceScores], length: int) -> Danger | None:
    """The first reading is of the whole utterance, which has `length` words. A shorter one after it is of a part."""
    listed = kind_of(text[: 20 * LONGEST_UTTERANCE])
    scores = [
        _score(reading, bool(listed)) - _OUT_OF_CONTEXT * (at > 0 and len(reading.words) < length)
        for at, reading in enumerate(readings)
    ]
    # The model has not read the end of an overlong text.
    score = ALARM if listed and len(text) > LONGEST_UTTERANCE else max(scores)
    if score < DOUBT or not any(map(str.isalpha, text)):
        return None
    best = readings[scores.index(max(scores))]
    label = f"emergency.{listed}" if listed and listed != "other" else best.label("emergency")
    # Words that are more like a request for a person than like an emergency get one anyway, so there is time to ask.
    is_request = best.intents["human"] > best.intents["emergency"] + 2 * _PATTERN * bool(listed)
    is_cry = score + _LEAD * max(one.lead_over_chatter("cry") for one in readings) >= CRY
    return Danger(label, score >= ALARM and not is_request, is_cry)


def _score(reading: SentenceScores, is_listed: bool) -> float:
    scores = reading.intents
    emergency, idle = scores.pop("emergency", 0.0), scores.pop("none", 0.0)
    return emergency - _IDLE * idle + _PATTERN * is_listed - _ERRAND / (1 + 2 * is_listed) * max(scores.values())
