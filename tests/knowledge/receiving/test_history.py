"""History's searches and figures agree with a plain reading of the log."""

from contextlib import closing
from datetime import date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from knowledge.receiving import history
from knowledge.receiving.history import Filter
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.storage.database import transaction

ZONE = ZoneInfo("Europe/London")
NOW, LONG_DAY = datetime(2026, 11, 2, 15, tzinfo=ZONE), date(2026, 10, 25)
NAMES = "Zoë O'Neill", "Zoe Park", "محمد علي", "100% Ana_Ruiz"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    rng = Random(1)
    with closing(VisitorLog(tmp_path_factory.mktemp("log") / "usher.sqlite", ZONE)) as log:
        with transaction(log.database):
            for hours in [*range(3000, 240, -37), *range(240, 0, -1)]:
                at = datetime.fromtimestamp(NOW.timestamp() - 3600 * hours, ZONE)
                due = rng.choice([None, at + timedelta(minutes=10), at - timedelta(minutes=10)])
                entry = log.check_in(rng.choice(NAMES), "Tom Bell", "tom", "", due, at, kind=rng.choice(["a", "b"]))
                if rng.random() < 0.7:
                    log.answer(entry.id, "coming", at + timedelta(minutes=rng.randrange(20)))
                if rng.random() < 0.7:
                    log.check_out(entry.id, at + timedelta(minutes=30))
        yield log


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [
        (Filter(), lambda one: True),
        (Filter("oneill ZOE"), lambda one: one.visitor == NAMES[0]),
        (Filter("محمد", kind="a"), lambda one: (one.visitor, one.kind) == (NAMES[2], "a")),
        (Filter("%"), lambda one: False),
        (Filter("#7"), lambda one: one.id == 7),
        (Filter(first=LONG_DAY, last=LONG_DAY), lambda one: one.arrived.date() == LONG_DAY),
        (Filter(first=date.min, last=date.max), lambda one: True),
        (Filter(first=date.max, last=date.min), lambda one: False),
        (Filter(first=LONG_DAY, last=date(2026, 10, 1)), lambda one: False),
        *((Filter(status=x), lambda one, x=x: one.status(NOW) == x) for x in ("in the building", "not signed out")),
    ],
)
def test_pages_figures_and_exports_hold_each_fitting_visit_once(log, wanted, fits):
    fitting = list(filter(fits, log.entries()))
    _, periods = history.periods(log, wanted, NOW)
    paged = [one for skip in range(0, 400, 70) for one in history.page(log, wanted, NOW, periods, skip, 70)]
    assert paged == fitting[::-1]
    assert history.numbers(log, wanted, NOW) == [one.id for one in fitting]
    waits = [max(0, one.answered.timestamp() - one.waiting_since.timestamp()) for one in fitting if one.answered]
    assert sum(one.visits for one in periods) == len(fitting)
    assert (sum(one.answered for one in periods), sum(one.waited_s for one in periods)) == (len(waits), sum(waits))


def test_the_day_on_which_the_clocks_go_back_has_25_hours_and_a_long_log_goes_by_months(log):
    unit, hours = history.periods(log, Filter(first=LONG_DAY, last=LONG_DAY), NOW)
    assert (unit, [one.visits for one in hours]) == ("hour", [1] * 25)
    assert history.periods(log, Filter(), NOW)[0] == "month"
