"""One list of appointments from several sources, in which a meeting that two of them hold is there once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from knowledge.receiving.names import fits_address, is_same, sorted_words
from perception.sources.calendars.appointment import Appointment, Attendee, is_address


def merged(sources: Sequence[Sequence[Appointment]], revised: Mapping[str, int]) -> list[Appointment]:
    """By start time. The earlier source's version is kept, and a later one fills in what that lacks.

    A source's copy of a meeting is left out if another has a later revision, or if `revised` says that there is one.
    """
    newest = defaultdict(int, revised)
    for one in (one for source in sources for one in source if one.meeting):
        newest[one.meeting] = max(newest[one.meeting], one.sequence)
    found: list[Appointment] = []
    for source in sources:
        earlier: defaultdict[tuple[date, tuple[str, ...]], list[int]] = defaultdict(list)
        for place, one in enumerate(found if source else ()):
            for host in _hosts(one):
                earlier[one.start.date(), host].append(place)
        for one in (one for one in source if not one.meeting or one.sequence >= newest[one.meeting]):
            near = (place for host in _hosts(one) for place in earlier[one.start.date(), host]) if earlier else ()
            if (same := next((place for place in near if _are_one(found[place], one)), None)) is None:
                found.append(one)
            else:
                found[same] = _filled_in(found[same], one)
    return sorted(found, key=lambda one: one.start.timestamp())


def _people(one: Appointment) -> tuple[Attendee, ...]:
    return Attendee(one.host, one.host_email), *one.colleagues


def _hosts(one: Appointment) -> set[tuple[str, ...]]:
    """Each by name and by address."""
    return {key for name, mail in _people(one) for key in (sorted_words(name), (mail,)) if any(key)}


def _is_same_host(one: Attendee, other: Attendee) -> bool:
    return one.mail == other.mail if one.mail and other.mail else is_same(one.name, other.name)


def _are_one(one: Appointment, other: Appointment) -> bool:
    if one.start.timestamp() != other.start.timestamp() and not (one.all_day or other.all_day):
        return False
    name, second = sorted((one.visitor, other.visitor), key=is_address)
    is_visitor = fits_address(name, second) if is_address(second) and not is_address(name) else is_same(name, second)
    return is_visitor and any(_is_same_host(first, then) for first in _people(one) for then in _people(other))


def _filled_in(one: Appointment, other: Appointment) -> Appointment:
    more = tuple(new for new in _people(other) if not any(_is_same_host(new, known) for known in _people(one)))
    mails = (new.mail for new in _people(other) if _is_same_host(new, _people(one)[0]))
    timed = other if one.all_day else one
    return replace(
        one,
        visitor=other.visitor if is_address(one.visitor) else one.visitor,
        start=timed.start,
        all_day=timed.all_day,
        room=one.room or other.room,
        company=one.company or other.company,
        host_email=one.host_email or next(mails, ""),
        colleagues=one.colleagues + more,
    )
