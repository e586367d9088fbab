"""Input past a limit is refused with that cause, however small the file that asks for it."""

import io
import os
from datetime import UTC, date, timedelta
from pathlib import Path

import openpyxl
import pytest
from mcap.writer import Writer

from deploy.site.folder import open_site
from deploy.site.toml import read_toml, refusal
from knowledge.gestures import definitions
from knowledge.motion import model
from knowledge.nonverbal.pomdp import read_pomdp
from perception import limits
from perception.errors import InputError
from perception.sources import mocap
from perception.sources.calendars.reading import read_appointments
from perception.sources.video import Video
from tests.perception.sources.calendars.test_calendar import ANA, MONDAY, TOM, calendar
from trees.recording.reader import Recording

READERS = {
    "a.toml": (read_toml, limits.TOML),
    "a.ics": (limits.TABLE.read, limits.TABLE),
    "a.csv": (mocap.read, limits.MOTION),
    "a.bvh": (mocap.read, limits.MOTION),
    "a.json": (read_pomdp, limits.POMDP),
    "a.safetensors": (model.load, limits.MODEL),
    "a.owl": (definitions.read, limits.ONTOLOGY),
    "a.mcap": (Recording, limits.RECORDING),
    "a.mp4": (Video, limits.VIDEO),
}


@pytest.mark.parametrize("name", READERS)
def test_a_pipe_and_a_file_past_the_limit_are_refused_unread(name, tmp_path):
    (read, limit), path = READERS[name], tmp_path / name
    os.mkfifo(path)
    with pytest.raises(InputError, match="not a file"):
        read(path)
    path.unlink()
    path.touch()
    os.truncate(path, limit.size + 1)
    with pytest.raises(InputError, match=f"limit of {limit}"):
        read(path)
    path.unlink()


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    assert [name for name, one in vars(limits).items() if isinstance(one, limits.Limit) and f" {one}" not in page] == []


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL below 1"),
        ("FREQ=HOURLY;BYMINUTE=1,2", "once an hour"),
        ("FREQ=HOURLY;BYSETPOS=3", "limit of 1 s"),
    ],
)
def test_a_recurrence_that_would_never_be_finished_is_refused(rule, cause, monkeypatch):
    monkeypatch.setattr("perception.capped.LEAST_S", 1)
    with pytest.raises(InputError, match=cause):
        read_appointments(calendar([MONDAY, f"RRULE:{rule}", TOM, ANA]), "a.ics", UTC, day=date(2027, 1, 4))


def test_one_far_off_event_does_not_draw_every_series_out_to_it():
    weekly, far = ["UID:a", MONDAY, "RRULE:FREQ=WEEKLY", TOM, ANA], ["UID:b", "DTSTART:21500101T090000Z", TOM, ANA]
    *series, last = read_appointments(calendar(weekly, far), "a.ics", UTC)
    assert last.start.year == 2150
    assert series[-1].start.date() < max(date.today(), date(2027, 1, 4)) + timedelta(370)


def test_a_workbook_whose_one_stray_cell_asks_for_gigabytes_is_refused():
    book = openpyxl.Workbook()
    book.active.append(["Visitor", "Host", "Date"])
    book.active["CA1048576"] = "x"
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match="far from the table"):
        read_appointments(content.getvalue(), "a.xlsx", UTC)


@pytest.mark.parametrize("cut", [None, -50])
@pytest.mark.parametrize(("size", "count", "cause"), [(17, 1, "limit of 16 MB"), (8, 4, "times its size")])
def test_a_recording_that_unpacks_hugely_is_refused_with_or_without_its_index(size, count, cause, cut, tmp_path):
    writer = Writer(content := io.BytesIO())
    writer.start()
    channel = writer.register_channel("/tick", "json", 0)
    for time in range(count):
        writer.add_message(channel, time, bytes(size * limits.MB), time)
    writer.finish()
    (tmp_path / "a.mcap").write_bytes(content.getvalue()[:cut])
    with pytest.raises(InputError, match=cause):
        Recording(tmp_path / "a.mcap")


def test_a_dotted_key_without_end_is_refused_and_a_late_fault_has_its_line(tmp_path):
    (path := tmp_path / "a.toml").write_text("a." * 100_000 + "a = 1")
    with pytest.raises(InputError, match="line 1: more than the limit"):
        read_toml(path)
    path.write_text("steps = [\n" + "{ wait = 1 },\n" * 3000 + "]")
    assert "line 2502:" in str(refusal(path, ("steps", 2500, "wait"), "is wrong"))


@pytest.mark.parametrize(
    ("cells", "cause"), [("99999,", "not a date"), ("2027-01-04 09:30,Europe", '"Europe" is not known')]
)
def test_faults_that_fuzzing_found_are_refused_with_their_row(cells, cause):
    with pytest.raises(InputError, match=f"row 2: .*{cause}"):
        read_appointments(f"Visitor,Host,Start,Time zone\nAna Ruiz,Tom Bell,{cells}".encode(), "a.csv", UTC)


def test_a_curly_quote_pasted_into_toml_is_named(tmp_path):
    (tmp_path / "a.toml").write_text("name = \u201cOak House\u201d", "utf-8")
    with pytest.raises(InputError, match="retype the left double quotation mark"):
        read_toml(tmp_path / "a.toml")


def test_an_accent_in_toml_is_one_character_however_it_was_saved(tmp_path):
    (tmp_path / "a.toml").write_text('name = "Cafe\u0301"', "utf-8")
    assert read_toml(tmp_path / "a.toml") == {"name": "Caf\u00e9"}


def test_a_setting_too_large_for_the_clock_is_refused_with_its_line(tmp_path):
    (tmp_path / "site.toml").write_text("[reception]\nstaff_after_min = 1e30")
    with pytest.raises(InputError, match=r"line 2: reception\.staff_after_min .* limit"):
        open_site(tmp_path)
