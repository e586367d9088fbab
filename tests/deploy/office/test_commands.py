"""`usher appointments`, `usher invite` and `usher visits`."""

import csv
import json
from datetime import datetime, timedelta

import cv2

from deploy.office import visitor_log
from deploy.office.doctor import findings
from deploy.office.sources import Sources
from deploy.site.folder import EXAMPLE
from perception.codes import CodeReader
from perception.percepts.frames import Camera, Frame


def lines(run):
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_appointments_are_shown_by_start_time_in_the_given_zone(usher):
    arguments = ("appointments", EXAMPLE / "appointments.ics", "--day", "2031-06-02", "--json", "--timezone")
    found = lines(usher(*arguments, "Europe/Berlin"))
    assert (found[0]["visitor"], found[0]["start"], len(found)) == ("David Chen", "2031-06-02T09:00:00+02:00", 7)
    refused = usher(*arguments, "Europe/Nowhere")
    assert (refused.returncode, refused.stdout) == (2, "")


def test_an_invitation_is_read_by_the_camera_and_found_by_the_desk(usher, site_with, open_desk):
    site = site_with()
    (invited,) = lines(usher("invite", "ruiz ana", "--site", site.folder, "-o", site.folder / "ana.png", "--json"))
    (shown,) = CodeReader().see(Frame(0.0, cv2.imread(invited["file"]), Camera()))
    assert open_desk(site).say(shown).startswith("Checking in Ana Ruiz, to see Tom Bell")


def test_the_roll_call_tells_today_from_yesterday(usher, site_with):
    site = site_with()
    now = datetime.now(site.zone)
    with visitor_log.opened(site) as log:
        for name, days in (("Yesterday", 1), ("=1+1", 0), ("Gone", 0)):
            entry = log.check_in(name, "Tom Bell", "", "", None, now - timedelta(days))
        log.check_out(entry.id, now)
    lines(usher("visits", site.folder, "--inside", "--export", site.folder / "roll.csv", "--json"))
    rows = csv.DictReader((site.folder / "roll.csv").read_text("utf-8-sig").splitlines())
    assert [(row["visitor"], row["status"]) for row in rows] == [
        ("Yesterday", "not signed out"),
        ("'=1+1", "in the building"),
    ]


def test_erasing_reaches_the_last_good_calendar_which_still_serves_the_others(usher, site_with):
    site = site_with()
    now = datetime.now(site.zone)
    before = Sources(site, now).directory.appointments
    with visitor_log.opened(site) as log:
        log.check_in("Ana Ruiz", "Tom Bell", "", "", None, now)
    assert lines(usher("visits", site.folder, "--erase", "Ana Ruiz", "--json"))[0]["in_appointments"]
    assert b"ruiz" not in site.database.read_bytes().lower()
    (site.folder / "appointments.ics").write_text("broken")
    assert Sources(site, now).directory.appointments == [one for one in before if one.visitor != "Ana Ruiz"]


def test_a_calendars_address_is_read_like_its_file(usher, web):
    web.calendar, day = (EXAMPLE / "appointments.ics").read_bytes(), ("--day", "2031-06-02", "--json")
    from_the_file = lines(usher("appointments", EXAMPLE / "appointments.ics", *day))
    assert from_the_file
    assert lines(usher("appointments", f"http://{web.place}/secret", *day)) == from_the_file


def test_the_doctor_names_a_host_who_is_not_on_the_staff_list(site_with):
    site = site_with()
    today = datetime.now(site.zone).date()
    (site.folder / "today.csv").write_text(f"Visitor,Host,Date\nAna Ruiz,Tom Bell,{today}\nBob King,Tim Nobody,{today}")
    site = site.overridden({"office": {"appointments": "today.csv"}}, site.folder / "site.toml")
    assert "2 today. Hosts whom the staff list does not name so: Tim Nobody." in [one.text for one in findings(site)]


def test_a_sign_out_can_be_undone_once(usher, site_with):
    site = site_with()
    with visitor_log.opened(site) as log:
        log.check_out(log.check_in("Ana Ruiz", "Tom Bell", "", "", None, now := datetime.now(site.zone)).id, now)
    assert [usher("visits", site.folder, "--undo-sign-out", 1).returncode for _ in range(2)] == [0, 2]
    assert [entry.visitor for entry in visitor_log.roll_call(site)] == ["Ana Ruiz"]
