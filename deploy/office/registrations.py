"""Pre-registering a visitor or a group, and changing or cancelling that. Each mail is queued with its change."""

import csv
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from deploy.office import delivery, invitations
from deploy.office.last_good import stored_staff
from deploy.office.settings import OfficeSettings
from deploy.office.sources import staff_of
from deploy.site.folder import Site
from knowledge.receiving.names import is_same, sorted_words
from knowledge.receiving.outbox import Outbox
from knowledge.receiving.registrations import Register, Registration
from knowledge.storage.database import connect, transaction
from perception.errors import FormError
from perception.sources.calendars.appointment import MAIL, is_address, mail_in, name_in
from perception.sources.staff_list import Colleague
from perception.text import fold

_HEADINGS = {
    "name": "name fullname visitor visitorname guest guestname attendee besucher gast nom visiteur",
    "first": "firstname givenname forename vorname prenom",
    "last": "lastname surname familyname nachname nomdefamille",
    "email": "email emailaddress mail emailadresse courriel adresseemail",
    "company": "company companyname organisation organization firma unternehmen societe entreprise",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
MOST_GUESTS, LONGEST_NAME, LONGEST_MESSAGE, LONGEST_MIN = 500, 100, 2000, 24 * 60
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Guest:
    name: str
    email: str = ""
    company: str = ""
    id: str = ""
    """Of their registration. Given back with a change, it keeps a renamed guest the same one."""


@dataclass(frozen=True)
class Booking:
    guests: tuple[Guest, ...]
    host: str
    """A colleague's key, name or mail address."""
    start: datetime
    minutes: int = 60
    room: str = ""
    kind: str = ""
    message: str = ""
    """For the invitation."""
    language: str = ""
    invite: bool = True
    id: str = ""


def can_invite(site: Site) -> bool:
    return site.table(OfficeSettings).mail is not None


def guests_in(text: str) -> tuple[Guest, ...]:
    """From a pasted list: a line for each, with a name, an address and a company; or the recipients of a mail."""
    lines = list(filter(str.strip, text.splitlines()))
    if lines and (headed := _under_headings(lines)) is not None:
        return headed
    guests = []
    for line in lines:
        is_several = len(MAIL.findall(line)) > 1
        for entry in re.split(r"(?<=>)\s*,|;" if ">" in line else "[,;]", line) if is_several else [line]:
            before, *after = MAIL.split(entry, maxsplit=1)
            # Before an address, a comma belongs to the name, as in "Ruiz, Ana".
            cells = [*re.split(r"[\t;]" if "<" in before or "\t" in entry else "[;,]", before), *after]
            name, *rest = [cell for one in cells if (cell := one.strip(' \t<>",;'))] or [name_in(entry)]
            guests += [Guest("" if is_address(name) else name, mail_in(entry), " ".join(rest))] if name else []
    return tuple(guests)


def _under_headings(lines: list[str]) -> tuple[Guest, ...] | None:
    """None unless the first line names the columns."""
    headings, *rows = csv.reader(lines, delimiter=max("\t;,", key=lines[0].count))
    columns = [_COLUMNS.get(fold(heading).replace(" ", "")) for heading in headings]
    if not {"name", "first", "last"}.intersection(columns) or MAIL.search(lines[0]):
        return None
    guests = []
    for row in rows:
        cells = defaultdict(str, zip(columns, map(str.strip, row), strict=False))
        parts = f"{cells['first']} {cells['last'] or cells['name']}".strip()
        name = cells["name"] if cells["name"] and (cells["last"] or not cells["first"]) else parts
        # A mistyped address stays in its field, where the form points it out.
        guests.append(Guest(name, mail_in(cells["email"]) or cells["email"], cells["company"]))
    return tuple(one for one in guests if one.name or one.email)


def register(site: Site, booking: Booking, now: datetime) -> Booking:
    """Returns it as it was stored, with its ids."""
    return _store(site, replace(booking, id=secrets.token_hex(16)), now, is_new=True)


def change(site: Site, booking: Booking, now: datetime) -> Booking:
    """Whoever has had an invitation is told of what concerns them, and whoever is left out gets a cancellation."""
    return _store(site, booking, now, is_new=False)


def cancel(site: Site, booking_id: str, now: datetime, guest_id: str = "") -> None:
    """For one guest, or for all."""
    with _opened(site) as (stored, outbox):
        for one in stored.of_booking(booking_id):
            if guest_id in ("", one.id):
                stored.put(_withdraw(site, outbox, one, now))


def resend(site: Site, booking_id: str, now: datetime, guest_id: str = "") -> int:
    """Returns how many invitations were queued."""
    with _opened(site) as (stored, outbox):
        chosen = [one for one in stored.of_booking(booking_id) if guest_id in ("", one.id) and one.email]
        for one in (chosen := chosen if can_invite(site) else []):
            stored.put(again := replace(one, invited=True, changed=now.timestamp()))
            outbox.post(invitations.message_for(site, again, now))
    return len(chosen)


def booking(site: Site, booking_id: str) -> Booking | None:
    """None once it has been cancelled."""
    with closing(connect(site.database)) as database:
        found = Register(database).of_booking(booking_id)
    if not found:
        return None
    first, guests = found[0], tuple(Guest(one.visitor, one.email, one.company, one.id) for one in found)
    listed = (one.key for one in _staff(site) if (one.name, one.email) == (first.host, first.host_email))
    host = next(listed, f"{first.host} <{first.host_email}>" if first.host_email else first.host)
    start, minutes = datetime.fromtimestamp(first.start, site.zone), round((first.end - first.start) / 60)
    invite = any(one.invited for one in found) or not any(one.email for one in found)
    return Booking(
        guests, host, start, minutes, first.room, first.kind, first.message, first.language, invite, booking_id
    )


def delivery_of(site: Site, booking_id: str) -> dict[str, str]:
    """By guest's id: "" with no invitation, "queued", "sent", or why it has failed. Only this desk's queue is known."""
    with closing(connect(site.database)) as database:
        outbox, found = Outbox(database), Register(database).of_booking(booking_id)
        queued, refusals = {one.subject: one.cause or "queued" for one in outbox.pending()}, outbox.refusals()
    refused = {one.id: refusals.get(delivery.fingerprint(one.email, site.table(OfficeSettings))) for one in found}
    return {one.id: (queued.get(one.subject) or refused[one.id] or "sent") if one.invited else "" for one in found}


@contextmanager
def _opened(site: Site) -> Iterator[tuple[Register, Outbox]]:
    with closing(connect(site.database)) as database, transaction(database, lock=True):
        yield Register(database), Outbox(database)


def _store(site: Site, given: Booking, now: datetime, *, is_new: bool) -> Booking:
    wanted = _registrations(site, given, now)
    with _opened(site) as (stored, outbox):
        earlier = {one.id: one for one in stored.of_booking(given.id)}
        if not (earlier or is_new):
            raise FormError({"guests": "This visit has been cancelled meanwhile."})
        if is_new and (twins := _twins(stored, wanted)):
            raise FormError(twins)
        ids = []
        for one in wanted:
            namesake = (old.id for old in earlier.values() if is_same(old.visitor, one.visitor))
            old = earlier.pop(one.id or next((id_ for id_ in namesake if id_ not in {x.id for x in wanted}), ""), None)
            stored.put(one := _revised(site, outbox, old, one, now))
            ids.append(one.id)
        for old in earlier.values():
            stored.put(_withdraw(site, outbox, old, now))
    return replace(
        given, guests=tuple(Guest(x.visitor, x.email, x.company, id_) for x, id_ in zip(wanted, ids, strict=True))
    )


def _twins(stored: Register, wanted: list[Registration]) -> dict[str, str]:
    """As when a button is pressed twice."""
    there = {(sorted_words(one.visitor), one.host) for one in stored.between(wanted[0].start, wanted[0].start + 1)}
    return {
        f"guests.{number}.name": "This visitor is already registered for this host and time."
        for number, one in enumerate(wanted)
        if (sorted_words(one.visitor), one.host) in there
    }


def _revised(site: Site, outbox: Outbox, old: Registration | None, one: Registration, now: datetime) -> Registration:
    one = replace(one, id=old.id if old else secrets.token_hex(16), sequence=old.sequence + 1 if old else 0)
    if old and old.email != one.email:
        _withdraw(site, outbox, old, now)
        one = replace(one, sequence=one.sequence + 1)
    elif old and old.invited:
        one = replace(one, invited=True)
        if replace(one, sequence=old.sequence, changed=old.changed, company=old.company, kind=old.kind) == old:
            return replace(one, sequence=old.sequence)
    if one.invited and can_invite(site):
        outbox.post(
            invitations.message_for(site, one, now, is_change=bool(old and old.invited and old.email == one.email))
        )
    return one


def _withdraw(site: Site, outbox: Outbox, one: Registration, now: datetime) -> Registration:
    """An address that has refused the invitation is not sent its cancellation, and nor is anyone after the visit."""
    gone = replace(one, cancelled=True, sequence=one.sequence + 1, changed=now.timestamp())
    is_refused = delivery.fingerprint(one.email, site.table(OfficeSettings)) in outbox.refusals()
    if one.invited and can_invite(site) and not is_refused and one.end > now.timestamp():
        outbox.post(invitations.message_for(site, gone, now))
    return gone


def _staff(site: Site) -> list[Colleague]:
    copy = stored_staff(site)
    return copy.colleagues if copy else staff_of(site)


def host_called(site: Site, given: str) -> Colleague | str:
    """Or what is wrong. Without a staff list, any name will do."""
    name, mail, staff = name_in(given), mail_in(given), _staff(site)
    if not name:
        return "Say whom they are visiting."
    if not staff:
        return "Give the host's name too." if is_address(name) else Colleague(name[:LONGEST_NAME], mail)
    fits = [one for one in staff if one.key == given or (mail and one.email == mail)]
    fits = fits or [one for one in staff if not mail and is_same(one.name, name)]
    if len(fits) == 1:
        return fits[0]
    return "Several colleagues have this name; choose by mail address." if fits else "Choose someone on the staff list."


def _line(text: str) -> str:
    return _UNSEEN.sub("", " ".join(text.split()))


def _registrations(site: Site, given: Booking, now: datetime) -> list[Registration]:
    """Raises a `FormError` with all that is wrong."""
    guests = [Guest(_line(one.name), one.email.strip().lower(), _line(one.company), one.id) for one in given.guests]
    start = given.start.replace(tzinfo=given.start.tzinfo or site.zone)
    host, room, message = (
        host_called(site, _line(given.host)),
        _line(given.room),
        _UNSEEN.sub("", given.message).strip(),
    )
    today = now.astimezone(site.zone).date()
    faults = {
        "host": host if isinstance(host, str) else "",
        "start": "This day is over."
        if start.date() < today and start + timedelta(minutes=min(max(given.minutes, 0), LONGEST_MIN)) < now
        else "This is more than two years away." * ((start - now).total_seconds() > invitations.AHEAD_S),
        "minutes": "Give a length of up to 24 hours." * (not 0 < given.minutes <= LONGEST_MIN),
        "room": _too_long(room, LONGEST_NAME),
        "message": _too_long(message, LONGEST_MESSAGE),
        "language": "The desk does not speak this language." * (given.language not in ("", *site.settings.spoken)),
        "guests": f"Name from 1 to {MOST_GUESTS} visitors." * (not 0 < len(guests) <= MOST_GUESTS),
        **dict(_guests_faults(guests)),
    }
    if any(faults.values()) or isinstance(host, str):
        raise FormError({field: text for field, text in faults.items() if text})
    at = start.timestamp()
    return [
        Registration(
            *(one.id, given.id, one.name, one.email, one.company, host.name, host.email, at, at + 60 * given.minutes),
            *(room, _line(given.kind)[:LONGEST_NAME], message, given.language),
            invited=given.invite and bool(one.email) and can_invite(site),
            sequence=0,
            cancelled=False,
            changed=now.timestamp(),
        )
        for one in guests
    ]


def _guests_faults(guests: list[Guest]) -> Iterator[tuple[str, str]]:
    seen = set()
    for number, one in enumerate(guests):
        if is_address(one.name) or not any(map(str.isalpha, one.name)):
            yield f"guests.{number}.name", "Give the visitor's name."
        elif sorted_words(one.name) in seen:
            yield f"guests.{number}.name", "This name is in the list twice. Add an initial to tell the two apart."
        else:
            yield f"guests.{number}.name", _too_long(one.name, LONGEST_NAME)
        seen.add(sorted_words(one.name))
        is_usable = MAIL.fullmatch(one.email) and one.email.isprintable() and not re.search(r"[/\\]|\.\.", one.email)
        if one.email and not (is_usable and len(one.email) < 255):
            yield f"guests.{number}.email", "Write one mail address, such as ana@example.com."
        yield f"guests.{number}.company", _too_long(one.company, LONGEST_NAME)


def _too_long(text: str, most: int) -> str:
    return f"Use at most {most:,} characters." * (len(text) > most)
