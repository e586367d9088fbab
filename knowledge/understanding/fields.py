"""The names and other details in a sentence, helped by the staff list and the day's appointments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rapidfuzz import fuzz, process

from knowledge.receiving.names import as_spoken
from knowledge.understanding.numbers import Numbers
from knowledge.understanding.reader import Hint, SentenceScores
from knowledge.understanding.words import Lexicon, Phrases, Word, key_of, split
from perception.percepts.speech import Asking
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague
from perception.text import fold

_FOR_A_NAME = ("name", "host", "spelling")
_CERTAIN, _LISTED, _LIKELY = 30.0, 6.0, 2.0
"""Log odds."""
_LEANING = {"host": 3.5, "name": -3.5, "spelling": -3.5, "opening": -1.5, "more": -1.5}
"""Towards the host, for a name on its own."""
_GROUP = 0.3
"""The score from which others are with them."""
_LONG_NUMBER = 5
"""Digits: too many for a time or a room."""


@dataclass(frozen=True)
class Fields:
    name: str = ""
    host: str = ""
    spelt: bool = False
    group: bool = False
    company: str = ""
    department: str = ""
    time: str = ""
    code: str = ""


class FieldFinder:
    """The lists only help to find a name and tell whose it is. It comes back as it was given."""

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._numbers = Numbers(lexicons)
        self._titles = {fold(title) for one in lexicons for title in one.titles}
        self._kinds = {
            fold(name): kind for one in lexicons for kind, names in one.departments.items() for name in names
        }
        self._negations = {fold(word) for one in lexicons for word in one.negations}
        self._denials = Phrases((phrase, True) for one in lexicons for phrase in one.denials)
        self._retractions = Phrases((phrase, True) for one in lexicons for phrase in one.retractions)
        self.know((), ())

    def know(self, staff: Sequence[Colleague], appointments: Iterable[Appointment]) -> None:
        appointments = list(appointments)
        hosts = {self._key(name) for name in (*(one.name for one in staff), *(one.host for one in appointments))}
        visitors = {self._key(one.visitor) for one in appointments}
        leanings = {name: _LIKELY * ((name in hosts) - (name in visitors)) for name in hosts | visitors if " " in name}
        turned = {" ".join(name.rpartition(" ")[::-2]): leaning for name, leaning in leanings.items()}
        self._people = Phrases((turned | leanings).items())
        self._host_words = {word for name in hosts for word in name.split()}
        self._departments = {fold(one.department): one.department for one in staff if fold(one.department)}
        self._by_kind = {self._kinds[key]: name for key, name in self._departments.items() if key in self._kinds}
        self._department_names = Phrases((name, True) for name in (*self._kinds, *self._departments))

    def hints(self, words: Sequence[Word], asking: Asking) -> list[Hint]:
        said = [word for word in words if not word.is_mark]
        hints = [Hint(places, "person", _LISTED) for places, _ in self._people.find(words) if len(places) > 1]
        hints += [Hint(range(at, at + 1), "person", _CERTAIN) for at, word in enumerate(words) if word.spelt]
        hints += [
            Hint(range(at, at + 1), "person", -_CERTAIN) for at, word in enumerate(words) if word.text[0].isdigit()
        ]
        if len(said) == 1 and said[0].key in self._negations:
            hints.append(Hint(range(len(words)), "plain", _CERTAIN))
        for places, _ in self._department_names.find(words):
            is_all = len(places) == len(said) and (asking == "host" or key_of(said) in self._departments)
            weight = _CERTAIN if is_all else _LISTED if asking == "host" else _LIKELY
            hints.append(Hint(places, "department", weight, is_guess=True))
        for at, word in enumerate(words):
            is_expected = asking in _FOR_A_NAME and len(said) <= 4 and word.text[0].isalpha()
            is_capitalised = is_expected and len(said) > 1 and all(one.text[0].isupper() for one in said)
            weight = _LIKELY * (is_expected + is_capitalised + 0.5 * (word.key in self._host_words))
            is_titled = any(self._is_title(one) for one in words[max(at - 2, 0) : at])
            if word.key in self._host_words and (is_titled or (is_expected and len(said) == 1)):
                weight += _LISTED
            hints.append(Hint(range(at, at + 1), "person", weight, is_guess=True))
        return hints

    def find(self, reading: SentenceScores, asking: Asking) -> Fields:
        words = reading.words
        first = {field: places for places, field in reversed(reading.spans)}
        company, department = (_written([words[at] for at in first.get(x, ())]) for x in ("company", "department"))
        if department and self._is_denied(words, first["department"].start):
            department = ""
        if asking == "host" and not department:
            plain = reading.plain
            department = self._trade([x for at, x in enumerate(words) if x in plain and not self._is_denied(words, at)])
        if not department and fold(company) in self._departments:
            company, department = "", company
        people = self._people_in(reading, asking)
        name, host = (_as_name(_written(people.get(role, ()))) for role in ("name", "host"))
        code = self._code(reading, asking)
        is_timed = "time" in first and not (code and asking == "code")
        time = self._numbers.time(words, first["time"]) if is_timed else ""
        spelt = any(word.spelt for said in people.values() for word in said)
        visitors = {key_of(said) for said, odds in self._mentions(reading) if odds < _LIKELY and len(said) > 1}
        group = len(visitors - {key_of(people.get("host", ()))}) > 1
        group |= reading.labels.get("group", 0) + reading.labels.get("check_in.group", 0) > _GROUP
        return Fields(name, host, spelt, group, company, self._as_listed(department), time, code)

    def is_listed(self, name: str) -> bool:
        return self._people.get(split(name)) is not None or fold(name) in self._host_words

    def is_bare(self, reading: SentenceScores) -> bool:
        """Nothing was said but details and titles."""
        digits = {place for places, found in self._numbers.runs(reading.words) if len(found) > 2 for place in places}
        numerals = [reading.words[place] for place in digits]
        plain = [word for word in reading.plain if word.key not in self._titles and word not in numerals]
        return not plain and bool(reading.spans or digits)

    def _people_in(self, reading: SentenceScores, asking: Asking) -> dict[str, list[Word]]:
        people = list(self._mentions(reading))
        if len(people) > 1 and all(len(said) == 1 for said, _ in people[1:]):
            # "Ruiz, Ana", and "first name Ana, last name Ruiz".
            first, *_, last = reading.hosts
            is_near = len(people[0][0]) == 1 or last.start - first.stop < 2
            is_one = max(odds for _, odds in people) < 0 and len(people) == 2 and is_near
            if is_one or (asking in _FOR_A_NAME and (self.is_bare(reading) or people[-1][1] < _LIKELY)):
                people = [([word for said, _ in people for word in said], people[0][1])]
        if len(people) < 2:
            return {self._role(*one, asking, self.is_bare(reading)): one[0] for one in people}
        odds = [odds + (self._people.get(said) or 0) for said, odds in people]
        if self.is_bare(reading):
            # "Ana Ruiz, Tom Bell" gives the speaker first, unless the lists say otherwise.
            odds = [place + (self._people.get(said) or 0) - 1 for place, (said, _) in enumerate(people[:2])]
        # Two visitors, or two hosts: the first is the one to go by.
        if (max(odds) < -_LIKELY or min(odds) > _LIKELY) and not self.is_bare(reading):
            return {"host" if min(odds) > 0 else "name": people[0][0]}
        name = odds.index(min(odds))
        return {"name": people[name][0], "host": people[max(set(range(len(odds))) - {name}, key=odds.__getitem__)][0]}

    def _role(self, said: list[Word], odds: float, asking: Asking, is_bare: bool) -> str:
        listed = self._people.get(said) or 0
        if is_bare:
            odds, listed = 0, 0 if asking in _FOR_A_NAME else listed
        return "host" if odds + listed + _LEANING.get(asking, 0) > 0 else "name"

    def _mentions(self, reading: SentenceScores) -> Iterator[tuple[list[Word], float]]:
        """Each name without its titles, and the odds that it is the host's. None that is denied or taken back."""
        words, people = reading.words, list(reading.hosts.items())
        denied = {places.stop for places, _ in self._denials.find(words)}
        earlier = None
        for (places, odds), (following, _) in pairwise([*people, (range(0), 0.0)]):
            start = stop = places.start
            while start and (words[start - 1].key in self._titles or words[start - 1].text == "."):
                start -= 1
            while stop < places.stop and (words[stop].is_mark or self._is_title(words[stop])):
                stop += 1
            between = words[places.stop : following.start] if following else []
            if start in denied or self._retractions.get(between):
                earlier = odds
            elif said := [word for word in words[stop : places.stop] if word.text != ","]:
                yield said, odds if earlier is None else odds + earlier
                earlier = None

    def _is_title(self, word: Word) -> bool:
        return word.key in self._titles and not word.spelt

    def _code(self, reading: SentenceScores, asking: Asking) -> str:
        fields = {place: field for places, field in reading.spans for place in places}
        runs = list(self._numbers.runs(reading.words))
        if asking == "code" or (self.is_bare(reading) and not set(fields.values()) - {"code"}):
            # "Oh" and "un" are also words, so among other words a lone number counts only in digits.
            is_alone = sum(not word.is_mark for word in reading.words) == 1
            return "".join(x for at, x in runs if is_alone or len(at) > 1 or reading.words[at.start].text[0].isdigit())
        tagged = [digits for at, digits in runs if len(digits) >= _LONG_NUMBER or fields.get(at.start) == "code"]
        return max((digits for digits in tagged if len(digits) > 2), key=len, default="")

    def _is_denied(self, words: Sequence[Word], start: int) -> bool:
        """Whether the clause that leads up to that word holds a denial: "not the one in IT"."""
        clause = list(takewhile(lambda word: not word.is_mark, reversed(words[:start])))[::-1]
        return any(self._denials.find(clause[-5:]))

    def _trade(self, words: Sequence[Word]) -> str:
        """The department that a word such as "engineer" is nearly the name of."""
        names = (*(name for name, kind in self._kinds.items() if kind in self._by_kind), *self._departments)
        stems = {key[:7]: key for key in names if len(key) > 6}
        return next((stems[word.key[:7]] for word in words if word.key[:7] in stems), "")

    def _as_listed(self, department: str) -> str:
        key = fold(department)
        near = process.extractOne(key, list(self._departments), scorer=fuzz.ratio, score_cutoff=85)
        kinds = (self._kinds.get(part, "") for part in (key, *key.split()))
        return self._departments[near[0]] if near else next(filter(None, map(self._by_kind.get, kinds)), department)

    def _key(self, name: str) -> str:
        return key_of(word for word in split(as_spoken(name)) if word.key not in self._titles)


def _written(words: Sequence[Word]) -> str:
    text = " ".join(word.text for word in words)
    return re.sub(r"(?<=') | (?=[,.]|'s)|(?<=\b\w) (?=& \w\b)|(?<=\b\w &) (?=\w\b)", "", text).strip(" ,.;:!?")


def _as_name(text: str) -> str:
    """With capitals, unless it was typed with its own."""
    if text.islower() or text.isupper():
        return text.title()
    first, *rest = text.split() or [""]
    return " ".join(
        [first, *rest[:-1], *(word[0].upper() + word[1:] if word.islower() else word for word in rest[-1:])]
    )
