"""What staff do to a visit from their pages. The desk takes it up as it would its own, and each act is audited."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from heapq import nsmallest

from behaviours.commands.office import CheckedIn, CheckIn
from deploy.office import audit, today, visitor_log
from deploy.office.handlers import CommandRefusedError, Handlers
from deploy.office.last_good import stored_staff
from deploy.office.registrations import LONGEST_NAME, host_called
from deploy.site.folder import Site
from knowledge.receiving.directory import Directory, Match
from knowledge.receiving.names import as_spoken
from knowledge.receiving.visitor_log import VisitorLog
from perception.errors import FormError, InputError
from perception.sources.calendars.appointment import Appointment, is_address
from perception.sources.staff_list import Colleague
from perception.text import fold

MOST_SUGGESTED = 5


@dataclass(frozen=True)
class Arrival:
    visitor: str
    host: str
    """A colleague's name, key or mail address."""
    company: str = ""
    kind: str = ""
    details: tuple[tuple[str, str], ...] = ()
    has_agreed: bool = False
    appointment: Appointment | None = None


def addressed(name: str, email: str) -> str:
    """A host, as a form shows one."""
    return f"{name} <{email}>" if email and email != name else name


@lru_cache(200_000)
def _folded(name: str, email: str, room: str, department: str) -> str:
    return fold(f"{name} {email} {room} {department}")


def colleagues_fitting(colleagues: list[Colleague], words: str) -> list[Colleague]:
    if not (wanted := fold(words).split()):
        return [] if words.strip() else colleagues
    held = ((one, _folded(one.name, one.email, one.room, one.department)) for one in colleagues)
    return [one for one, text in held if all(map(text.__contains__, wanted))]


def suggest_hosts(site: Site, typed: str) -> list[str]:
    """Those with a name that begins so come first."""
    copy, start = stored_staff(site) if typed.strip() else None, f" {fold(typed)}"
    found = colleagues_fitting(copy.colleagues, typed) if copy else []
    best = nsmallest(MOST_SUGGESTED, found, key=lambda one: (start not in f" {fold(one.name)}", one.name))
    return [addressed(one.name, one.email) if one.email else one.key for one in best]


def faults_of(site: Site, arrival: Arrival) -> dict[str, str]:
    """By field. One of the site's own is called "field" and its label."""
    visitor, host = " ".join(arrival.visitor.split()), _host(site, arrival)
    is_name = not is_address(visitor) and any(map(str.isalpha, visitor))
    faults = {
        "visitor": _fault(visitor) if is_name else "Give the visitor's name.",
        "host": host if isinstance(host, str) else "",
        "company": _fault(" ".join(arrival.company.split())),
        **{f"field {label}": _fault(text) for label, text in arrival.details},
    }
    return {name: fault for name, fault in faults.items() if fault}


def _host(site: Site, arrival: Arrival) -> Colleague | str:
    """Or what is wrong. An appointment's own host need not be on the staff list."""
    host, booked = host_called(site, arrival.host.strip()), arrival.appointment
    if isinstance(host, str) and booked and arrival.host == addressed(booked.host, booked.host_email):
        return Colleague(booked.host, booked.host_email)
    return host


def check_in(site: Site, arrival: Arrival, who: str, now: datetime, *, rehearsal: bool = False) -> CheckedIn:
    """The host is told, and the badge printed, as for any visitor. A typed name finds its appointment."""
    visitor, company, booked = " ".join(arrival.visitor.split()), " ".join(arrival.company.split()), arrival.appointment
    if (faults := faults_of(site, arrival)) or isinstance(host := _host(site, arrival), str):
        raise FormError(faults)
    agreement = site.settings.reception.agreement if arrival.has_agreed else None
    accepted = (agreement.version, now) if agreement else ("", None)
    with closing(VisitorLog(site.database, site.zone)) as log:
        booked = booked or today.booked_for(site, log, visitor, host, now)
        if not booked and (visit := today.inside_to_see(log, visitor, host.name, now)):
            advice = "If this is someone else, add an initial."
            raise FormError({"visitor": f"They are already checked in, as visit {visit}. {advice}"})
        place = (booked.room, booked.start, booked.all_day) if booked else (host.room, None, False)
        match = Match(visitor, as_spoken(host.name), host.key, *place)
        command = CheckIn(
            match, arrival.kind, company or (booked.company if booked else ""), arrival.details, *accepted
        )
        try:
            result = Handlers(site, log, lambda: Directory([host], []), rehearsal=rehearsal).carry_out(command, now)
        except CommandRefusedError as refusal:
            raise InputError(str(refusal)) from None
    assert isinstance(result, CheckedIn)
    audit.note(site, now, who, "Checked in a visitor", f"visit {result.visit}")
    return result


def amend(site: Site, visit: int, change: Callable[[VisitorLog], bool], who: str, action: str, now: datetime) -> bool:
    """`change` tells whether there was anything to do."""
    with visitor_log.opened(site) as log:
        if is_changed := change(log):
            audit.record(log.database, now, who, action, f"visit {visit}")
    return is_changed


def _fault(text: str) -> str:
    if len(text) > LONGEST_NAME:
        return f"Use at most {LONGEST_NAME} characters."
    # Persian and some Indian scripts are written with joiners.
    is_seen = text.replace("\u200c", "").replace("\u200d", "").isprintable()
    return "" if is_seen else "This holds an invisible character. Type it again."
