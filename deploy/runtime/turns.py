"""Where the camera and the microphone meet, on the way to the inbox: who said it, and whether they are speaking."""

from perception.percepts.base import Input, Unrecorded
from perception.percepts.people import Mouths
from perception.percepts.speech import Heard, Meaning, VisitorPaused, VisitorSpeaking, VoiceBegan
from perception.speakers import Speakers

MATCH_WITHIN_S = 1.2
"""Of a voice's beginning, the visitor's mouth has to be seen moving for it to be theirs."""
PAUSE_S = 1.5
"""A mouth that has not moved for this long has finished, whatever the microphone makes of the room."""
LONGEST_TURN_S = 15.0
PHRASE_S = 1.0
"""A pause counts when it comes this long after the voice began, or after the last pause."""
REST_S = (0.3, 0.1)
"""From how long ago, and until how long ago, a mouth is looked at for a pause. With its margins that is 0.5 s."""


class Turns:
    """The tree and the recording get only the conclusions, so a replay needs none of this."""

    def __init__(self) -> None:
        self._speakers = Speakers()
        self._voice: VoiceBegan | None = None
        self._turn_began: float | None = None
        self._rested_at = 0.0

    def sift(self, inputs: list[Input], visitor: int | None) -> list[Input]:
        """Takes the evidence out, and gives each utterance its speaker. `visitor` is being served."""
        kept: list[Input] = []
        for message in inputs:
            if not isinstance(message, Unrecorded):
                kept.append(message)
            elif isinstance(message, Mouths):
                self._speakers.note(message)
            elif isinstance(message, VoiceBegan):
                self._voice = message
        return [self._speakers.attribute(one, visitor) if isinstance(one, Heard) else one for one in kept]

    def follow(self, t: float, inputs: list[Input], visitor: int | None) -> list[VisitorSpeaking | VisitorPaused]:
        """Any pause or change of turn. A turn lasts until the words are understood, or the robot would speak up."""
        if not self._voice:
            return []
        understood = any(isinstance(message, Meaning) for message in inputs)
        if self._turn_began is not None:
            if understood or t - self._turn_began > LONGEST_TURN_S or not self._is_speaking(visitor, t - PAUSE_S, t):
                self._voice = self._turn_began = None
                return [VisitorSpeaking(False)]
            if visitor is not None and self._speakers.lips(visitor, t - REST_S[0], t - REST_S[1]) == "still":
                spoke_s, self._rested_at = t - self._rested_at, t
                return [VisitorPaused()] if spoke_s >= PHRASE_S else []
        elif understood or t - self._voice.t > MATCH_WITHIN_S:
            self._voice = None
        elif self._is_speaking(visitor, self._voice.t, t):
            self._turn_began, self._rested_at = t, self._voice.t
            return [VisitorSpeaking()]
        return []

    def _is_speaking(self, person: int | None, since: float, t: float) -> bool:
        return person is not None and self._speakers.lips(person, since, t) == "moving"
