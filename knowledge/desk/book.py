"""The day's book: which appointment, or which host, a visitor means."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from knowledge.desk.names import NameIndex, as_spoken, likeness, sorted_words, words_of
from perception.diaries.appointment import Appointment
from perception.percepts.codes import CODE_DIGITS
from perception.staff_list import Colleague

SURE, SPELT, NEAR = 0.86, 0.8, 0.65
"""Likenesses: enough to take a name as said, enough once it has been spelt, and enough to ask for a spelling."""
VISITOR_ALONE = 0.78
"""Below `SPELT`, so that half of a visitor's name never draws out the rest."""
LEAD = 0.08
"""How far the best fit has to be ahead of the next."""
RIVAL = 0.12
"""A colleague who fits this much better than an appointment's host casts doubt on that appointment."""

_ONLINE = re.compile(r"://|microsoft teams|\bzoom\b|google meet|webex", re.IGNORECASE)
"""Calendars put these where the room goes. They are not read out, since a link may hold a password."""

Doubt = Literal["visitor", "host"]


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


class Book:
    """One day's appointments, and the staff. Without a staff list, the hosts of those appointments stand in."""

    def __init__(self, staff: Sequence[Colleague], appointments: Iterable[Appointment]) -> None:
        self.appointments = list(appointments)
        self._by_mail = {one.email: one for one in staff if one.email}
        self._by_name: dict[tuple[str, ...], list[Colleague]] = {}
        for one in staff:
            self._by_name.setdefault(sorted_words(one.name), []).append(one)
        self._hosts = [self._host_of(appointment) for appointment in self.appointments]
        self._staff = list(dict.fromkeys(staff or self._hosts))
        self._by_key = {one.key: one for one in (*self._hosts, *self._staff)}
        self._staff_names = NameIndex(one.name for one in self._staff)
        self._visitor_names = NameIndex(appointment.visitor for appointment in self.appointments)
        self._by_code: dict[str, list[int]] = {}
        for place, appointment in enumerate(self.appointments):
            self._by_code.setdefault(code_of(appointment), []).append(place)

    def colleague(self, key: str) -> Colleague | None:
        return self._by_key.get(key)

    def spoken_names(self) -> tuple[list[str], list[str]]:
        """Today's visitors, and the hosts. These are for a recogniser, and never to be shown."""
        visitors = {as_spoken(appointment.visitor) for appointment in self.appointments}
        return sorted(visitors), sorted({as_spoken(one.name) for one in self._by_key.values()})

    def find(self, claim: Claim, now: datetime) -> Finding:
        if claim.code:
            places = self._by_code.get(claim.code, [])
            return self._soonest(places, now) if len(set(map(self._who, places))) == 1 else "unknown code"
        colleagues = self._staff_names.search(claim.host)
        booked = self._booked(claim, colleagues[0][0] if colleagues else 0.0, now)
        if booked:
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
        given_host, fits = words_of(claim.host), []
        for visitor, place in self._visitor_names.search(claim.name, alone=VISITOR_ALONE):
            if visitor < (SPELT if "visitor" in claim.spelt else NEAR):
                break
            host = likeness(given_host, words_of(self._hosts[place].name))
            if host >= NEAR and not ("host" in claim.spelt and best_host > host + RIVAL):
                fits.append((visitor, host, place))
        if not fits:
            return None
        visitor, host, place = max(fits, key=lambda fit: fit[0] + fit[1])
        exact = visitor + host == 2
        close = [other for one, two, other in fits if one + two > visitor + host - (1e-9 if exact else LEAD)]
        names, hosts = (set(part) for part in zip(*map(self._who, close), strict=True))
        if len(names) > 1 or (visitor < SURE and "visitor" not in claim.spelt):
            return "visitor"
        if len(hosts) > 1 or best_host > host + RIVAL:
            return "host"
        return self._soonest(close, now)

    def _only(self, colleagues: list[tuple[float, int]]) -> Colleague | Literal["host", "unknown host"]:
        (best, place), (second, _) = [*colleagues[:2], (0.0, 0), (0.0, 0)][:2]
        if best < NEAR:
            return "unknown host"
        is_clear = (best == 1 and second < 1) or (best >= SPELT and best - second >= LEAD)
        return self._staff[place] if is_clear else "host"

    def _who(self, place: int) -> tuple[tuple[str, ...], str]:
        return sorted_words(self.appointments[place].visitor), self._hosts[place].key

    def _soonest(self, places: list[int], now: datetime) -> Match:
        place = min(places, key=lambda place: abs(self.appointments[place].start - now))
        found, host = self.appointments[place], self._hosts[place]
        room = next((part.strip() for part in found.room.split(";") if not _ONLINE.search(part)), "")
        return Match(as_spoken(found.visitor), as_spoken(host.name), host.key, room, found.start, found.all_day)

    def _host_of(self, appointment: Appointment) -> Colleague:
        """A host whom the staff list cannot tell from a namesake gets no address, and staff are told instead."""
        if listed := self._by_mail.get(appointment.host_email):
            return listed
        namesakes = self._by_name.get(sorted_words(appointment.host), [])
        if len(namesakes) == 1 and not (appointment.host_email and namesakes[0].email):
            return namesakes[0]
        return Colleague(appointment.host, appointment.host_email)
