"""The staff list, the appointments, the badge printer, and whether messages reach hosts and staff."""

from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import datetime

from deploy.office import delivery
from deploy.office.badges.doctor import printer_findings
from deploy.office.mail import Letter
from deploy.office.settings import OfficeSettings
from deploy.office.sources import places_of, staff_of, staleness
from deploy.office.survey import survey
from deploy.robots.robot import robot_of
from deploy.runtime.doctor import Finding
from deploy.site.folder import Site
from knowledge.receiving.outbox import Outbox
from knowledge.storage.database import snapshot
from perception.errors import InputError
from perception.sources.calendars.appointment import KnownStaff
from perception.sources.staff_list import Colleague

OVERDUE_S = 600.0
MOST_ASKED = 20
"""Hosts whose addresses the mail server is asked about. Asking about a whole staff list would look like harvesting."""
_NO_LIST = "None, so only today's hosts can be asked for. Name one in office.directory."


def findings(site: Site) -> Iterator[Finding]:
    colleagues: list[Colleague] = []
    try:
        colleagues = staff_of(site)
        yield Finding("staff list", True, f"{len(colleagues)} people." if colleagues else _NO_LIST)
    except InputError as error:
        yield Finding("staff list", False, str(error))
    hosts: set[str] = set()
    try:
        hosts = yield from _appointments(site, colleagues)
    except InputError as error:
        yield Finding("appointments", False, str(error))
    yield from _hosts(site, sorted(colleagues, key=lambda one: one.name not in hosts))
    yield from _alerts(site)
    yield from _wardens(site)
    yield from printer_findings(site)
    yield from _outbox(site, colleagues)


def _appointments(site: Site, colleagues: list[Colleague]) -> Generator[Finding, None, set[str]]:
    """Returns today's hosts."""
    day = datetime.now(site.zone).date()
    found = survey(site, day)
    yield from (Finding("left out", False, warning) for warning in found.warnings)
    today = [one for one in found.coming if one.start.date() == day]
    listed = KnownStaff((one.name, one.email) for one in colleagues)
    unlisted = sorted({one.host for one in today if colleagues and not listed.lists(one.host, one.host_email)})
    advice = f" Hosts whom the staff list does not name so: {'; '.join(unlisted[:10])}." if unlisted else ""
    faults = [*found.faults, found.barren, *(staleness(site, place) for place in places_of(site))]
    yield from (Finding("appointments", False, fault) for fault in faults if fault)
    if found.mailbox:
        yield Finding("mailbox", True, found.mailbox)
    if not (places_of(site) or found.mailbox or found.coming or any(faults)):
        text = "None, so every visitor is a walk-in. Pre-register them, or name a calendar in office.appointments."
        yield Finding("appointments", True, text)
    elif found.coming or not any(faults):
        yield Finding("appointments", True, f"{len(today)} today.{advice}")
    return {one.host for one in today}


def _hosts(site: Site, colleagues: list[Colleague]) -> Iterator[Finding]:
    """Nothing is sent to them."""
    office = site.table(OfficeSettings)
    if failure := delivery.check_server(office):
        yield Finding("mail server", False, f"No host can be mailed: {failure.cause}. Check office.mail.")
    elif office.mail:
        yield Finding("mail server", True, "It takes the desk's login and sender.")
    reached = [(one.name, to) for one in colleagues if (to := delivery.recipient_for(one, office))]
    mailed = [] if failure else [(name, to) for name, to in reached if "://" not in to][:MOST_ASKED]
    for name, to in (*mailed, *((name, to) for name, to in reached if "://" in to)):
        if (refusal := delivery.check(to, office)) and (refusal.permanent or "://" in to):
            yield Finding("hosts", False, f"{delivery.unreached(to, name, refusal.cause)} Correct the staff list.")
    # With no staff list, the hosts and their addresses come from the appointments.
    if reached or office.staff or (not colleagues if office.mail else robot_of(site).simulated):
        advice = "" if len(reached) == len(colleagues) else " Staff are asked to find the rest."
        advice += " With office.mail the desk can mail them." if advice and not office.mail else ""
        yield Finding(
            "hosts", True, f"{len(reached)} of {len(colleagues)} have an address that the desk can use.{advice}"
        )
    else:
        advice = "Set office.mail, and give the staff list an Email column."
        yield Finding("hosts", False, f"None can be told of a visitor, and nor can staff. {advice}")


def _alerts(site: Site) -> Iterator[Finding]:
    office = site.table(OfficeSettings)
    if not office.staff:
        text = "They show only in the console, emergencies included. Add addresses to office.staff."
        yield Finding("staff alerts", True, text)
    for number, recipient in enumerate(delivery.staff(office), 1):
        test = Letter("A test from the reception desk", f"Alerts from {site.settings.name} arrive here.")
        if failure := delivery.deliver(recipient, office, test):
            yield Finding("staff alerts", False, delivery.unreached(recipient, "", failure.cause))
        else:
            text = f"Address {number} of office.staff accepted a test alert; check that it has arrived."
            yield Finding("staff alerts", True, text)


def _wardens(site: Site) -> Iterator[Finding]:
    """Nothing is sent to them."""
    office = site.table(OfficeSettings)
    if not office.wardens:
        return
    failures = {to: failure for to in delivery.wardens(office) if (failure := delivery.check(to, office))}
    yield from (Finding("wardens", False, delivery.unreached(to, "", one.cause)) for to, one in failures.items())
    if not failures:
        advice = "" if office.reply_url else " With office.reply_url they also get a link, to tick people off."
        yield Finding("wardens", True, f"{len(office.wardens)} can be sent the roll call.{advice}")


def _outbox(site: Site, colleagues: list[Colleague]) -> Iterator[Finding]:
    now = datetime.now(site.zone).timestamp()
    with closing(snapshot(site.database)) as database:
        outbox = Outbox(database)
        faults = delivery.stuck(outbox, now)
        if not faults and any(message.tries or now - message.made > OVERDUE_S for message in outbox.pending(now)):
            faults = ["Some have not been sent yet. The desk tries again while it runs."]
        faults += delivery.refused(outbox, site.table(OfficeSettings), colleagues)
    yield from (Finding("messages", False, fault) for fault in faults)
    if not faults:
        yield Finding("messages", True, "None is stuck or refused.")
