"""How much of a grammar's best guess to believe.

A margin is how much better words fit their sound than a free run of phones does, in the decoder's units of log
likelihood a frame. It is mostly negative, since the phones are free to fit anything.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from perception.speech.grammar import ASIDE, COURTESY, STRANGER, Names, Word
from perception.text import fold

PHRASE, SENTENCE, HOST, VISITOR = -15.0, -21.0, -26.0, -23.0
"""The least margins. A phrase with no name in it, such as a yes, is acted on without being read back."""
CLOSE = -12.0
"""The least for a code, which fits any chatter loosely, and for a visitor who has yet to name a host. A wrong name
would be read out to a stranger, so beside any host but their own a visitor's name is never believed."""
HOPELESS = -30.0
"""The margin at which confidence is zero."""


@dataclass(frozen=True)
class Stretch:
    word: Word | None
    """None for a pause or a noise."""
    frames: int
    end: int
    """In samples."""
    advantage: float
    """Its score, less that of the free phones."""


@dataclass(frozen=True)
class Recognition:
    text: str = ""
    confidence: float = 0.0
    host: str = ""
    missed: int | None = None
    """How many samples at the start were not understood, or None if none of them was."""


def judged(stretches: Sequence[Stretch], names: Names, known_host: str) -> Recognition:
    spoken = [(one.word, one) for one in stretches if one.word]
    roles = [word.blank for word, _ in spoken]
    margin = sum(one.advantage for one in stretches) / max(1, sum(one.frames for _, one in spoken))
    least = CLOSE if "{digits}" in roles else PHRASE if set(roles) <= {"", COURTESY} else SENTENCE
    if not spoken or ASIDE in roles or margin < least:
        return Recognition()

    def name(blank: str, least: float) -> str:
        parts = [(word, one) for word, one in spoken if word.blank == blank]
        fits = sum(one.advantage for _, one in parts) >= least * sum(one.frames for _, one in parts)
        return " ".join(word.written for word, _ in parts) if fits else ""

    host, visitor = name("{host}", HOST), name("{visitor}", VISITOR)
    if (fold(visitor), fold(host or known_host)) not in names.meetings:
        visitor = name("{visitor}", CLOSE)
        if visitor and (host or known_host):
            # One of the two was misheard, or a stranger's name is much like a visitor's.
            visitor, host = "", name("{host}", CLOSE)
    refused = {STRANGER} | {blank for blank, heard in (("{host}", host), ("{visitor}", visitor)) if not heard}
    start, end = 0, len(spoken)
    if doubtful := [at for at, role in enumerate(roles) if role in refused]:
        # What is left is the half of the sentence around the name that was heard.
        if not (visitor or host):
            return Recognition()
        kept = [at for at, role in enumerate(roles) if role == ("{visitor}" if visitor else "{host}")]
        start = max((at + 1 for at in doubtful if at < kept[0]), default=0)
        end = kept[-1] + 1
    text = " ".join(word.written for word, _ in spoken[start:end] if word.written)
    confidence = round(min(1.0, 1 - margin / HOPELESS), 2)
    return Recognition(text, confidence, host, spoken[start - 1][1].end if start else 0) if text else Recognition()
