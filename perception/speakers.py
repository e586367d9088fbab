"""Who spoke, told by whose mouth opened and closed while the voice was heard."""

from collections import deque
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from perception.cues.timing import legs
from perception.percepts.people import Mouths
from perception.percepts.speech import Heard

SWING = 0.04
"""The least movement that counts, in the unit of `Mouths`: about 4 mm. A shut mouth's landmarks jitter by half that."""
LEAD_S, LAG_S = 0.2, 0.3
"""The lips part before the first sound, and close after the last."""
UNSEEN_S = 0.35
"""A short word can hide in a longer gap between two frames."""
EARLIER_S = 1.0
REMEMBER_S = 30.0
Lips = Literal["moving", "still", "unknown"]


@dataclass
class _Mouth:
    openings: deque[tuple[float, float]] = field(default_factory=deque)
    credit: int = 0
    """Above zero once it is known to move with its owner's voice. Behind a mask, or in a dubbed film, it never is."""


class Speakers:
    """It keeps half a minute of each mouth's movement, in memory."""

    def __init__(self) -> None:
        self._mouths: dict[int, _Mouth] = {}

    def note(self, mouths: Mouths) -> None:
        for person, opening in mouths.openings.items():
            if person not in self._mouths:
                self._forget(mouths.t)
                self._mouths[person] = _Mouth()
            openings = self._mouths[person].openings
            openings.append((mouths.t, opening))
            while mouths.t - openings[0][0] > REMEMBER_S:
                openings.popleft()

    def lips(self, person: int, began: float, ended: float) -> Lips:
        """Speech opens and closes the mouth again and again, where a smile or a yawn opens it once."""
        history = self._mouths[person].openings if person in self._mouths else ()
        seen = [(t, opening) for t, opening in history if began - LEAD_S <= t <= ended + LAG_S]
        swings, needed = len(legs((opening for _, opening in seen), SWING)), max(2.0, ended - began)
        if swings >= needed:
            return "moving"
        times = [began - LEAD_S, *(t for t, _ in seen), ended + LEAD_S]
        watched = all(later - earlier <= UNSEEN_S for earlier, later in pairwise(times))
        return "still" if watched and swings < needed / 2 else "unknown"

    def attribute(self, heard: Heard, visitor: int | None) -> Heard:
        """With its speaker, or marked as in doubt. `visitor` is being served, and gets what nothing speaks against."""
        began, ended = heard.began, heard.ended
        if heard.person is not None or began is None or ended is None:
            return heard
        lips = {person: self.lips(person, began, ended) for person in self._mouths}
        others = [person for person in lips if person != visitor and lips[person] == "moving"]
        # Had the microphone been hearing someone who was talking already, the utterance would have begun with them.
        before = began - LEAD_S - LAG_S - EARLIER_S, began - LEAD_S - LAG_S
        starters = [person for person in others if self.lips(person, *before) != "moving"]
        if visitor is None:
            if len(starters) != 1:
                return heard
            self._mouths[starters[0]].credit += 1
            return replace(heard, person=starters[0])
        theirs = lips.get(visitor, "unknown")
        if theirs == "unknown" or (theirs == "moving" and starters):
            return replace(heard, speaker_unsure=bool(starters))
        mouth = self._mouths[visitor]
        if theirs == "moving":
            mouth.credit += 1
            return replace(heard, person=visitor)
        if starters or (others and mouth.credit > 0):
            return replace(heard, person=(starters or others)[0])
        if mouth.credit <= 0:
            mouth.credit = -1
        return replace(heard, speaker_unsure=mouth.credit > 0)

    def _forget(self, t: float) -> None:
        self._mouths = {person: one for person, one in self._mouths.items() if t - one.openings[-1][0] < REMEMBER_S}
