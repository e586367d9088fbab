"""A scenario's own staff list, appointments and visitors who are already in."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from deploy.office import visitor_log
from deploy.runtime.service import Setup
from deploy.scenarios.script import Scenario
from deploy.site.folder import Site
from perception.sources.staff_list import Colleague


def with_own_lists(site: Site, scenario: Scenario, folder: Path) -> Site:
    """They are written into `folder`, so that the office reads them as it reads any site's."""
    office: dict[str, str | None] = {}
    if (staff := scenario.colleague) is not None:
        rows = [(one.name, _address(place), one.department) for place, one in enumerate(staff)]
        office["directory"] = _written(folder / "staff.csv", ("Name", "Email", "Department"), rows)
    if (bookings := scenario.appointment) is not None:
        times = [(one.visitor, one.host, one.start.isoformat(" "), one.room) for one in bookings]
        office["appointments"] = _written(folder / "appointments.csv", ("Visitor", "Host", "Start", "Room"), times)
    return site.overridden({"office": office} if office else {}, "the scenario's lists")


def _address(place: int) -> str:
    return f"colleague{place}@example.com"


def _written(path: Path, heading: Sequence[str], rows: Sequence[Iterable[str]]) -> str | None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([heading, *rows])
    return str(path) if rows else None


def sign_in(setup: Setup, scenario: Scenario) -> None:
    if not scenario.signed_in:
        return
    places = {one.name: place for place, one in enumerate(scenario.colleague or ())}
    with visitor_log.opened(setup.site) as log:
        for one in scenario.signed_in:
            host = Colleague(one.host, _address(places[one.host]) if one.host in places else "")
            log.check_in(one.visitor, one.host, host.key, "", None, setup.began)
