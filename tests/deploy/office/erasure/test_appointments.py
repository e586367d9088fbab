import io
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment

from deploy.office.erasure.appointments import Removal, erase_appointments
from deploy.office.sources import Sources
from deploy.office.survey import survey
from deploy.site.erasures import Erasures
from tests.perception.sources.calendars.test_calendar import MONDAY, TOM, calendar

TODAY = date(2027, 1, 4)
EVE = 'ATTENDEE;CN="Stöne, Eve":mailto:e.s@acme.test'
BO = "ATTENDEE;CN=Bo Li:mailto:bo@example.net"


@pytest.fixture
def site_of(site_with):
    def make(place, content=None):
        site = site_with()
        if content:
            (site.folder / place).write_bytes(content)
        return site.overridden({"office": {"appointments": place}}, site.folder / "site.toml")

    return make


def desk(site, days=0):
    return Sources(site, datetime.combine(TODAY + timedelta(days), time(9), site.zone))


def erase(site, name="Eve Stone"):
    return erase_appointments(site, {name}, TODAY)


def coming(site):
    found = survey(site, TODAY)
    assert not found.warnings
    return [(one.visitor, one.host) for one in found.coming]


def stored(site):
    return b"".join(path.read_bytes() for path in site.folder.glob("usher.sqlite*")).decode(errors="replace")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_calendar_loses_them_and_nothing_else(site_of, encoding):
    others = [
        [
            "UID:o",
            MONDAY,
            TOM,
            "ATTENDEE;CN=Eve Stone Park:mailto:p@example.net",
            "SUMMARY:Tea with Eve\r\n  Stone Park",
        ],
        ["UID:n", MONDAY, TOM, "DESCRIPTION:Stone walls\\, on the eve of spring"],
    ]
    before = calendar(
        ["UID:1", MONDAY, "RRULE:FREQ=DAILY", TOM, EVE.replace("Eve", "E\r\n ve"), "DESCRIPTION:Ring 0123"],
        ["UID:1", "RECURRENCE-ID:20270105T083000Z", "DTSTART:20270105T120000Z"],
        ["UID:2", MONDAY, TOM, EVE, BO, "DESCRIPTION:Ms Stöne (e.s@acme.test)\\nEVE STONE speaks"],
        ["UID:3", "DTSTART:20200101T090000Z", "CLASS:PRIVATE", TOM, "ATTENDEE:mailto:evestone@acme.test"],
        ["UID:4", MONDAY, "SUMMARY:Visitors: Eve Stone and Kim Lee to see Tom Bell"],
        ["UID:5", MONDAY, "SUMMARY:Visitor: Eve Stone to see Tom Bell"],
        *others,
    )
    after = calendar(
        ["UID:2", MONDAY, TOM, BO, "DESCRIPTION:Ms (erased) (erased)\\n(erased) speaks"],
        ["UID:4", MONDAY, "SUMMARY:Visitors: (erased) and Kim Lee to see Tom Bell"],
        *others,
    )
    site = site_of("appointments.ics", before.decode().encode(encoding))
    desk(site)
    assert erase(site) == Removal(True)
    assert (site.folder / "appointments.ics").read_bytes() == after.decode().encode(encoding)
    assert sorted(visitor for visitor, _ in coming(site)) == ["Bo Li", "Eve Stone Park", "Kim Lee"]
    assert "Stöne" not in stored(site)
    assert erase(site) == Removal(False)


def test_a_colleague_of_the_same_name_stays(site_of):
    theirs = ["UID:1", MONDAY, "ORGANIZER;CN=Tom Bell:mailto:tom.bell@example.com", BO, "SUMMARY:Tom Bell's review"]
    priya, namesake = "ORGANIZER;CN=Priya Nair:mailto:priya.nair@example.com", "ATTENDEE;CN=Tom Bell:mailto:t@acme.test"
    titled = ["UID:3", MONDAY, "SUMMARY:Visitor: Kim Lee to see Tom Bell"]
    invites = ["UID:4", MONDAY, namesake.replace("ATTENDEE", "ORGANIZER")]
    site = site_of("appointments.ics", calendar(theirs, ["UID:2", MONDAY, priya, namesake], titled, invites))
    staff = (site.folder / "staff.csv").read_bytes()
    assert erase(site, "Tom Bell").found
    assert (site.folder / "appointments.ics").read_bytes() == calendar(theirs, titled)
    assert (site.folder / "staff.csv").read_bytes() == staff


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_csv_file_keeps_its_form_and_its_other_rows(site_of, encoding):
    head = "Visitors, week 1\r\nVisitor;Host;Date;Note\r\n"
    rows = [
        ("Stöne, Eve;Tom Bell;2027-01-04;ring 0123\r\n", ""),
        ('"Eve Stone\nBo Li";Tom Bell;2027-01-04;\r\n', "Bo Li;Tom Bell;2027-01-04;\r\n"),
        ('"Kim Müller" ;Eve Stone;2027-01-05;"a; b"\r\n',) * 2,
        ("Al Roe;Tom Bell;2027-01-06;for Eve Stone", "Al Roe;Tom Bell;2027-01-06;for (erased)"),
    ]
    before, after = (head + "".join(side) for side in zip(*rows, strict=True))
    site = site_of("appointments.csv", before.encode(encoding))
    (path := site.folder / "appointments.csv").chmod(0o640)
    assert erase(site).found
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (after.encode(encoding), 0o640)


def test_a_workbook_keeps_its_other_rows_formulas_and_merged_dates(site_of):
    book = Workbook()
    sheet, old = book.active, book.create_sheet("Old")
    sheet.append(["Date", "Visitor", "Host", "Phone", "=COUNTA(B2:B9)"])
    sheet.append([TODAY, "Eve Stone", "Tom Bell", "ring 0123"])
    sheet.append([None, "Bo Li & Eve Stone", "Tom Bell"])
    sheet.append([TODAY, "Kim Lee", "Priya Nair"])
    sheet.merge_cells("A2:A3")
    sheet["B2"].hyperlink = "mailto:eve.stone@acme.test"
    sheet["B4"].comment = Comment("Comes with Eve Stone", "Desk")
    old.append(["Stone", "Eve", "last year"])
    old.sheet_state = "hidden"
    book.save(content := io.BytesIO())
    site = site_of("appointments.xlsx", content.getvalue())
    assert erase(site) == Removal(True)
    assert coming(site) == [("Bo Li", "Tom Bell"), ("Kim Lee", "Priya Nair")]
    with zipfile.ZipFile(site.folder / "appointments.xlsx") as parts:
        left = b"".join(map(parts.read, parts.namelist())).lower()
    assert not [word for word in (b"stone", b"0123<") if word in left]
    assert load_workbook(site.folder / "appointments.xlsx").active["E1"].value == "=COUNTA(B2:B9)"
    assert erase(site) == Removal(False)


@pytest.mark.parametrize("is_down", [False, True])
def test_an_address_does_not_bring_them_back_but_a_new_appointment_does(site_of, web, is_down):
    events = [["UID:1", MONDAY, "RRULE:FREQ=WEEKLY", TOM, EVE, BO], ["UID:2", "DTSTART:20270601T090000Z", TOM, EVE]]
    web.calendar, site = calendar(*events), site_of(f"http://{web.place}/hush")
    running, web.down = desk(site), is_down
    removal, web.down = erase(site), False
    assert removal.found
    assert "there too" in removal.advice
    assert "hush" not in removal.advice
    Erasures(site).announce()
    running.refresh(datetime.combine(TODAY, time(9), site.zone))
    assert running.directory.spoken_names()[0] == ["Bo Li"]
    for days in (0, 148, 700):
        desk(site, days)
        assert "Bo Li" in stored(site)
        assert "Eve" not in stored(site)
    web.calendar = calendar(*events, ["UID:3", "DTSTART:20270104T150000Z", TOM, EVE])
    assert [one.visitor for one in desk(site).directory.appointments] == ["Bo Li", "Stöne, Eve"]


def test_a_file_outside_the_site_is_left_alone_and_passed_over(site_of, tmp_path_factory):
    path, content = tmp_path_factory.mktemp("share") / "appointments.ics", calendar([MONDAY, TOM, EVE, BO])
    site = site_of(str(path), content)
    assert "cannot change it" in erase(site).advice
    assert path.read_bytes() == content
    assert desk(site).directory.spoken_names()[0] == ["Bo Li"]
