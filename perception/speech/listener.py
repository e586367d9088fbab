"""Blocks of sound in, `Heard` out."""

from collections.abc import Callable

from perception.percepts.speech import LONGEST_UTTERANCE, Heard, OwnVoice
from perception.speech.grammar import ExpectedPhrases, Recognition
from perception.speech.sphinx import Sphinx
from perception.speech.vad import Sound, VoiceActivityDetector
from perception.speech.whisper import Whisper

WHISPER_CONFIDENCE = 0.4
UNPROMPTED_CONFIDENCE = 0.5
"""Outside a visit, anything less is taken for the lobby's talk and is not passed on."""


class Listener:
    """`sphinx` is None for a language that it does not know."""

    def __init__(
        self, sphinx: Sphinx | None, whisper: Whisper | None, is_emergency: Callable[[str], bool] = lambda _: False
    ) -> None:
        self.sphinx, self._whisper, self._is_emergency = sphinx, whisper, is_emergency
        self.own_voice = OwnVoice()
        self._expected, self._in_visit = ExpectedPhrases(), False
        self._gate = VoiceActivityDetector()
        self._latest = Recognition()
        self._host = ""

    @property
    def sound(self) -> Sound:
        """That of the utterance which `take` has just returned."""
        return self._gate.sound

    def expect(self, expected: ExpectedPhrases, *, in_visit: bool) -> None:
        self._expected, self._in_visit = expected, in_visit
        self._host = self._host if in_visit else ""

    def take(self, t: float, block: Sound) -> Heard | None:
        """Recognition starts at each pause, so that it is done by the time that the pause proves to be the end."""
        if t < self.own_voice.until:
            self._gate.forget()
            return None
        self._gate.take(block)
        if self._gate.paused:
            self._latest = self._recognise(self._gate.sound)
        if not self._gate.ended:
            return None
        heard, self._latest = self._latest, Recognition()
        self._host = heard.host or self._host
        is_meant = self._in_visit or heard.confidence >= UNPROMPTED_CONFIDENCE or self._is_emergency(heard.text)
        return Heard(heard.text, "microphone", heard.confidence) if is_meant else None

    def _recognise(self, sound: Sound) -> Recognition:
        """Whisper takes down whatever it hears, so outside a visit all but an emergency is discarded."""
        found = self.sphinx.recognise(sound, self._expected, self._host) if self.sphinx else Recognition()
        if found.missed == 0 or not self._whisper:
            return found
        text, confidence = self._whisper.transcribe(sound[: found.missed])
        text = f"{text} {found.text}".strip()
        if (
            confidence < WHISPER_CONFIDENCE
            or len(text) > LONGEST_UTTERANCE
            or not (self._in_visit or self._is_emergency(text))
        ):
            return found
        return Recognition(text, round(confidence, 2), found.host)
