"""Which appointment, host or open visit a visitor means."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from knowledge.receiving.names import NameIndex, as_spoken, fits_address, is_same, likeness, sorted_words, words_of
from knowledge.receiving.visits import LoggedVisit
from perception.percepts.objects import CODE_DIGITS
from perception.sources.calendars.appointment import Appointment, Attendee, is_address, is_shared
from perception.sources.staff_list import Colleague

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

Doubt = Literal["visitor", "host"]
DAY_S = 86_400


@dataclass(frozen=True)
class Claim:
    """What a visitor has said about themselves."""

    name: str = ""
    host: str = ""
    code: str = ""
    spelt: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class Match:
    visitor: str
    host: str
    host_key: str
    room: str = ""
    due: datetime | None = None
    """None for a walk-in."""
    all_day: bool = False


Finding = Match | Doubt | Literal["unknown host", "unknown code"]
"""A doubt says whose name fits more than one person, or none well. It never says who they are."""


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

    def colleague(self, key: str) -> Colleague | None:
        return self._by_key.get(key)

    def spoken_names(self) -> tuple[list[str], list[str]]:
        """Today's visitors, and the hosts. These are for a recogniser, and never to be shown."""
        visitors = {as_spoken(one.appointment.visitor) for one in self._named}
        return sorted(visitors), sorted({as_spoken(x.name) for x in self._by_key.values() if not is_address(x.name)})

    def meetings(self) -> set[tuple[str, str]]:
        """Each visitor with each colleague whom they may ask for. These are for a recogniser too."""
        bookings = (one for one in self._named if not is_address(one.host.name))
        return {(as_spoken(one.appointment.visitor), as_spoken(one.host.name)) for one in bookings}

    def find(self, claim: Claim, now: datetime) -> Finding:
        if claim.code:
            bookings = [one for one in self._by_code.get(claim.code, []) if one.counts(now)]
            return _soonest(bookings, claim, now) if len({one.who for one in bookings}) == 1 else "unknown code"
        colleagues = self._staff_names.search(claim.host)
        best_host = colleagues[0][0] if colleagues else 0.0
        if booked := self._booked(claim, best_host, now) or self._by_address(claim, best_host, now):
            return booked
        host = self._only(colleagues)
        if isinstance(host, Colleague):
            return Match(claim.name, as_spoken(host.name), host.key, host.room)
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

    def _booked(self, claim: Claim, best_host: float, now: datetime) -> Match | Doubt | None:
        """Both names have to fit, so a name alone tells a stranger nothing."""
        fits = []
        for visitor, place in self._visitor_names.search(claim.name, alone=VISITOR_ALONE):
            if visitor < (SPELT if "visitor" in claim.spelt else NEAR):
                break
            host = (booking := self._named[place]).host_fit(claim.host)
            if host >= NEAR and booking.counts(now) and not ("host" in claim.spelt and best_host > host + RIVAL):
                fits.append((visitor, host, booking))
        if not fits:
            return None
        visitor, host, _ = max(fits, key=lambda fit: fit[0] + fit[1])
        exact = visitor + host == 2
        close = [other for one, two, other in fits if one + two > visitor + host - (1e-9 if exact else LEAD)]
        names, hosts = (set(part) for part in zip(*(one.who for one in close), strict=True))
        if len(names) > 1 or (visitor < SURE and "visitor" not in claim.spelt):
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


def _soonest(bookings: list[_Booking], claim: Claim, now: datetime) -> Match:
    """Where the file has only an address, the name is the one that the visitor gave."""
    found, host = min(bookings, key=lambda one: one.away(now))
    visitor = claim.name if is_address(found.visitor) else as_spoken(found.visitor)
    called = claim.host if is_address(host.name) else as_spoken(host.name)
    return Match(visitor, called, host.key, found.room, found.start, found.all_day)


def find_leaver(
    claim: Claim, not_left: Sequence[LoggedVisit], directory: Directory, now: datetime
) -> LoggedVisit | Literal["host", "unknown visitor"]:
    """ "host" where only their host's name could tell two visits apart. Nothing is guessed at."""
    fits = _invited(claim, not_left, directory, now) if claim.code else _named(claim.name, not_left)
    if claim.host and not claim.code:
        # "I'm leaving for lunch" names no host, so only a colleague's name can rule out the one visit that fits.
        fits = _hosted_by(claim.host, fits) or ([] if len(fits) > 1 or directory.recipient(claim.host) else fits)
    fits = [entry for entry in fits if now.timestamp() - entry.arrived.timestamp() < DAY_S] or fits
    if len({(sorted_words(entry.visitor), sorted_words(entry.host)) for entry in fits}) == 1:
        return fits[-1]
    return "host" if not claim.host and len({entry.host for entry in fits}) > 1 else "unknown visitor"


def _named(name: str, entries: Sequence[LoggedVisit]) -> list[LoggedVisit]:
    found = NameIndex(entry.visitor for entry in entries).search(name, alone=VISITOR_ALONE)
    return _best(found, entries, SURE)


def _hosted_by(host: str, entries: Sequence[LoggedVisit]) -> list[LoggedVisit]:
    found = [(likeness(words_of(host), words_of(entry.host)), place) for place, entry in enumerate(entries)]
    return _best(found, entries, NEAR)


def _best(found: Sequence[tuple[float, int]], entries: Sequence[LoggedVisit], least: float) -> list[LoggedVisit]:
    """Those that fit exactly, or else those too close to the best to be ruled out. Oldest first."""
    best = max((score for score, _ in found), default=0.0)
    places = [place for score, place in found if best >= least and (score == 1 if best == 1 else score > best - LEAD)]
    return [entries[place] for place in sorted(places)]


def _invited(claim: Claim, entries: Sequence[LoggedVisit], directory: Directory, now: datetime) -> list[LoggedVisit]:
    """The book holds only today's codes, so that of an earlier day is worked out from the visit."""
    if isinstance(invited := directory.find(claim, now), Match):
        theirs = [entry for entry in entries if is_same(entry.visitor, invited.visitor)]
        exactly = [entry for entry in theirs if entry.host_key == invited.host_key]
        return exactly or [entry for entry in theirs if entry.due == invited.due]
    return [one for one in entries if one.due and code_of(Appointment(one.visitor, one.host, one.due)) == claim.code]
