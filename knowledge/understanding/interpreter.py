"""One meaning for each utterance, in the light of the open question and the site."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from knowledge.understanding.fields import FieldFinder, Fields
from knowledge.understanding.own_words import OwnWords
from knowledge.understanding.reader import Reader, Reading
from knowledge.understanding.spelling import Speller
from knowledge.understanding.topics import Topics
from knowledge.understanding.words import Phrases, Word, key_of, read_lexicon, split
from perception.percepts.speech import LONGEST_UTTERANCE, Asking, Heard, Meaning
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague

ALARM = 0.25
"""The probability of an emergency from which it is taken for one. A miss costs far more than a false alarm."""
SURE, CLOSE = 0.35, 0.6
"""The least probability of any other intent, and the share of that from which a second one is its rival."""
YES = 0.6
FITS, FITS_WELL = 0.55, 0.85
"""How well a topic has to fit a question about the building, and any other words."""
_ERRANDS = ("check_in", "sign_out", "delivery", "staff", "human", "my_meeting", "group")
_WITH_FIELDS = (*_ERRANDS, "yes", "no", "unsure", "hello")
_CLAUSE = 6
"""Words. A sentence of twice as many is also searched for an emergency in parts."""


@dataclass(frozen=True)
class SiteWords:
    """All of a site that bears on what words mean."""

    folders: Sequence[Path]
    """Of examples, each named for its language: the shipped ones, then the site's own."""
    languages: Sequence[str] = ("en",)
    """Those that the desk speaks."""
    topics: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By title: the topic's answer, then its other words."""
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The site's own examples, by label."""
    buttons: Mapping[str, str] = field(default_factory=dict)
    """The label that each text on the kiosk's buttons stands for. A topic's title needs no entry."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """The title that each translation of one stands for."""


class Interpreter:
    def __init__(self, wording: SiteWords) -> None:
        """It fetches and learns nothing, and raises `ModelError` unless `learning.prepare` has had these folders."""
        lexicons = [read_lexicon(folder) for folder in wording.folders]
        self._wording, self._reader = wording, Reader(wording.folders)
        self._speller, self._fields = Speller(lexicons), FieldFinder(lexicons)
        topics = {title: list(texts) or [""] for title, texts in wording.topics.items()}
        for translation, title in wording.titles.items():
            topics[title].append(translation)
        self._topics, self._own = Topics(self._reader, topics), OwnWords(self._reader, wording.words)
        self._negations = Phrases(
            (phrase, negates)
            for one in lexicons
            for negates, phrases in ((True, one.negations), (False, one.not_negations))
            for phrase in phrases
        )

    def know(self, staff: Sequence[Colleague], appointments: Iterable[Appointment]) -> None:
        """Take the people whose names are likely to be said."""
        self._fields.know(staff, appointments)

    def interpret(self, heard: Heard, asking: Asking = "opening") -> Meaning:
        nothing = Meaning(heard, asking=asking)
        if (title := self._wording.titles.get(heard.text, heard.text)) in self._wording.topics:
            return replace(nothing, intent="topic", topic=title)
        if label := self._wording.buttons.get(heard.text):
            return _labelled(nothing, label)
        words = self._speller.joined(split(heard.text[:LONGEST_UTTERANCE]), asked=asking == "spelling")
        if not key_of(words):
            return nothing
        (reading,) = self._reader.read([(words, self._fields.hints(words, asking) + self._own.hints(words))])
        reading = self._own.weighed(reading)
        language, is_mixed = self._reader.language(reading.plain, self._wording.languages)
        nothing = replace(nothing, language=language)
        if reading.chance("emergency") >= ALARM:
            return _labelled(nothing, _best(reading.labels, "emergency"))
        if is_mixed or len(heard.text) > LONGEST_UTTERANCE:
            return replace(nothing, language="")
        fields = self._fields.find(reading, asking)
        meaning = self._answer(nothing, reading) or self._request(nothing, reading, fields)
        return replace(meaning, **asdict(fields)) if meaning.intent in _WITH_FIELDS else meaning

    def _answer(self, nothing: Meaning, reading: Reading) -> Meaning | None:
        """To a question that asks for a yes or a no."""
        if nothing.asking not in ("confirm", "offer"):
            return None
        if reading.answers["yes"] >= YES and not self._is_negated(reading.words):
            return _labelled(nothing, "yes")
        if (
            reading.answers["no"] >= 0.5
            or reading.answers["yes"] + reading.answers["no"] >= 0.5 > 2 * reading.answers["yes"]
        ):
            return _labelled(nothing, _best(reading.labels, "no"))
        return None

    def _request(self, nothing: Meaning, reading: Reading, fields: Fields) -> Meaning:
        if title := self._topics.named(reading):
            return replace(nothing, intent="topic", topic=title)
        if self._fields.is_bare(reading) or fields.spelt or (fields.code and nothing.asking == "code"):
            return _labelled(nothing, "check_in")
        intents = {label.partition(".")[0] for label in reading.labels} - {"emergency"}
        if self._is_negated(reading.words) or nothing.asking in ("confirm", "offer"):
            intents.discard("yes")
        (chance, intent), (second, rival) = sorted(((reading.chance(x), x) for x in intents), reverse=True)[:2]
        fits = self._topics.fits(reading)
        if fits and fits[0][0] >= (FITS if intent == "topic" else FITS_WELL) and intent in ("topic", "none"):
            return replace(nothing, intent="topic", topic=fits[0][1])
        if chance < SURE or intent == "none":
            return nothing
        meaning = _labelled(nothing, _best(reading.labels, intent))
        if second >= CLOSE * chance and rival != "none":
            meaning = replace(meaning, rival=_best(reading.labels, rival))
        return meaning

    def _is_negated(self, words: Sequence[Word]) -> bool:
        return any(negates for _, negates in self._negations.find(words))


def _best(labels: Mapping[str, float], intent: str) -> str:
    return max((label for label in labels if label.partition(".")[0] == intent), key=labels.__getitem__)


def _labelled(meaning: Meaning, label: str) -> Meaning:
    intent, _, kind = label.partition(".")
    return replace(meaning, intent=intent, kind=kind)
