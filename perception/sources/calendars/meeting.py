"""Who hosts a meeting, who visits and where, from a calendar's event or from a row of its export.

Titles and locations are read in English, German and French.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import lru_cache

from perception.sources.calendars.appointment import (
    ERASED,
    Appointment,
    Attendee,
    KnownStaff,
    is_address,
    mail_in,
    name_in,
    name_key,
    several,
)
from perception.text import fold

_CANCELLED = re.compile(r"(cancell?ed( event)?|abgesagt(er termin)?|storniert|([ée]v[ée]nement )?annul[ée]+) ?:", re.I)
_FORWARDED = re.compile(r"^((fwd?|wg|tr|copy|kopie|copie|updated|aktualisiert) ?: ?)+", re.I)
_LABEL = r"visit(?:ors?|eurs?|euse|e)?|guests?|besuch(?:er(?:in)?)?|gast|gäste|invitée?s?"
_LABELLED = re.compile(rf"(?:\[(?:{_LABEL})\]:?|(?:{_LABEL})(?: ?:| [-\u2013\u2014] )) ?(.+)", re.I)
_WORDED = re.compile(rf"(?:{_LABEL}) (?:from |by |of |von |de |d['\u2019])?(.+)", re.I)
_TO_SEE = re.compile(
    r",? (?:(?:is )?(?:here |coming )?to (?:see|meet|visit)(?: with)?|(?:is )?visiting|visits|besucht|zu besuch bei"
    r"|(?:vient|pour) (?:voir|rencontrer)|rend visite à) "
    r"|(?:,| [-\u2013|])? \(?(?:host(?:ed by)?|gastgeber(?:in)?|hôte) ?[: ] ?",
    re.I,
)
_WITH = re.compile(r" (?:for|with|to|meeting(?: with)?|meets|seeing|bei|für|zu|mit|pour|chez|avec|-?>|\u2192) ")
_DASH = re.compile(r" [-\u2013\u2014|] ")
_AFTER_A_NAME = re.compile(
    r"(?: (?:from|of|at|in|on|re|about|for|um|am|im|wegen|à|[-\u2013\u2014|@]) |: |[,;]? \d)(?![^(]*\)).*"
)
_PARTICLES = {"de", "del", "della", "di", "da", "dos", "du", "la", "le", "van", "von", "der", "den", "ter", "bin", "al"}

_LINK = re.compile(r"\S+://.*|\b(?:[\w-]+\.)+(?:com|us|net|org|si|me|de|fr)/.*", re.I)
_MAP = re.compile(r"maps?\b|openstreetmap", re.I)
_ONLINE = re.compile(
    r"\b(teams|zoom|meet|hangouts?|webex|skype|jitsi|facetime|whereby|goto ?meeting|slack|online|virtu[ae]l\w*|remote"
    r"|(video|tele|web)(call|chat|meeting|conference|konferenz|anruf|phone|fon(at|isch)?|inar)?|tel|phone|call|dial"
    r"|telko|anruf|visio(conference)?|en ligne|a distance|distanciel|appel|\d[\d ]{7,}\d)\b"
)
_FILLER = re.compile(
    r"\b(microsoft|ms|google|cisco|meeting|conference|besprechung|konferenz|reunion|huddle|for business|join|link|lien"
    r"|via|per|par|on|by|over|sur|und|and|or|oder|et|ou|in|at|only|the|see|below|to follow|tbc"
    r"|details|instructions|description|invit(e|ation)|folgt|a suivre|\d+)\b"
)
_SECRET = re.compile(
    r"\b(meeting[- ]id|pin|pass(code|word|wort)|pwd?|kenncode|code)\b ?[:=]? ?\S*\d.*|pass\w+:.*", re.I
)
_DIAL_IN = re.compile(r"\b(meeting[- ]id|id|pin|pass(code|word|wort)|pwd?|kenncode|code)\b.*|\+\d[\d ()-]{6,}", re.I)
_BETWEEN_PLACES = re.compile(r"([;|,()]| [/+&-] | (?:and|or|und|oder|et|ou) )")


@dataclass(frozen=True)
class Titled:
    visitors: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    is_sure: bool = False
    """That these are the hosts: "Visitor: … to see" says so, and "with" may not."""


def is_cancelled(title: str) -> bool:
    return bool(_CANCELLED.match(title))


@lru_cache(1024)
def titled(title: str) -> Titled:
    """Whom a title such as "Visitor: Li Wei to see Grace Okafor" names. Without the label, it must name both."""
    title = _FORWARDED.sub("", title[:300])
    labelled, worded = _LABELLED.match(title), _WORDED.match(title)
    text = found[1] if (found := labelled or worded) else title
    link = _TO_SEE.search(text) or ((_WITH.search(text) or _DASH.search(text)) if found else None)
    if not labelled and not link:
        return Titled()
    guests, rest = (text[: link.start()], text[link.end() :]) if link else (text, "")
    visitors = tuple(one for one in map(_trimmed, several(guests)) if one not in ("", ERASED))
    is_sure = bool(labelled and link and link.re is _TO_SEE)
    hosts = (
        re.sub(r"^(\S+ [^,]+),.*", r"\1", one).split(" (")[0].rstrip(")")
        for one in several(_trimmed(rest), surname_first=True)
    )
    least = 1 if found and link and link.re is not _DASH else 2
    named = tuple(one for one in hosts if one and (is_sure or _is_name(one, least)))
    if not labelled and not (named and all(_is_name(one, 2) for one in visitors)):
        return Titled()
    return Titled(visitors, named, is_sure)


def _trimmed(name: str) -> str:
    return _AFTER_A_NAME.sub("", name).strip(" ,.")


def _is_name(text: str, least: int) -> bool:
    words = [word for word in text.split(" (")[0].split() if word not in _PARTICLES]
    return least <= len(words) <= 5 and not any(word.islower() or re.search(r"\d", word) for word in words)


@lru_cache(1024)
def room_in(location: str) -> str | None:
    """The place to say aloud, or None if the meeting is only online. A link may hold a password, and never stays."""
    pieces = _BETWEEN_PLACES.split(location)
    if not any(map(_is_online, pieces[::2])):
        return _SECRET.sub("", _LINK.sub("", location.split(";")[0])).strip(" ,(-")
    rooms = (piece for piece in pieces[::2] if _names_a_place(piece) or re.fullmatch(r" ?\d[\d.-]{0,4} ?", piece))
    return next(map(_bare, rooms), None)


def _is_online(piece: str) -> bool:
    if link := _LINK.search(piece):
        return not _MAP.search(link[0])
    return bool(_ONLINE.search(fold(piece))) and not _names_a_place(piece)


def _names_a_place(piece: str) -> bool:
    return bool(_FILLER.sub("", _ONLINE.sub("", fold(_bare(piece)))).strip())


def _bare(piece: str) -> str:
    return _DIAL_IN.sub("", _LINK.sub("", piece)).strip(" :-")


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
    host: Attendee
    visitors: tuple[str, ...]
    colleagues: tuple[Attendee, ...]
    room: str

    def appointments(
        self, start: datetime, all_day: bool, series: str = "", key: str = "", sequence: int = 0
    ) -> Iterator[Appointment]:
        for visitor in self.visitors:
            host, mail = self.host
            yield Appointment(
                visitor, host, start, self.room, mail, all_day, self.colleagues, series, "", key, sequence
            )


def person(text: str) -> Attendee:
    return Attendee(name_in(text), mail_in(text))


def meeting(
    organiser: Attendee | None, invited: Sequence[Attendee], title: str, location: str, booked: str, staff: KnownStaff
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
        host = same[0] if same else Attendee(name)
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


def _are_one(one: Attendee, other: Attendee) -> bool:
    return one.mail == other.mail if one.mail and other.mail else name_key(one.name) == name_key(other.name)
