"""What is deleted by age, and that a wrong clock or mere reading deletes nothing."""

import json
import os
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import pytest

from deploy.office import visitor_log
from deploy.office.retention import Retention, expire_by_date
from deploy.office.worker import Office
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from tests.rig import MONDAY, Rig
from trees.recording.format import Header
from trees.recording.writer import Recorder

DAY, YEAR = timedelta(days=1), timedelta(days=365)


@cache
def a_moment():
    return Rig().tick()


def leave_records(site, name, at, lasting_s=0.0):
    """A visit, and a recording of that name."""
    site.recordings.mkdir(exist_ok=True)
    with visitor_log.opened(site) as log:
        log.check_in(name, "Tom Bell", "tom", "", None, at)
    with closing(Recorder(site.recordings / f"{name}.mcap", Header(site.config, (), at))) as recorder:
        for t in {0.0, lasting_s}:
            recorder.write(replace(a_moment(), t=t, now=at + timedelta(seconds=t)))


def left(site):
    """The names of the visits, and those of the recordings."""
    with visitor_log.reading(site) as log:
        return [one.visitor for one in log.entries()], sorted(path.stem for path in site.recordings.iterdir())


def run(site, began, days, jump=timedelta(0)):
    """The date is set forward by `jump` just after the start."""
    with closing(Retention(Setup(site, (), Clock(), began, virtual=True))) as retention:
        for t in (0.0, 1.0, 43_200 * days, 86_400 * days):
            retention.tend(t, began + timedelta(seconds=t) + (jump if t else timedelta(0)))
    return left(site)


def both(*names):
    return list(names), sorted(names)


def test_a_desk_started_a_year_ahead_again_and_again_deletes_nothing(site_with):
    site = site_with()
    leave_records(site, "a", MONDAY - 20 * DAY)
    leave_records(site, "b", MONDAY)
    for day in range(3):
        with closing(Office(Setup(site, (), Clock(), MONDAY + YEAR + day * DAY, virtual=True))) as office:
            for t in (0, 3600, 86_000):
                list(office.poll(t))
        leave_records(site, f"c{day}", MONDAY + YEAR + day * DAY)
    assert left(site) == both("a", "b", "c0", "c1", "c2")


@pytest.mark.parametrize("wrong", [YEAR, -YEAR, 3 * DAY, -3 * DAY, -50 * YEAR])
def test_records_last_their_days_and_no_longer_whatever_date_they_were_given(site_with, wrong):
    site = site_with()
    leave_records(site, "before", MONDAY)
    run(site, MONDAY, 1)
    run(site, MONDAY + DAY + wrong, 4)
    leave_records(site, "during", MONDAY + 5 * DAY + wrong)
    assert run(site, MONDAY + 5 * DAY, 24.9) == both("before", "during")
    assert run(site, MONDAY + 29.9 * DAY, 5) == both("during")
    # A date that comes round again is taken for the later time.
    assert run(site, MONDAY + 34.9 * DAY, 3.2 if wrong == 3 * DAY else 0.2) == both()


def test_a_date_that_jumps_while_the_desk_runs_deletes_nothing(site_with):
    site = site_with()
    leave_records(site, "a", MONDAY)
    assert run(site, MONDAY, 29, jump=YEAR) == both("a")


def test_a_desk_that_was_off_for_two_months_expires_its_records_within_their_days(site_with):
    site = site_with()
    leave_records(site, "a", MONDAY)
    run(site, MONDAY, 10)
    assert run(site, MONDAY + 70 * DAY, 20.1) == both()


def test_restored_recordings_expire_by_their_own_last_tick_and_not_by_the_files_date(site_with, tmp_path_factory):
    site = site_with()
    leave_records(site, "old", MONDAY - 31 * DAY)
    leave_records(site, "long", MONDAY - 30.5 * DAY, lasting_s=86_400.0)
    leave_records(site, "new", MONDAY)
    copy = shutil.copytree(site.folder, tmp_path_factory.mktemp("restored") / "site", copy_function=shutil.copy)
    os.utime(copy / "recordings" / "new.mcap", (0, 0))
    assert run(replace(site, folder=copy, state=copy), MONDAY, 0.1) == (["new"], ["long", "new"])


def test_someone_in_the_building_outlasts_their_days(site_with):
    site = site_with("keep_days = 1")
    leave_records(site, "a", MONDAY)
    assert run(site, MONDAY, 1.1, jump=-DAY)[0] == ["a"]


def test_the_oldest_recordings_go_first_at_the_cap_and_the_newest_never(site_with):
    site = site_with()
    for day, name in enumerate("cba"):
        leave_records(site, name, MONDAY - (3 - day) * DAY)
        os.utime(site.recordings / f"{name}.mcap", (1000 - day,) * 2)
    size_gb = (site.recordings / "a.mcap").stat().st_size / 1e9
    capped = [site.overridden({"office": {"keep_gb": files * size_gb}}, None) for files in (2.5, 0.1)]
    assert [run(one, MONDAY, 0.1)[1] for one in capped] == [["a", "b"], ["a"]]


def test_staff_can_vouch_for_the_date(site_with):
    site = site_with()
    leave_records(site, "a", MONDAY)
    leave_records(site, "b", MONDAY + 40 * DAY)
    assert (expire_by_date(site, MONDAY + 60 * DAY), left(site)) == ((1, 1), both("b"))


def test_listing_an_old_backup_shows_it_all_and_changes_no_file(usher, site_with):
    site = site_with()
    leave_records(site, "a", datetime.now(site.zone) - YEAR)

    def files():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in site.folder.rglob("*")
        }

    before = files(), site.folder.stat().st_mtime_ns
    assert json.loads(usher("visits", site.folder, "--json").stdout.splitlines()[0])["visitor"] == "a"
    assert (files(), site.folder.stat().st_mtime_ns) == before
