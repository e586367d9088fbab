"""Words from a visitor, however they were given."""

from dataclasses import dataclass
from typing import Literal

from perception.percepts.base import Input, Unrecorded

LONGEST_UTTERANCE = 500
"""Characters. Each source refuses more."""
LONGEST_FIELD = 100

Asking = Literal["opening", "more", "confirm", "offer", "name", "host", "spelling", "code"]
"""The open question. "opening" also stands for none, "more" is "Anything else?", and "confirm" is a read-back."""


@dataclass(frozen=True)
class Heard(Input):
    text: str
    """Empty when someone spoke and nothing could be made out."""
    source: Literal["robot", "microphone", "kiosk", "console", "scripted"]
    confidence: float = 1.0
    person: int | None = None
    """Who spoke, where the camera shows that. Otherwise it is taken to be whoever is being served."""
    began: float | None = None
    ended: float | None = None
    """When the speech could first and last be heard, on the desk's clock. None unless it came as sound."""
    listed: tuple[str, ...] | None = None
    """In a transcript, the names that are on today's lists and fit the sound. Any other name in it may be misheard.

    None where the text is taken as it stands.
    """
    speaker_unsure: bool = False
    """The camera gives reason to think that the visitor being served did not say it, but cannot tell who did."""
    field: str = ""
    """The kiosk's field that it fills, to the letter: name, host, code, kind, or detail.NAME for one of the site's."""
    screen: str = ""
    """Which of the kiosk's further screens it came from. Empty for the robot's own."""

    @property
    def is_typed(self) -> bool:
        return self.source in ("kiosk", "console")

    @property
    def is_from_sound(self) -> bool:
        return self.source in ("microphone", "robot")


@dataclass(frozen=True)
class Meaning(Input):
    """What the interpreter made of one utterance. A field with nothing in it is empty."""

    heard: Heard
    intent: str = "none"
    """check_in, sign_out, delivery, staff, human, my_meeting, group, yes, no, unsure, cancel, repeat, wait, finished,
    hello, language, emergency, false_alarm, topic, small_talk, why or none. The kiosk adds back, code and skip.

    A bare name, spelling or code is a check_in, whichever errand the question belongs to.
    """
    kind: str = ""
    """Narrows the intent: "contractor" of check_in, "fire" of emergency, "correction" of no, "de" of language."""
    rival: str = ""
    """The label of a second reading that is nearly as likely, such as "sign_out" or "delivery.food"."""
    rival_topic: str = ""
    """The title, where the second reading is one of the site's topics."""
    language: str = ""
    """Empty where the words do not tell, as with a bare name."""
    asking: Asking = "opening"
    """The question that the words were taken to answer."""
    name: str = ""
    """The speaker's own, as given or spelt, without a title."""
    host: str = ""
    """Whom they have come to see, or whom a delivery is for."""
    spelt: bool = False
    """Some of the name was given letter by letter."""
    group: bool = False
    """Others are with them."""
    company: str = ""
    department: str = ""
    """As the staff list writes it, if it is there."""
    time: str = ""
    """Such as "14:30". "Three o'clock" is "03:00", so compare it on a twelve-hour dial."""
    code: str = ""
    """The digits heard, however many."""
    topic: str = ""
    """The title of one of the site's topics. With the intent "topic", empty means that the site has no answer."""
    is_chatter: bool = False
    """Whatever its intent, it is more like talk between people than like a request or a cry for help."""

    @property
    def label(self) -> str:
        """As in the files of examples: "yes", "staff.badge"."""
        return f"{self.intent}.{self.kind}" if self.kind else self.intent


@dataclass(frozen=True)
class OwnVoice:
    """The robot can be heard in the room until this time on the desk's clock."""

    until: float = 0.0


@dataclass(frozen=True)
class VoiceBegan(Unrecorded):
    """Someone has been speaking since this time on the desk's clock, and has not finished."""

    t: float


@dataclass(frozen=True)
class VisitorSpeaking(Input):
    """The visitor being served has begun to speak or, without `speaking`, has finished."""

    speaking: bool = True


@dataclass(frozen=True)
class VisitorPaused(Input):
    """Their mouth has come to rest after a phrase, and they still have the turn."""
