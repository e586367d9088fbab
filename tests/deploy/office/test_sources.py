import os
from datetime import datetime, timedelta

import pytest

from behaviours.commands.office import OfficeTrouble
from deploy.office.sources import Sources
from perception.errors import InputError


def visitors(sources):
    return sources.book.spoken_names()[0]


def test_a_change_is_picked_up_and_a_broken_file_leaves_the_last_good_one_even_after_a_restart(site_with):
    site, now = site_with(), datetime.now().astimezone()
    path, sources = site.folder / "appointments.ics", Sources(site, now)
    path.write_text(path.read_text().replace("Ana Ruiz", "Evelyn Stone"))
    sources.refresh(now)
    assert "Evelyn Stone" in visitors(sources)
    path.write_text(path.read_text()[:300])
    sources.refresh(now + timedelta(days=1))
    for one in (sources, Sources(site, now)):
        assert "Evelyn Stone" in visitors(one)
        assert "cut short" in one.trouble


def test_a_file_that_was_never_readable_is_refused_and_an_old_one_is_reported(site_with):
    site, now = site_with(), datetime.now().astimezone()
    (site.folder / "staff.csv").rename(site.folder / "away.csv")
    with pytest.raises(InputError, match=r"staff\.csv: there is no such file"):
        Sources(site, now)
    (site.folder / "away.csv").rename(site.folder / "staff.csv")
    os.utime(site.folder / "appointments.ics", (0, 0))
    assert "not saved for over 7 days" in Sources(site, now).trouble


def test_an_address_that_stops_answering_is_reported_without_being_quoted(site_with, web):
    site, now = site_with(), datetime.now().astimezone()
    web.calendar = (site.folder / "appointments.ics").read_bytes()
    site = site.overridden({"office": {"appointments": f"http://{web.place}/secret"}}, site.folder / "site.toml")
    assert not Sources(site, now).trouble
    web.down = True
    sources = Sources(site, now)
    assert "Ana Ruiz" in visitors(sources)
    assert "no answer" in sources.trouble
    assert "secret" not in sources.trouble


def test_staff_are_told_once_of_each_trouble(open_desk):
    desk = open_desk()
    for text in ("A is broken.", "A is broken.", "B is broken."):
        desk.say(OfficeTrouble(text))
        desk.tick()
    assert [d.action for moment in desk.moments for d in moment.decisions].count("report trouble") == 2
