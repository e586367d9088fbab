"""One meaning for each utterance, in the light of the open question and the site."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from knowledge.understanding.danger import danger_in, last_sentence
from knowledge.understanding.fields import FieldFinder, Fields
from knowledge.understanding.own_words import OwnWords
from knowledge.understanding.reader import Reading, reader_for
from knowledge.understanding.spelling import Speller
from knowledge.understanding.topics import Topics
from knowledge.understanding.words import Phrases, Word, key_of, read_lexicon, split
from perception.percepts.speech import LONGEST_UTTERANCE, Asking, Heard, Meaning
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague

SURE, CLOSE, PLAIN = 0.25, 0.06, 0.75
"""The least score of any other intent, the gap within which a second is its rival, and a score beyond doubt."""
YES = 0.5
FITS = 0.45
"""How well a topic has to fit."""
ODD = {"opening": 3.8, "more": 3.8}
"""How odd the letters of a name may be when none was asked for; `_ODDEST` holds otherwise."""
_ODDEST = 4.6
_FOR_DETAILS, _FOR_YES_OR_NO = ("name", "host", "spelling", "code"), ("confirm", "offer")
_NO_RIVALS = ("none", "hello", "small_talk", "yes", "no", "unsure", "finished", "wait", "repeat", "false_alarm")
"""Not worth a question."""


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
        self._wording, self._reader = wording, reader_for(wording.folders)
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
        said = split(heard.text[:LONGEST_UTTERANCE])
        if not key_of(said):
            return nothing
        words = self._speller.joined(said, asked=asking == "spelling")
        # "I see a fire" has a spelling in it, so an emergency is also looked for in the words as they were said.
        others = [(one, []) for one in (said, last_sentence(said)) if one and one != words]
        hints = self._fields.hints(words, asking) + self._own.hints(words)
        readings = self._reader.read([(words, hints), *others], answer=asking in _FOR_YES_OR_NO)
        reading = self._own.weighed(readings[0])
        language, is_mixed = self._reader.letters.language(reading.plain, self._wording.languages)
        nothing = replace(nothing, language=language)
        danger = danger_in(heard.text, [reading, *readings[1:]], len(said))
        if danger and danger.is_sure:
            return _labelled(nothing, danger.label)
        fields = self._fields.find(reading, asking)
        is_nonsense = len(reading.plain) < 2 and self._is_nonsense(fields, asking)
        if is_mixed or is_nonsense or len(heard.text) > LONGEST_UTTERANCE:
            meaning = replace(nothing, language="")
        else:
            meaning = replace(nothing, **asdict(fields))
            meaning = self._answer(meaning, reading) or self._request(meaning, reading)
        return replace(meaning, rival=danger.label, rival_topic="") if danger else meaning

    def _is_nonsense(self, fields: Fields, asking: Asking) -> bool:
        names = [name for name in (fields.name, fields.host) if name and not self._fields.is_listed(name)]
        # A few letters tell little: Xu Qi is a name.
        oddest = {name: ODD.get(asking, _ODDEST) + (len(name) < 7 and name.istitle() and " " in name) for name in names}
        return not fields.spelt and any(self._reader.letters.oddness(name) > most for name, most in oddest.items())

    def _answer(self, meaning: Meaning, reading: Reading) -> Meaning | None:
        """To a question that asks for a yes or a no. A no is never taken for a yes."""
        yes, no, neither = (reading.answers.get(answer, 0.0) for answer in ("yes", "no", "neither"))
        if not reading.answers or reading.intents["unsure"] > PLAIN:
            return None
        marks = "".join(word.text for word in reading.words if word.is_mark)
        if yes >= YES and not marks.startswith("?") and not self._is_negated(reading.words):
            return _labelled(meaning, "yes")
        if no > max(yes, neither):
            return _labelled(meaning, reading.label("no"))
        return None

    def _request(self, meaning: Meaning, reading: Reading) -> Meaning:
        if title := self._topics.named(reading):
            return Meaning(meaning.heard, "topic", language=meaning.language, asking=meaning.asking, topic=title)
        fits = [one for one in self._topics.fits(reading) if one[0] >= FITS]
        scores = self._scores(meaning, reading, fits[0][0] if fits else 0.0)
        intent, rival = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        if scores[intent] < SURE or intent == "none":
            return meaning
        meaning = _labelled(meaning, reading.label(intent))
        if intent == "topic" and fits:
            if len(fits) > 1 and fits[0][0] - fits[1][0] < CLOSE / 2:
                meaning = replace(meaning, rival="topic", rival_topic=fits[1][1])
            return replace(meaning, kind="", topic=fits[0][1])
        if scores[intent] - scores[rival] < CLOSE and not {intent, rival}.intersection(_NO_RIVALS):
            if rival != "topic":
                return replace(meaning, rival=reading.label(rival))
            return replace(meaning, rival="topic", rival_topic=fits[0][1]) if fits else meaning
        if intent in ("unsure", "yes", "no") and meaning.label != "no.correction" and scores[intent] > PLAIN:
            return replace(meaning, name="", host="")
        return meaning

    def _scores(self, meaning: Meaning, reading: Reading, fit: float) -> dict[str, float]:
        """Of each intent, given the open question, the details that were found and how well a topic fits."""
        scores, is_negated = reading.intents, self._is_negated(reading.plain or reading.words[-1:])
        scores["emergency"] = 0.0
        if is_negated or meaning.asking in _FOR_YES_OR_NO:
            scores["yes"] = 0.0
        has_details = bool(meaning.name or meaning.host or meaning.code or meaning.department)
        if has_details and not is_negated and meaning.asking not in _FOR_YES_OR_NO:
            # With nothing read back, there is nothing to correct.
            scores["check_in"] += scores.pop("no", 0.0)
        if meaning.spelt or (self._fields.is_bare(reading) and has_details and max(scores.values()) < PLAIN):
            scores["check_in"] += 1
        scores["check_in"] += 0.35 * (has_details and meaning.asking in _FOR_DETAILS)
        if any(self._fields.is_listed(name) for name in (meaning.name, meaning.host) if name):
            scores["none"] -= 0.3
        elif fit:
            scores["topic"] += 0.05 + 0.4 * min(fit - FITS, 0.6)
        if not fit:
            # The many common topics each draw a little, and a question that names someone is mostly for them.
            scores["topic"] -= 0.35 if meaning.host else 0.12
        return scores

    def _is_negated(self, words: Sequence[Word]) -> bool:
        return any(negates for _, negates in self._negations.find(words))


def _labelled(meaning: Meaning, label: str) -> Meaning:
    intent, _, kind = label.partition(".")
    return replace(
        meaning, intent=intent, kind=kind * (kind != "group"), group=meaning.group or "group" in (intent, kind)
    )
