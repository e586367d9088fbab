"""One meaning for each utterance, in the light of the open question and the site."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from knowledge.emergency.detection import kind_of
from knowledge.understanding.danger import danger_in, last_sentence
from knowledge.understanding.fields import FieldFinder, Fields
from knowledge.understanding.intents import FOR_YES_OR_NO, IntentChooser, labelled
from knowledge.understanding.own_words import OwnWords
from knowledge.understanding.reader import Hint, SentenceScores, reader_for
from knowledge.understanding.spelling import SpellingReader
from knowledge.understanding.topics import Topics
from knowledge.understanding.words import key_of, read_lexicon, split
from perception.percepts.speech import LONGEST_UTTERANCE, Asking, Heard, Meaning
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague

_ODDEST_UNASKED, _ODDEST = 3.8, 4.6
"""How odd the letters of a name may be when none was asked for, and otherwise."""
_CLEARLY_HEARD = 0.85
"""A recogniser's confidence that it seldom reaches for a name that it gets wrong."""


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
    def __init__(self, site: SiteWords) -> None:
        """It fetches and learns nothing, and raises `ModelError` unless `learning.prepare` has had these folders."""
        lexicons = [read_lexicon(folder) for folder in site.folders]
        self._site, self._reader = site, reader_for(site.folders)
        self._speller, self._fields = SpellingReader(lexicons), FieldFinder(lexicons)
        topics = {title: list(texts) or [""] for title, texts in site.topics.items()}
        for translation, title in site.titles.items():
            topics[title].append(translation)
        self._own = OwnWords(self._reader, site.words)
        self._intents = IntentChooser(lexicons, Topics(self._reader, topics), self._fields)

    def know(self, staff: Sequence[Colleague], appointments: Iterable[Appointment]) -> None:
        """Take the people whose names are likely to be said."""
        self._fields.know(staff, appointments)

    def interpret(self, heard: Heard, asking: Asking = "opening") -> Meaning:
        nothing = Meaning(heard, asking=asking)
        if (title := self._site.titles.get(heard.text, heard.text)) in self._site.topics:
            return replace(nothing, intent="topic", topic=title)
        if label := self._site.buttons.get(heard.text):
            return labelled(nothing, label)
        said = split(heard.text[:LONGEST_UTTERANCE])
        if not key_of(said):
            return nothing
        words = self._speller.joined(said, asked=asking == "spelling")
        # "I see a fire" has a spelling in it, so an emergency is also looked for in the words as they were said.
        others = [(one, list[Hint]()) for one in (said, last_sentence(said)) if one and one != words]
        hints = self._fields.hints(words, asking) + self._own.hints(words)
        overheard = asking == "opening" and heard.is_from_sound
        readings = self._reader.read([(words, hints), *others], answer=asking in FOR_YES_OR_NO, overheard=overheard)
        reading = self._own.weighed(readings[0])
        language, is_mixed = self._reader.letters.language(reading.plain, self._site.languages)
        nothing = replace(nothing, language=language)
        danger = danger_in(heard.text, [reading, *readings[1:]], len(said))
        if self._is_a_strangers_name(reading):
            danger = None
        if danger and _may_be_a_misheard_name(heard, asking):
            danger = replace(danger, is_sure=False)
        if overheard and not (danger and danger.is_cry):
            is_request = reading.lead_over_chatter("request") > 0 and not (danger and danger.is_sure)
            nothing = replace(nothing, is_chatter=not is_request)
        if danger and danger.is_sure:
            # A cry of one word may have been taken for a name.
            language = language or self._reader.letters.language(words, self._site.languages)[0]
            return labelled(replace(nothing, language=language), danger.label)
        fields = self._fields.find(reading, asking)
        is_nonsense = len(reading.plain) < 2 and self._is_nonsense(fields, asking)
        if is_mixed or is_nonsense or len(heard.text) > LONGEST_UTTERANCE:
            meaning = replace(nothing, language="")
        else:
            meaning = self._intents.choose(replace(nothing, **asdict(fields)), reading)
        return replace(meaning, rival=danger.label, rival_topic="") if danger else meaning

    def _is_a_strangers_name(self, reading: SentenceScores) -> bool:
        """Two or more words that no example uses, and nothing else. Their scores are mere chance."""
        said = [word for word in reading.words if not word.is_mark]
        is_name = len(said) > 1 and bool(reading.hosts) and not reading.plain
        return is_name and not any(self._reader.letters.uses(said)) and not kind_of(key_of(said))

    def _is_nonsense(self, fields: Fields, asking: Asking) -> bool:
        names = [name for name in (fields.name, fields.host) if name and not self._fields.is_listed(name)]
        most = _ODDEST_UNASKED if asking in ("opening", "more") else _ODDEST
        # A few letters tell little: Xu Qi is a name.
        is_odd = [self._reader.letters.oddness(name) > most + (len(name) < 7 and " " in name) for name in names]
        return bool(is_odd) and all(is_odd) and not (fields.spelt or fields.time or fields.code)


def _may_be_a_misheard_name(heard: Heard, asking: Asking) -> bool:
    """A recogniser makes words of a name that it does not know, and any words may look alarming by chance."""
    is_asked = asking in ("name", "host", "spelling", "code")
    return is_asked and heard.is_from_sound and heard.confidence < _CLEARLY_HEARD and not kind_of(heard.text)
