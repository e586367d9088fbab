import json
import os
import threading
from contextlib import closing
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from behaviours.commands.office import Alert, OfficeTrouble
from deploy.office.fetching import fetch
from deploy.office.sources import Sources
from deploy.office.survey import survey
from knowledge.receiving.directory import Claim
from knowledge.storage.database import connect, transaction
from perception.errors import InputError
from tests.perception.sources.calendars.test_calendar import ANA, MONDAY, TOM, calendar

BO = "ATTENDEE;CN=Bo Lindqvist:mailto:bo@example.net"
BAD = ["UID:bad", "SUMMARY:Tender", "DTSTART;TZID=Nowhere:20250101T100000", "RRULE:FREQ=DAILY", TOM, BO]


def visitors(sources):
    return sources.directory.spoken_names()[0]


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


def monday(site, hour=9, minute=0):
    return datetime(2027, 1, 4, hour, minute, tzinfo=site.zone)


def stored(site):
    return b"".join(path.read_bytes() for path in site.folder.glob("usher.sqlite*"))


@pytest.mark.parametrize(("due", "comes"), [("20270105T000500", -5), ("20270104T235500", 5)])
def test_an_appointment_is_found_from_the_other_side_of_midnight(site_with, due, comes):
    site = site_with()
    (site.folder / "appointments.ics").write_bytes(calendar([f"DTSTART:{due}", TOM, BO]))
    sources, now = Sources(site, monday(site)), monday(site, 0) + timedelta(days=1, minutes=comes)
    sources.refresh(now)
    for one in (sources, Sources(site, now)):
        assert f"{one.directory.find(Claim('Bo Lindqvist', 'Tom Bell'), now).due:%Y%m%dT%H%M%S}" == due


@pytest.mark.parametrize("is_from_an_earlier_version", [False, True])
def test_the_database_holds_only_the_used_fields_of_the_coming_days(site_with, is_from_an_earlier_version):
    site = site_with()
    content = calendar(
        [MONDAY, TOM, ANA, "SUMMARY:Takeover", f"DESCRIPTION:{'Takeover ' * 2000}"],
        [MONDAY, TOM, BO, "CLASS:PRIVATE", "LOCATION:Clinic"],
        *([f"DTSTART:{day}T090000Z", TOM, BO] for day in ("20270103", "20270301")),
    )
    files = {"appointments.ics": content, "staff.csv": b"Name,Email,Salary\nTom Bell,tom@example.com,98765\n"}
    with closing(connect(site.database)) as open_elsewhere:
        for (file, whole), name in zip(files.items(), ("appointments", "staff list"), strict=True):
            (site.folder / file).write_bytes(b"broken" if is_from_an_earlier_version else whole)
            if is_from_an_earlier_version:
                with transaction(open_elsewhere):
                    open_elsewhere.exec_driver_sql("INSERT INTO sources VALUES (?, ?)", (name, whole))
        assert visitors(Sources(site, monday(site))) == ["Ana Ruiz"]
        left = stored(site)
    assert b"Ana Ruiz" in left
    assert not [word for word in (b"Takeover", b"Clinic", b"Lindqvist", b"ana@", b"98765") if word in left]


def test_a_wrong_clock_does_not_empty_the_copy(site_with):
    site = site_with()
    sources = Sources(site, monday(site))
    (site.folder / "appointments.ics").write_text("broken")
    sources.refresh(monday(site) + timedelta(days=365))
    Sources(site, monday(site) + timedelta(days=365))
    assert "Ana Ruiz" in visitors(Sources(site, monday(site)))


def test_staff_hear_once_of_a_bad_event_while_the_rest_are_served(site_with, open_desk):
    site = site_with()
    path = site.folder / "appointments.ics"
    good = ["DTSTART:20250101T093000", "RRULE:FREQ=DAILY", TOM, ANA]
    path.write_bytes(calendar(BAD, good))
    desk = open_desk(site)
    for events in ([good, BAD], [good, BAD, [*BAD[2:], "UID:new", "SUMMARY:Survey"]], []):
        for _ in range(4):
            desk.tick(1.0)
        path.write_bytes(calendar(*events))
    orders = [order for moment in desk.moments for order in moment.orders]
    alerts = [order.command.text for order in orders if isinstance(getattr(order, "command", None), Alert)]
    assert [("Tender" in text, "Survey" in text) for text in alerts] == [(True, False), (False, True)]
    assert "Lindqvist" not in str(alerts)


def test_the_command_warns_on_standard_error_and_in_json(usher, tmp_path):
    (tmp_path / "a.ics").write_bytes(calendar(BAD, [MONDAY, TOM, ANA]))
    done = usher("appointments", tmp_path / "a.ics", "--json")
    found, warning = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, found["visitor"], warning["type"]) == (0, "Ana Ruiz", "warning")
    assert "Tender" in warning["text"]
    assert warning["text"] in done.stderr


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ([MONDAY, TOM, ANA], ""),
        (["DTSTART:20260105T090000Z", "SUMMARY:Busy"], "list no people"),
        ([MONDAY, TOM, ANA, "LOCATION:Zoom"], "only online"),
        (["DTSTART:20260105T090000Z", TOM, ANA], "last appointment was on 2026-01-05"),
    ],
)
def test_a_survey_says_why_no_visitor_can_come(site_with, event, cause):
    site = site_with()
    (site.folder / "appointments.ics").write_bytes(calendar(event))
    found = survey(site, monday(site).date())
    assert cause in found.barren
    assert bool(found.coming) != bool(found.barren)
    assert not site.database.exists()


@pytest.mark.parametrize(
    "place",
    [
        "htps://calendar.test/hush/basic.ics",
        "https:/calendar.test/hush",
        "https//calendar.test/hush",
        "calendar.test/owa/hush/calendar.ics",
        "<https://calendar.test/hush>",
        f"htp://calendar.test/{'hush' * 99}",
        "http://[hush/basic.ics",
        "http://127.0.0.1:hush/basic.ics",
    ],
    ids=lambda place: place[:30],
)
def test_a_mistyped_address_is_not_quoted(site_with, place):
    site = site_with()
    site = site.overridden({"office": {"appointments": place}}, site.folder / "site.toml")
    with pytest.raises(InputError, match="the calendar's address") as refusal:
        raise InputError(Sources(site, monday(site)).trouble)
    assert "hush" not in str(refusal.value)


def test_a_server_that_serves_only_browsers_is_fetched_from_and_never_quoted(tmp_path):
    class Picky(BaseHTTPRequestHandler):
        def do_GET(self):
            is_browser = "Mozilla/5.0" in self.headers["User-Agent"] and "Chrome/" in self.headers["User-Agent"]
            self.send_response(404 if self.path == "/hush" else 200 if is_browser else 500, f"No {self.path}")
            self.send_header("Content-Length", "9" if self.path == "/cut" else "2")
            self.end_headers()
            self.wfile.write(b"ok")

    with HTTPServer(("127.0.0.1", 0), Picky) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        try:
            assert fetch(tmp_path, f" {base}/a.ics\n")[0] == b"ok"
            for path, cause in (("hush", "status 404"), ("cut", "cut short")):
                with pytest.raises(InputError, match=cause) as refusal:
                    fetch(tmp_path, f"{base}/{path}")
                assert "hush" not in str(refusal.value)
        finally:
            server.shutdown()


def test_a_visitor_known_only_by_address_checks_in_with_an_invited_colleague(site_with, open_desk):
    site = site_with()
    guests = ["ATTENDEE:mailto:priya.nair@example.com", "ATTENDEE:mailto:kbrown@acme.test", "LOCATION:Oak Room"]
    (site.folder / "appointments.ics").write_bytes(
        calendar(["DTSTART:20250101T093000", "RRULE:FREQ=DAILY", TOM, *guests])
    )
    desk = open_desk(site)
    said = str([desk.say(words) for words in ("I'm Kate Brown, here to see Priya Nair", "yes")])
    assert [words for words in ("Kate Brown", "Priya Nair", "Oak Room") if words not in said] == []
    assert "kbrown" not in said.lower()
