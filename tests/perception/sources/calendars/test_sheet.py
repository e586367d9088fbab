import io
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook

from perception.errors import InputError
from perception.sources.calendars.reading import read_appointments
from perception.sources.staff_list import Colleague, read_staff

BERLIN = ZoneInfo("Europe/Berlin")
ANA = [("Ana Rüiz", "Tom Bell", "2027-01-14T09:30:00+01:00", "2.14")]


def read(content, **options):
    found = read_appointments(content.encode() if isinstance(content, str) else content, "book", BERLIN, **options)
    return [(one.visitor, one.host, one.start.isoformat(), one.room) for one in found]


def at(*cells, **options):
    header = "Visitor;Host;" + ("Date;Time" if len(cells) == 2 else "Start")
    return read(f"{header}\nAna;Tom;{';'.join(cells)}\n", **options)[0][2]


def workbook(*sheets, merged=None):
    book, stream = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_usual_separator_and_encoding_reads_alike(separator, encoding):
    text = "VISITOR NAME,host_name,Date (ISO),Start Time,Meeting Room\r\nAna Rüiz,Tom Bell,2027-01-14,09:30,2.14\r\n"
    assert read(text.replace(",", separator).encode(encoding)) == ANA


def test_titles_blank_rows_repeated_headers_totals_and_cancellations_are_passed_over():
    header = "First name,Surname,Visiting,When,Room,Status\n"
    rows = " Ana , Rüiz,Tom Bell,14 Jan 2027 9.30am,2.14,\n,,,,,\nBo,Li,Tom Bell,2027-01-14 10:00,,Cancelled\n"
    assert read(f"sep=,\nVisitors this week\n\n{header}{rows}{header}Total,1\nPrinted on Monday\n") == ANA


@pytest.mark.parametrize(
    "cells",
    [
        ("14/01/2027", "9:30"),
        ("1/14/27", "9:30 AM"),
        ("14.01.2027", "09.30 Uhr"),
        ("Thursday, January 14th, 2027", "9:30 a.m."),
        ("14-Jan-27", "0930"),
        ("20270114", "9h30"),
        ("2027/1/14", "9:30 \u2013 10:30"),
        ("2027-01-14 00:00:00", "09:30:00"),
        ("Thu 14/01/2027", "9:30-1pm"),
        ("46401", "0.395833333"),
        ("14/01/2027", "30/12/1899 09:30"),
        ("2027-01-14T08:30:00Z",),
        ("2027-01-14 03:30:00-05:00",),
        ("2027-01-14 09:30-10:30",),
        ("2027-01-14 08:30 UTC",),
        ("Jan 14, 2027 at 9:30\u202fAM",),
        ("Thu, 14 Jan 2027 09:30:00 +0100",),
        ("14/01/2027, 09:30",),
        ("09:30 14/01/2027",),
        ("46401.395833333",),
    ],
)
def test_each_spelling_of_a_time_gives_the_same_instant(cells):
    assert at(*cells) == "2027-01-14T09:30:00+01:00"


@pytest.mark.parametrize(("text", "clock"), [("2-3pm", "14:00"), ("12 am", "00:00"), ("12:15PM", "12:15")])
def test_noon_and_midnight(text, clock):
    assert at("2027-01-14", text)[11:16] == clock


def test_an_open_date_is_settled_by_the_setting_or_by_its_column_and_never_guessed():
    with pytest.raises(InputError, match=r'row 2: "04/01/2027" could be day-first or month-first'):
        at("04/01/2027", "9:30")
    assert at("04/01/2027", "9:30", order="day-first").startswith("2027-01-04")
    assert at("04/01/2027", "9:30", order="month-first").startswith("2027-04-01")
    assert read("Visitor,Host,Date\nA,T,04/01/2027\nB,T,25/01/2027\n")[0][2].startswith("2027-01-04")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Visitor,Host,Date\nA,T,14 January", "lacks a day, a month or a year"),
        ("Visitor,Host,Date\nA,T,2027-02-30", "row 2"),
        ("Visitor,Host,Date,Time\nA,T,2027-02-03,25:00", "not a time of day"),
        ("Visitor,Host,Time\nA,T,09:30", "has no date"),
        ("Visitor,Host,Date\nA,,2027-01-04", "row 2: the visitor has no host"),
        ("Visitor,Host,Date\n,T,2027-01-04", "names a visitor"),
        ("Visitor,Date\nA,2027-01-04", "no column for the host"),
        ('Visitor,Host,Date\n"A,T,2027-01-04\n', "quotation mark"),
        ("PK\x03\x04 half a workbook", "cannot be read"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_workbook_is_read_from_whichever_sheet_has_the_columns():
    rows = [["Visitors"], [], [None, "Guest", "Host", "Date", "Time", "Room"]]
    rows += [[None, "Ana Rüiz", "Tom Bell", date(2027, 1, 14), time(9, 30), 2.14], [None, "Bo", "Tom", None, 0.5, 7]]
    found = read(workbook([["Notes"]], rows, merged="D4:D5"))
    assert found == [*ANA, ("Bo", "Tom", "2027-01-14T12:00:00+01:00", "7")]
    start = datetime(2027, 1, 14, 9, 29, 59, 999_000)
    assert read(workbook([["Name", "Host", "Start", "Room"], ["Ana Rüiz", "Tom Bell", start, "2.14"]])) == ANA


def test_outlooks_csv_export_gives_an_appointment_for_each_guest():
    header = "Subject,Start Date,Start Time,End Date,All day event,Meeting Organizer,Required Attendees,Location\n"
    rows = "Review,1/14/2027,9:30:00 AM,1/14/2027,False,Tom Bell,Tom Bell;Ana Rüiz,2.14\nLunch,1/14/2027,1:00:00 PM\n"
    assert read(header + rows) == ANA


def test_a_staff_list_may_split_names_and_have_other_columns():
    text = (
        "Staff list\nSurname;Given Name;E-mail Address;Phone;Office\nBell;Tom;Tom@Example.com;12;2.14\n;;;;\nTotal;1\n"
    )
    assert read_staff(text.encode(), "staff") == [Colleague("Tom Bell", "tom@example.com", "", "2.14")]


@pytest.mark.parametrize(
    ("cell", "visitors"),
    [
        ("Ana Ruiz & Bob King", ["Ana Ruiz", "Bob King"]),
        ("Ana Ruiz, Bob King and Eve Stone", ["Ana Ruiz", "Bob King", "Eve Stone"]),
        ("Ana Ruiz, David Chen", ["Ana Ruiz", "David Chen"]),
        ('"Garcia Lopez, Ana Maria;"', ["Garcia Lopez, Ana Maria"]),
        ("Ruiz, Ana Maria", ["Ruiz, Ana Maria"]),
        ("Ana Ruiz (Acme and Sons Ltd)", ["Ana Ruiz (Acme and Sons Ltd)"]),
    ],
)
def test_a_cell_may_list_several_visitors(cell, visitors):
    assert [one[0] for one in read(f"Visitor;Host;Date\n{cell};Tom Bell;2027-01-14\n")] == visitors


@pytest.mark.parametrize(("other", "visitors"), [("King, Bob", 2), ("Bob King", 3), ("Bob King, PhD", 3)])
def test_the_other_rows_tell_whether_a_comma_parts_two_full_names(other, visitors, caplog):
    rows = "".join(f"{cell};Tom Bell;2027-01-14\n" for cell in ("Garcia Lopez, Ana Maria", other))
    assert len(read(f"Visitor;Host;Date\n{rows}")) == visitors
    assert ("row 2" in caplog.text) == (visitors == 3)


def test_a_staff_list_of_nobody_is_refused():
    with pytest.raises(InputError, match="nobody under the header"):
        read_staff(b"Name,Email\n", "staff")


def test_an_email_that_is_no_address_is_named(caplog):
    assert read_staff(b"Name,Email\nTom Bell,tom(at)example.com\n", "staff") == [Colleague("Tom Bell")]
    assert 'row 2: "tom(at)example.com" is no mail address' in caplog.text


def test_french_headings_and_noon_are_read():
    assert read("Date;Heure;Nom;Prénom;Hôte;Salle\n14/01/2027;9h30;Rüiz;Ana;Tom Bell;2.14\n") == ANA
    assert at("2027-01-14", "12 noon") == "2027-01-14T12:00:00+01:00"


@pytest.mark.parametrize("header", ["Name;Vorname;E-Mail-Adresse;Büro", "Nom;Prénom;Courriel;Bureau"])
def test_a_surname_of_several_words_keeps_its_first_name_and_address(header):
    staff = read_staff(f"{header}\nDe Vries;Anna;anna@example.com;4\n".encode(), "staff")
    assert staff == [Colleague("Anna De Vries", "anna@example.com", room="4")]
