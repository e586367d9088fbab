"""Taking erased people out of text, and out of an iCalendar file, whose every other byte stays as it is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from perception.sources.calendars.appointment import ERASED, Attendee, KnownStaff, is_address, mailbox_words
from perception.sources.calendars.events import RawEvent, each, party, raw_events
from perception.sources.calendars.meeting import Meeting, meeting, titled
from perception.sources.calendars.reading import FOLD
from perception.sources.tables import detected
from perception.text import fold

_WORD = re.compile(r"\\[nN]|%20|&\w+;|((?:[^\W_]|[\u0300-\u036f])+(?:['\u2019][^\W_]{2,})*)")
"""Escapes come first, so that the n of a line break is not taken for a letter."""
_LINE = re.compile(rb"[^\r\n]+(?:(?:\r\n?|\n)[ \t][^\r\n]*)*[\r\n]*|[\r\n]+")
_PEOPLE = re.compile(r"\s*(ATTENDEE|ORGANIZER)\b", re.IGNORECASE)
_STRUCTURE = re.compile(r"\s*(BEGIN|END|DT\w+|[RE]X?DATE|RRULE|RECURRENCE-ID|STATUS|CLASS|TZ\w+)\b", re.IGNORECASE)
_COPIES = re.compile(r"\s*(X-ALT-DESC|ATTACH)\b", re.IGNORECASE)
"""These may hold a name in a form that cannot be searched."""
_OCTETS = 75


class CalendarRedactor:
    """Knows the people to be erased, however their names are ordered or accented."""

    def __init__(self, names: Iterable[str], words_of: Callable[[str], tuple[str, ...]], staff: KnownStaff) -> None:
        """`words_of` gives the folded words of a name, without titles and asides."""
        self.staff, self._words_of = staff, words_of
        self._names = {words for name in names if (words := words_of(name))}
        self._joined = {"".join(x) for words in self._names if words[1:] for x in (words, words[-1:] + words[:-1])}
        self.mails: set[str] = set()
        """Their addresses, as far as they have been found."""

    def is_one(self, name: str, mail: str = "") -> bool:
        if mail in self.mails or (is_address(name) and "".join(mailbox_words(name)) in self._joined):
            return True
        return sorted(self._words_of(name)) in map(sorted, self._names)

    def scrubbed(self, text: str, others: Iterable[str] = (), *, is_theirs: bool = False) -> str:
        """Without their names and addresses. In a text about them, one word of the name goes too.

        `others` are the names of those who stay, which may contain theirs.
        """
        plain = fold(text := self.without_mails(text))
        # Elsewhere, a name that a colleague shares is taken to mean the colleague.
        wanted = [name for name in self._names if is_theirs or not self.staff.lists(" ".join(name), "")]
        if not any(word in plain for name in wanted for word in name):
            return text
        words = [(word, found.span()) for found in _WORD.finditer(text) if found[1] for word in fold(found[1]).split()]
        said, kept = [word for word, _ in words], [self._words_of(name) for name in others]
        theirs = {at for name in wanted for at in _places(said, name)}
        theirs |= {at for at, word in enumerate(said) if word in self._joined}
        if is_theirs:
            alone = {word for name in wanted for word in name if len(word) > 2}.difference(*kept)
            theirs |= {at for at, word in enumerate(said) if word in alone and text[words[at][1][0]].isupper()}
        theirs -= {at for name in kept for at in _places(said, name)}
        for at in sorted((at for at in theirs if at + 1 not in theirs), reverse=True):
            first = next(place for place in range(at, -1, -1) if place - 1 not in theirs)
            text = text[: words[first][1][0]] + ERASED + text[words[at][1][1] :]
        return text

    def without_mails(self, text: str) -> str:
        for mail in self.mails if "@" in text else ():
            text = re.sub(rf"(?i)(?:(?<![\w.'-])|(?<=\\n)){re.escape(mail)}(?![\w-])", "erased", text)
        return text


def _places(said: list[str], name: Sequence[str]) -> Iterator[int]:
    wanted = sorted(name)
    for at, word in enumerate(said):
        if word in name and sorted(said[at : at + len(name)]) == wanted:
            yield from range(at, at + len(name))


def redacted_calendar(content: bytes, source: str, redactor: CalendarRedactor) -> bytes:
    """An event goes if it was for them alone. Any other loses only their lines, names and addresses."""
    encoding = detected(FOLD.sub(b"", content), source).encoding
    if encoding.startswith("utf_16"):
        encoding = "utf_16_be" if content.startswith(b"\xfe\xff") else "utf_16_le"
        return redacted_calendar(content.decode(encoding).encode(), source, redactor).decode().encode(encoding)
    written = _LINE.findall(content)
    lines = [FOLD.sub(b"", line).decode(encoding, "surrogateescape").strip() for line in written]
    edited: dict[int, str | None] = {}
    versions: dict[str, list[tuple[RawEvent, slice, list[Attendee]]]] = defaultdict(list)
    for event, place in raw_events(lines):
        versions[event.uid].append((event, place, guests := _guests(event, redactor.staff)))
        redactor.mails.update(one.mail for one in guests if one.mail and redactor.is_one(one.name))
    for series in versions.values():
        are_theirs = [redactor.is_one(*one) for _, _, guests in series for one in guests]
        for event, place, guests in series:
            is_for_them_alone = bool(are_theirs) and all(are_theirs)
            for at, line in enumerate(_edit(lines[place], event, guests, redactor), place.start):
                edited[at] = None if is_for_them_alone else line
    edited |= {at: _value_scrubbed(line, redactor) for at, line in enumerate(lines) if at not in edited}
    ending = b"\r\n" if b"\r\n" in content else b"\n" if b"\n" in content else b"\r"
    return b"".join(
        raw if new == old else _folded(new, encoding, ending)
        for at, (raw, old) in enumerate(zip(written, lines, strict=True))
        if (new := edited[at]) is not None
    )


def _people(event: RawEvent, name: str) -> list[Attendee]:
    return [one.person for one in map(party, each(event.parsed.get(name))) if one.is_person]


def _guests(event: RawEvent, staff: KnownStaff) -> list[Attendee]:
    """Everyone from outside, even if they have declined, or the event is private, cancelled or online."""
    organisers, invited, title = _people(event, "ORGANIZER"), _people(event, "ATTENDEE"), event.text("SUMMARY")
    found = meeting(next(iter(organisers), None), invited, "", "", "", staff)
    ours = (found.host, *found.colleagues) if isinstance(found, Meeting) else (*organisers, *invited) * len(organisers)
    guests = [
        one
        for one in (*organisers, *invited)
        if (one not in ours or staff.excludes(one.mail)) and not staff.lists(*one)
    ]
    return [*guests, *map(Attendee, titled(title).visitors)]


def _edit(
    lines: list[str], event: RawEvent, guests: list[Attendee], redactor: CalendarRedactor
) -> Iterator[str | None]:
    theirs = [one for one in guests if redactor.is_one(*one)]
    others = [
        one.name for one in (*_people(event, "ORGANIZER"), *_people(event, "ATTENDEE"), *guests) if one not in theirs
    ]
    others += titled(event.text("SUMMARY")).hosts
    for line in lines:
        if found := _PEOPLE.match(line):
            is_doubtful = theirs or event.parsed.errors
            listed = _people(RawEvent(0, {}, {(name := found[1].upper()): [line]}), name) if is_doubtful else None
            is_theirs = redactor.scrubbed(line) != line if listed == [] else any(one in theirs for one in listed or ())
            yield None if is_theirs else redactor.without_mails(line)
        elif theirs and _COPIES.match(line):
            yield None
        else:
            yield _value_scrubbed(line, redactor, others, is_theirs=bool(theirs))


def _value_scrubbed(
    line: str, redactor: CalendarRedactor, others: Iterable[str] = (), *, is_theirs: bool = False
) -> str:
    if _STRUCTURE.match(line):
        return line
    name = re.split("[;:]", line, maxsplit=1)[0]
    return name + redactor.scrubbed(line[len(name) :], others, is_theirs=is_theirs)


def _folded(line: str, encoding: str, ending: bytes) -> bytes:
    pieces = [b""]
    for letter in (one.encode(encoding, "surrogateescape") for one in line):
        if len(pieces[-1]) + len(letter) > _OCTETS:
            pieces.append(b" ")
        pieces[-1] += letter
    return ending.join(pieces) + ending
