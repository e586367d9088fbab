"""Blocks of sound in, `Heard` out: the one path for every microphone and every file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from perception.percepts.speech import LONGEST_UTTERANCE, Asking, Heard, OwnVoice
from perception.speech.answers import DICTATION_S, END_S, Answers, ScoredAnswer
from perception.speech.echo import Canceller
from perception.speech.names import Names, with_listed_names
from perception.speech.recogniser import Recogniser
from perception.speech.sound import RATE, Played, Sound
from perception.speech.vad import FRAME, FRAME_S, TAIL_S, Silero, UtteranceBuffer

LONGEST_S = 20.0
"""An utterance is cut here, so that talk without a pause is still listened to for an emergency."""
SPEAKING_S = 0.3
"""Of voice. Less is not worth interrupting the robot for, or asking anyone to say again."""
LEAST_CONFIDENCE, DOUBTFUL_CONFIDENCE, ECHO_CONFIDENCE = 0.15, 0.45, 0.55
"""For words to be passed on: of a certain voice, of what may be only the room, and of what may be the desk's own."""


@dataclass(frozen=True)
class _Draft:
    """What the utterance says, if this pause proves to be its end."""

    heard: Heard
    patience_s: float


class Listener:
    def __init__(
        self,
        recogniser: Recogniser,
        languages: Sequence[str] = ("en",),
        detector: Callable[[Sound], float] | None = None,
    ) -> None:
        """`detector` gives the probability of speech in each frame, and is Silero's unless another is given."""
        self._recogniser, self._answers, self._detector = recogniser, Answers(languages), detector or Silero()
        self._canceller, self._utterance = Canceller(), UtteranceBuffer()
        self._asking: Asking = "opening"
        self._in_visit = False
        self._draft: _Draft | None = None
        self._left: Sound = np.zeros(0, np.int16)
        self._named: set[str] = set()
        """The listed names that this visitor has said."""
        self.names = Names()
        self.own_voice = OwnVoice()
        """Of a voice that cannot be cancelled. Nothing is heard while it lasts."""
        self.overhear: Callable[[Sound], None] = lambda _: None
        """Is given the sound of each utterance in a visit, which is not kept."""

    @property
    def speaking_since(self) -> float | None:
        utterance = self._utterance
        return utterance.began if utterance.is_certain and utterance.voiced_s >= SPEAKING_S else None

    def expect(self, asking: Asking, *, in_visit: bool) -> None:
        if (asking, in_visit) != (self._asking, self._in_visit):
            self._asking, self._in_visit, self._draft = asking, in_visit, None
        if not in_visit:
            self._named.clear()

    def hear_played(self, played: Played) -> None:
        self._canceller.expect(played)

    def take(self, t: float, block: Sound) -> list[Heard]:
        """`t` is the block's end. Recognition starts early in a pause, so as to be done when that proves to be the end.

        A long block, from a file or after a delay, skips the pauses that it has already outlasted.
        """
        sound = np.concatenate([self._left, self._canceller.take(t, block)])
        found, utterance = [], self._utterance
        utterance.preview(sound)
        for end in range(FRAME, len(sound) + 1, FRAME):
            found += self._take_frame(t - (len(sound) - end) / RATE, sound[end - FRAME : end])
        self._left = sound[len(sound) // FRAME * FRAME :]
        if utterance.began is not None and t - utterance.ended > TAIL_S + FRAME_S and not utterance.may_resume:
            self._drafted()
        return found

    def finish(self) -> list[Heard]:
        """The sound has ended, or broken off."""
        return [] if self._utterance.began is None else self._ended()

    def reopen(self) -> None:
        """The sound comes from a microphone that has just been opened, with a clock and an echo of its own."""
        self._canceller = Canceller()

    def _take_frame(self, t: float, frame: Sound) -> list[Heard]:
        utterance, probability = self._utterance, self._detector(frame)
        if t - FRAME_S < self.own_voice.until:
            found = self.finish()
            utterance.forget()
            return found
        utterance.take(t, frame, probability, is_cancelled=self._canceller.is_playing)
        if utterance.began is None:
            return []
        pause_s = t - utterance.ended
        if t - utterance.began > LONGEST_S or pause_s > DICTATION_S + TAIL_S:
            return self._ended()
        is_over = pause_s >= END_S and not utterance.may_resume and pause_s >= self._drafted().patience_s
        return self._ended() if is_over else []

    def _drafted(self) -> _Draft:
        utterance = self._utterance
        if not self._draft or self._draft.heard.ended != utterance.ended:
            hypotheses = self._recogniser.hear(utterance.sound)
            reading = self._answers.read(hypotheses, utterance.voiced_s, self._asking)
            least = LEAST_CONFIDENCE if utterance.is_certain else DOUBTFUL_CONFIDENCE
            if reading.confidence < (ECHO_CONFIDENCE if utterance.is_within_echo else least):
                reading = ScoredAnswer()
            text, listed = with_listed_names(hypotheses, reading.text[:LONGEST_UTTERANCE], self.names, self._named)
            heard = Heard(
                text, "microphone", reading.confidence, began=utterance.began, ended=utterance.ended, listed=listed
            )
            self._draft = _Draft(heard, self._answers.patience_s(text, self._asking))
        return self._draft

    def _ended(self) -> list[Heard]:
        heard, is_speech = self._drafted().heard, self.speaking_since is not None and not self._utterance.is_within_echo
        if self._in_visit and heard.text:
            self.overhear(self._utterance.sound)
        self._named = {*(self._named if self._in_visit else ()), *(heard.listed or ())}
        self._utterance.clear()
        self._draft = None
        return [heard] if heard.text or (self._in_visit and is_speech) else []
