"""The staff list, the appointments, the hosts' addresses, and whether an alert reaches staff."""

from collections.abc import Iterator
from datetime import datetime

from deploy.doctor import Finding
from deploy.office.courier import address, deliver, staff
from deploy.office.fetching import fetch
from deploy.office.sources import appointments_in, staff_of, staleness
from deploy.site.folder import Site
from perception.diaries.appointment import Staff
from perception.errors import InputError
from perception.staff_list import Colleague


def findings(site: Site) -> Iterator[Finding]:
    colleagues: list[Colleague] = []
    try:
        colleagues = staff_of(site)
        yield Finding("staff list", True, f"{len(colleagues)} people." if colleagues else _NO_LIST)
    except InputError as error:
        yield Finding("staff list", False, str(error))
    yield _appointments(site, colleagues)
    yield _hosts(site, colleagues)
    yield from _alerts(site)


_NO_LIST = "None, so only today's hosts can be asked for. Name one in office.directory."


def _appointments(site: Site, colleagues: list[Colleague]) -> Finding:
    place = site.settings.office.appointments
    if not place:
        return Finding("appointments", True, "None, so every visitor is a walk-in. Name them in office.appointments.")
    try:
        today = appointments_in(site, *fetch(site.folder, place), datetime.now(site.zone).date(), colleagues)
    except InputError as error:
        return Finding("appointments", False, str(error))
    stale = staleness(site)
    listed = Staff((one.name, one.email) for one in colleagues)
    unlisted = sorted({one.host for one in today if colleagues and not listed.lists(one.host, one.host_email)})
    advice = f" Hosts whom the staff list does not name so: {'; '.join(unlisted[:10])}." if unlisted else ""
    return Finding("appointments", not stale, stale or f"{len(today)} today.{advice}")


def _hosts(site: Site, colleagues: list[Colleague]) -> Finding:
    """Nothing is sent to hosts: their addresses are only parsed."""
    import apprise

    office = site.settings.office
    addresses = [address(one.notify or one.email, office) for one in colleagues]
    if office.mail and not apprise.Apprise.instantiate(address("host@example.com", office) or ""):
        return Finding("hosts", False, "office.mail is not an Apprise address such as mailtos://user:password@host.")
    for one in colleagues:
        if "://" in one.notify and not apprise.Apprise.instantiate(one.notify):
            return Finding("hosts", False, f"The notify column of {one.name} is not an Apprise address.")
    reached = sum(map(bool, addresses))
    advice = "" if reached == len(addresses) else " Staff are told for the rest; office.mail lets the desk mail them."
    return Finding("hosts", True, f"{reached} of {len(addresses)} can be told directly.{advice}")


def _alerts(site: Site) -> Iterator[Finding]:
    office = site.settings.office
    if not office.staff:
        yield Finding("staff alerts", True, "They show only in the console. Add addresses to office.staff.")
    for number, recipient in enumerate(staff(office), 1):
        to = address(recipient, office)
        if sent := deliver(to, "A test from the reception desk", f"Alerts from {site.settings.name} arrive here."):
            text = "accepted a test alert; check that it has arrived."
        elif to:
            text = "refused a test alert, or did not answer; check its spelling, its password and the network."
        else:
            text = "is not an Apprise address; for a plain mail address, also set office.mail."
        yield Finding("staff alerts", sent, f"Address {number} of office.staff {text}")
