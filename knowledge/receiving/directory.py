"""Which appointment, host or open visit a visitor means."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from knowledge.receiving.names import (
    NameIndex,
    as_spoken,
    fits_address,
    has_surname_of,
    is_partial,
    likeness,
    sorted_words,
    words_of,
)
from perception.percepts.objects import CODE_DIGITS
from perception.sources.calendars.appointment import Appointment, Attendee, is_address, is_shared
from perception.sources.staff_list import Colleague
from perception.text import fold

SURE, SPELT, NEAR = 0.86, 0.8, 0.65
"""Likenesses: enough to take a name as said, enough once it has been spelt, and enough to ask for a spelling."""
VISITOR_ALONE = 0.78
"""Below `SPELT`, so that half of a visitor's name never draws out the rest."""
LEAD = 0.08
"""How far the best fit has to be ahead of the next."""
RIVAL = 0.12
"""A colleague who fits this much better than an appointment's host casts doubt on that appointment."""
ACROSS_MIDNIGHT = timedelta(hours=4)
"""An appointment of yesterday or tomorrow counts when it is this near."""
UNNAMED_WITHIN = timedelta(hours=1)
"""An appointment for an address such as info@ goes to whoever asks for its host this near to its time."""
MOST_DEPARTMENTS = 4
"""That are read out to tell namesakes apart."""
SUGGEST_AFTER, MOST_SUGGESTIONS = 3, 4
"""Letters, and names. So the staff list cannot be paged through."""

Doubt = Literal["visitor", "host"]


@dataclass(frozen=True)
class Claim:
    """What a visitor has said about themselves."""

    name: str = ""
    host: str = ""
    code: str = ""
    spelt: tuple[Doubt, ...] = ()
    company: str = ""
    department: str = ""
    """The host's."""
    time: str = ""
    """Such as "03:00", on either dial."""
    kind: str = ""
    """Of visit or delivery, such as "interview" or "signature"."""
    unknown: tuple[Doubt, ...] = ()
    """Whose name they have been asked for in full, and could not give."""
    refused: str = ""
    """A name that was read back, and that they said was not theirs."""

    @property
    def is_name_partial(self) -> bool:
        return is_partial(self.name)


@dataclass(frozen=True)
class Match:
    visitor: str
    host: str
    host_key: str
    room: str = ""
    due: datetime | None = None
    """None for a walk-in."""
    all_day: bool = False
    called: str = ""
    """All that may be said aloud of the visitor's name, where they gave only a part of it."""
    host_withheld: bool = False
    """They could not name their host, so the desk does not either."""
    company: str = field(default="", compare=False)
    kind: str = field(default="", compare=False)
    """Both as their appointment has them, so that the kiosk need not ask."""


@dataclass(frozen=True)
class Namesakes:
    """The name fits several colleagues."""

    departments: tuple[str, ...] = ()
    """Theirs, where that tells them apart."""


Finding = Match | Namesakes | Doubt | Literal["unknown host", "unknown code", "full name", "no host"]
"""A doubt says whose name fits more than one person, or none well. It never says who they are.

"full name" and "no host" say which detail is too thin to go by, and come alike whether or not they are expected.
"""


def code_of(appointment: Appointment) -> str:
    """It opens no more than the two names do, so it needs no secret, and survives a move within the day."""
    names = (" ".join(sorted_words(name)) for name in (appointment.visitor, appointment.host))
    digest = hashlib.sha256("|".join([*names, appointment.start.date().isoformat()]).encode()).digest()
    return f"{int.from_bytes(digest) % 10**CODE_DIGITS:0{CODE_DIGITS}}"


class _Booking(NamedTuple):
    """An appointment, with one of the colleagues who may be asked for."""

    appointment: Appointment
    host: Colleague

    @property
    def who(self) -> tuple[tuple[str, ...], str]:
        return sorted_words(self.appointment.visitor), self.host.key

    def away(self, now: datetime) -> timedelta:
        return timedelta(seconds=abs(self.appointment.start.timestamp() - now.timestamp()))

    def counts(self, now: datetime) -> bool:
        start = self.appointment.start
        return start.date() == now.astimezone(start.tzinfo).date() or self.away(now) <= ACROSS_MIDNIGHT

    def host_fit(self, name: str) -> float:
        if is_address(self.host.name):
            return SURE * fits_address(name, self.host.name)
        return likeness(words_of(name), words_of(self.host.name))

    def is_borne_out(self, claim: Claim) -> tuple[bool, bool]:
        """Whether they have given its company, and its time."""
        given, known, start = words_of(claim.company), words_of(self.appointment.company), self.appointment.start
        is_company = likeness(given, known[: len(given)]) >= SURE or likeness(given, known) >= SURE
        times = {f"{hour:02}:{start.minute:02}" for hour in (start.hour, start.hour % 12, start.hour % 12 or 12)}
        return is_company, claim.time in times and not self.appointment.all_day


class Directory:
    """The appointments of a day and its edges, and the staff. Without a staff list, their hosts stand in."""

    def __init__(self, staff: Sequence[Colleague], appointments: Iterable[Appointment]) -> None:
        self.appointments = list(appointments)
        self._by_mail = {one.email: one for one in staff if one.email}
        self._by_name: dict[tuple[str, ...], list[Colleague]] = {}
        for one in staff:
            self._by_name.setdefault(sorted_words(one.name), []).append(one)
        self._named: list[_Booking] = []
        self._unnamed: list[_Booking] = []
        self._by_code: dict[str, list[_Booking]] = {}
        for appointment in self.appointments:
            people = Attendee(appointment.host, appointment.host_email), *appointment.colleagues
            bookings = [_Booking(appointment, self._listed(person)) for person in people]
            if is_address(appointment.visitor):
                self._unnamed += bookings
            else:
                self._named += bookings
                speakable = [one for one in bookings if not is_address(one.host.name)]
                self._by_code.setdefault(code_of(appointment), []).extend(speakable[:1])
        hosts = [one.host for one in (*self._named, *self._unnamed)]
        self._by_key = {one.key: one for one in (*hosts, *staff)}
        self._staff = [one for one in dict.fromkeys(staff or hosts) if not is_address(one.name)]
        self._staff_names = NameIndex(one.name for one in self._staff)
        self._visitor_names = NameIndex(one.appointment.visitor for one in self._named)
        self._departments: dict[str, list[Colleague]] = {}
        for one in self._staff:
            if one.department:
                self._departments.setdefault(fold(one.department), []).append(one)

    def colleague(self, key: str) -> Colleague | None:
        return self._by_key.get(key)

    def is_part_of_a_name(self, word: str) -> bool:
        return self._staff_names.has(word) or self._visitor_names.has(word)

    def spoken_names(self) -> tuple[list[str], list[str]]:
        """Today's visitors, and the hosts. These are for a recogniser, and never to be shown."""
        visitors = {as_spoken(one.appointment.visitor) for one in self._named}
        return sorted(visitors), sorted({as_spoken(x.name) for x in self._by_key.values() if not is_address(x.name)})

    def meetings(self) -> set[tuple[str, str]]:
        """Each visitor with each colleague whom they may ask for. These are for a recogniser too."""
        bookings = (one for one in self._named if not is_address(one.host.name))
        return {(as_spoken(one.appointment.visitor), as_spoken(one.host.name)) for one in bookings}

    def suggest(self, letters: str) -> list[str]:
        """The first few colleagues whose names have words that begin so, each with their department. No visitor."""
        given = fold(letters).split()
        if len("".join(given)) < SUGGEST_AFTER:
            return []
        fitting = (one for one in self._staff if all(any(x.startswith(y) for x in words_of(one.name)) for y in given))
        labels = {f"{as_spoken(x.name)} ({x.department})" if x.department else as_spoken(x.name) for x in fitting}
        return sorted(labels, key=lambda label: (not fold(label).startswith(given[0]), label))[:MOST_SUGGESTIONS]

    def find(self, claim: Claim, now: datetime) -> Finding:
        if claim.code:
            bookings = [one for one in self._by_code.get(claim.code, []) if one.counts(now)]
            return _soonest(bookings, claim, now) if len({one.who for one in bookings}) == 1 else "unknown code"
        if not claim.host:
            return self._without_host(claim, now)
        colleagues = self._colleagues(claim)
        best_host = colleagues[0][0] if colleagues else 0.0
        if claim.is_name_partial and "visitor" not in claim.spelt:
            if by_part := self._by_part(claim, best_host, now):
                return by_part
            if "visitor" not in claim.unknown:
                return "full name"
        elif booked := self._booked(claim, best_host, now):
            return booked
        if by_address := self._by_address(claim, best_host, now):
            return by_address
        host = self._only(colleagues)
        if isinstance(host, Colleague):
            return _walk_in(claim, host)
        if host == "host" and (namesakes := self._namesakes(claim, colleagues)):
            return namesakes
        if host == "unknown host" and not claim.spelt:
            # Asked for two names at once, some give their host's first.
            swapped = self._booked(Claim(claim.host, claim.name), 0.0, now)
            return swapped if isinstance(swapped, Match) else host
        if "host" not in claim.spelt:
            return host
        if not colleagues or colleagues[0][0] < SPELT:
            return "unknown host"
        # Only an appointment can tell namesakes apart, and a misheard visitor may have one.
        return "host" if "visitor" in claim.spelt else "visitor"

    def recipient(self, name: str) -> Colleague | None:
        """The one colleague who fits the name on a parcel."""
        found = self._only(self._staff_names.search(name))
        return found if isinstance(found, Colleague) else None

    def find_recipient(self, claim: Claim) -> Finding:
        """For a delivery. The match has no visitor."""
        members = self._departments.get(fold(claim.department), [])
        if not claim.host:
            return _walk_in(Claim(), members[0]) if len(members) == 1 else "unknown host"
        host = self._only(colleagues := self._colleagues(claim))
        if isinstance(host, Colleague):
            return _walk_in(Claim(), host)
        return ("host" not in claim.unknown and self._namesakes(claim, colleagues)) or "unknown host"

    def _colleagues(self, claim: Claim) -> list[tuple[float, int]]:
        """A department narrows the choice only among those whom the name fits."""
        found, department = (
            self._staff_names.search(claim.host, everyone=bool(claim.department)),
            fold(claim.department),
        )
        theirs = [
            (fit, place) for fit, place in found if department and fold(self._staff[place].department) == department
        ]
        return theirs if theirs and theirs[0][0] >= max(SPELT, found[0][0] - LEAD) else found

    def _namesakes(self, claim: Claim, colleagues: list[tuple[float, int]]) -> Namesakes | None:
        close = [self._staff[place] for fit, place in colleagues if fit >= max(SURE, colleagues[0][0] - LEAD)]
        departments = sorted({one.department for one in close})
        if 1 < len(departments) <= MOST_DEPARTMENTS and all(departments):
            return Namesakes(tuple(departments))
        return Namesakes() if len(close) > 1 and len(words_of(claim.host)) == 1 and not claim.spelt else None

    def _theirs(self, claim: Claim, now: datetime, least: float = SURE) -> list[_Booking]:
        found = self._visitor_names.search(claim.name, alone=0.9 if claim.is_name_partial else VISITOR_ALONE)
        near = [self._named[place] for fit, place in found if fit >= least and self._named[place].counts(now)]
        return [one for one in near if _may_be(claim, one.appointment.visitor, is_certain=not claim.is_name_partial)]

    def _by_part(self, claim: Claim, best_host: float, now: datetime) -> Match | None:
        """A surname will do beside the host, and a first name with the company or the time too."""

        def fits(one: _Booking) -> bool:
            is_surname = likeness(words_of(claim.name)[-1:], words_of(one.appointment.visitor)[-1:]) >= SURE
            is_enough = is_surname or any(one.is_borne_out(claim)) or "visitor" in claim.unknown
            return is_enough and one.host_fit(claim.host) >= max(SPELT, best_host - LEAD)

        fitting = list(filter(fits, self._theirs(claim, now)))
        if len({one.who for one in fitting}) != 1:
            return None
        return replace(_soonest(fitting, claim, now), called=claim.name)

    def _without_host(self, claim: Claim, now: datetime) -> Finding:
        """A name and a company are easily known, so alone they serve only someone who cannot name their host."""
        members, is_last_try = self._departments.get(fold(claim.department), []), "host" in claim.unknown
        if claim.is_name_partial:
            if "visitor" not in claim.unknown and (members or is_last_try):
                return "full name"
            theirs = []
        else:
            theirs = self._theirs(claim, now)
        booked = [one for one in theirs if members and fold(one.host.department) == fold(claim.department)]
        if len({one.who for one in booked}) == 1:
            return _soonest(booked, claim, now)
        if len(members) == 1:
            return _walk_in(claim, members[0])
        booked = [one for one in theirs if sum(one.is_borne_out(claim)) >= (1 if is_last_try else 2)]
        if len({one.who[0] for one in booked}) == 1:
            return replace(_soonest(booked, claim, now), host_withheld=True)
        return "no host"

    def _booked(self, claim: Claim, best_host: float, now: datetime) -> Match | Doubt | None:
        """Both names have to fit, so a name alone tells a stranger nothing."""
        fits = []
        for visitor, place in self._visitor_names.search(claim.name, alone=VISITOR_ALONE):
            if visitor < (SPELT if "visitor" in claim.spelt else NEAR):
                break
            host = (booking := self._named[place]).host_fit(claim.host)
            if not _may_be(claim, booking.appointment.visitor, is_certain="visitor" in claim.spelt):
                continue
            if host >= NEAR and booking.counts(now) and not ("host" in claim.spelt and best_host > host + RIVAL):
                fits.append((visitor, host, booking))
        if not fits:
            return None
        visitor, host, _ = max(fits, key=lambda fit: fit[0] + fit[1])
        exact = visitor + host == 2
        close = [other for one, two, other in fits if one + two > visitor + host - (1e-9 if exact else LEAD)]
        borne_out = [one for one in close if any(one.is_borne_out(claim))]
        close = borne_out or close
        names, hosts = (set(part) for part in zip(*(one.who for one in close), strict=True))
        is_unsure = (visitor < SURE and not borne_out) or not has_surname_of(claim.name, close[0].appointment.visitor)
        if len(names) > 1 or (is_unsure and "visitor" not in claim.spelt):
            return "visitor"
        if len(hosts) > 1 or best_host > host + RIVAL:
            return "host"
        return _soonest(close, claim, now)

    def _by_address(self, claim: Claim, best_host: float, now: datetime) -> Match | None:
        """An appointment that gives only the visitor's mail address. One that fits the name comes before info@."""
        least = max(SPELT, best_host - LEAD)
        theirs = [one for one in self._unnamed if one.counts(now) and one.host_fit(claim.host) >= least]
        shared = (one for one in theirs if is_shared(one.appointment.visitor))
        fitting = [one for one in theirs if fits_address(claim.name, one.appointment.visitor)] or [
            one for one in shared if one.appointment.all_day or one.away(now) <= UNNAMED_WITHIN
        ]
        return _soonest(fitting, claim, now) if claim.name and len({one.host for one in fitting}) == 1 else None

    def _only(self, colleagues: list[tuple[float, int]]) -> Colleague | Literal["host", "unknown host"]:
        (best, place), (second, _) = [*colleagues[:2], (0.0, 0), (0.0, 0)][:2]
        if best < NEAR:
            return "unknown host"
        is_clear = (best == 1 and second < 1) or (best >= SPELT and best - second >= LEAD)
        return self._staff[place] if is_clear else "host"

    def _listed(self, host: Attendee) -> Colleague:
        """A host whom the staff list cannot tell from a namesake gets no address, and staff are told instead."""
        if listed := self._by_mail.get(host.mail):
            return listed
        namesakes = self._by_name.get(sorted_words(host.name), [])
        if len(namesakes) == 1 and not (host.mail and namesakes[0].email):
            return namesakes[0]
        return Colleague(*host)


def _may_be(claim: Claim, visitor: str, *, is_certain: bool) -> bool:
    """A near-namesake is not offered a name that they have refused, nor, once theirs is certain, another surname."""
    if sorted_words(visitor) == sorted_words(claim.refused) != sorted_words(claim.name):
        return False
    return not is_certain or has_surname_of(claim.name, visitor)


def _walk_in(claim: Claim, host: Colleague) -> Match:
    return Match(claim.name, as_spoken(host.name), host.key, host.room)


def _soonest(bookings: list[_Booking], claim: Claim, now: datetime) -> Match:
    """Where the file has only an address, the name is the one that the visitor gave."""
    found, host = min(bookings, key=lambda one: one.away(now))
    visitor = claim.name if is_address(found.visitor) else as_spoken(found.visitor)
    called = claim.host if is_address(host.name) else as_spoken(host.name)
    return Match(
        visitor, called, host.key, found.room, found.start, found.all_day, company=found.company, kind=found.kind
    )
