"""Who hosts a meeting and who visits, from a calendar's event or from a row of its export."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from perception.sources.calendars.appointment import Appointment, Person, Staff, name_key
from perception.sources.calendars.people import is_address, mail_in, name_in
from perception.sources.calendars.titles import room_in, titled


class NoVisit(Enum):
    """Why a meeting brings nobody to the desk, as staff are told when that holds for a whole file."""

    NOBODY = (
        "its events list no people, as when a calendar is published from Exchange or as free/busy. Share it with all "
        'details, and give each visit a title such as "Visitor: Ana Ruiz to see Tom Bell"'
    )
    STAFF_ALONE = "its meetings have no guest from outside. Invite the visitors, or name the calendar that has them"
    PRIVATE = "its events are private, and the desk reads none of those"
    ONLINE = "its meetings with guests are only online. Put a room in the location of each visit"
    CANCELLED = "its events are cancelled"
    NO_HOST = (
        'has no host. Give it an organiser, invite someone on the staff list, or title it "Visitor: NAME to see HOST"'
    )


def barren(source: str, causes: Counter[NoVisit]) -> str:
    cause = causes.most_common(1)[0][0]
    return f"{source}: gives no visitor, since {'each event ' * (cause is NoVisit.NO_HOST)}{cause.value}."


@dataclass(frozen=True)
class Meeting:
    host: Person
    visitors: tuple[str, ...]
    colleagues: tuple[Person, ...]
    room: str

    def appointments(self, start: datetime, all_day: bool, series: str = "") -> Iterator[Appointment]:
        for visitor in self.visitors:
            yield Appointment(
                visitor, self.host.name, start, self.room, self.host.mail, all_day, self.colleagues, series
            )


def person(text: str) -> Person:
    return Person(name_in(text), mail_in(text))


def meeting(
    organiser: Person | None, invited: Sequence[Person], title: str, location: str, booked: str, staff: Staff
) -> Meeting | NoVisit:
    """`booked` is the room that was invited, if any."""
    named = titled(title)
    listed = [one for one in invited if staff.lists(*one)]
    people = [one for one in (organiser, *invited) if one and one.name]
    host = organiser
    if listed and not (host and staff.has(*host, listed[0].mail)):
        # Nobody organises it, or the visitor does.
        host = listed[0]
    ours = [one for one in people if host and (_are_one(one, host) or staff.has(*one, host.mail))]
    hosts = [name for name in named.hosts if named.is_sure or staff.lists(name, "") or not (host or staff)]
    for name in reversed(hosts):
        same = [one for one in (*ours, *people) if set(name_key(name)) <= set(name_key(one.name))]
        host = same[0] if same else Person(name)
        ours += [host, *(one for one in people if _are_one(one, host) or staff.has(*one, host.mail))]
    if host is None:
        is_mixed = any(not staff.has(*one, people[0].mail) for one in people[1:])
        return NoVisit.NO_HOST if named.visitors or is_mixed else NoVisit.STAFF_ALONE if people else NoVisit.NOBODY
    guests = [one.name for one in people if one not in ours]
    if all(map(is_address, guests)) and named.visitors:
        guests = [name for one in named.visitors if (name := name_in(one)) and name != host.name]
    if not guests:
        return NoVisit.STAFF_ALONE
    room = room_in(location)
    # Outlook adds an online meeting to every event, so a title that announces a visitor outweighs it.
    if room is None and not booked and not named.visitors:
        return NoVisit.ONLINE
    colleagues = dict.fromkeys(one for one in ours if not _are_one(one, host))
    return Meeting(host, tuple(dict.fromkeys(guests)), tuple(colleagues), room or booked)


def _are_one(one: Person, other: Person) -> bool:
    return one.mail == other.mail if one.mail and other.mail else name_key(one.name) == name_key(other.name)
