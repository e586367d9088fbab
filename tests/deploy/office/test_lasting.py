"""What only days of running, a wrong clock or a full disk bring out."""

import shutil
from contextlib import closing
from datetime import datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from behaviours.commands.base import Outcome, Start
from behaviours.commands.office import Alert, AnnounceParcel, CheckOut
from behaviours.explanations.answering import AskExplainer, Explanation
from deploy.office import reserve, visitor_log
from deploy.office.erasure.steps import erase
from deploy.office.worker import Office
from deploy.runtime import storing
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.services.explanations import Explaining
from knowledge.receiving.directory import Claim
from tests.rig import MONDAY, Rig, person
from trees.recording.format import Header

LONDON = "Europe/London"


def office_at(site, began):
    return closing(Office(Setup(site, (), Clock(), began, virtual=True)))


def carry_out(office, t, command):
    office.send(Start(1, command))
    return Outcome(1) in list(office.poll(t))


def log_ana(site, at):
    with visitor_log.opened(site) as log:
        return log.check_in("Ana Ruiz", "Tom Bell", "tom", "", None, at)


def with_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size))


def test_someone_who_came_before_midnight_is_in_the_building_and_can_sign_out_after_it(site_with):
    site = site_with()
    evening = datetime(2027, 1, 4, 23, 30, tzinfo=site.zone)
    ana = log_ana(site, evening)
    assert [ana.status(evening + timedelta(hours=hours)) for hours in (1, 9)] == ["in the building", "not signed out"]
    with office_at(site, evening) as office:
        assert carry_out(office, 3600, CheckOut(Claim("Ana Ruiz")))


def test_a_second_parcel_is_announced_in_the_hour_that_the_clocks_repeat(site_with, web):
    site = site_with().overridden({"timezone": LONDON}, None)
    (site.folder / "staff.csv").write_text(f"Name,Notify\nTom Bell,json://{web.place}/\n")
    with office_at(site, datetime(2025, 10, 26, 1, 30, tzinfo=ZoneInfo(LONDON))) as office:
        assert all(carry_out(office, t, AnnounceParcel("Tom Bell", str(t))) for t in (0, 0, 3600))
    with visitor_log.opened(site) as log:
        assert len(web.messages) + len(log.outbox.pending()) == 2


def test_a_full_disk_is_reported_and_draws_on_the_reserve_which_is_then_made_good(tmp_path, monkeypatch):
    kept, seen = reserve.Reserve(tmp_path), []
    for free in (1 << 30, 1 << 20, 0, 1 << 30):
        with_free(monkeypatch, free)
        kept.tend()
        seen.append((reserve.SIZE - (tmp_path / ".reserve").stat().st_size, "is full" in kept.trouble))
    assert seen == [(0, False), (0, True), (reserve.SLICE, True), (0, False)]


def test_an_alert_gets_out_though_the_database_cannot_take_it(site_with, web):
    with office_at(site_with(f'staff = ["json://{web.place}/"]'), MONDAY) as office:
        office._log.database.exec_driver_sql("PRAGMA query_only = ON")
        assert carry_out(office, 0, Alert("Blow", "Come.", urgent=True))
    assert [message["title"] for message in web.messages] == ["Blow"]


def test_recording_leaves_the_last_room_alone_and_cuts_a_segment_that_never_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(storing, "LONGEST_SEGMENT_S", 0.5)
    rig = Rig()
    rig.run(2, person(distance=4.0))

    def files(free):
        with_free(monkeypatch, free)
        with closing(
            storing.RecordingService(tmp_path, Header(rig.engine.desk.config, rig.engine.spec, MONDAY))
        ) as writer:
            for moment in rig.moments:
                writer.follow(moment)
        return len(list(tmp_path.iterdir()))

    assert [files(1 << 20), files(1 << 30)] == [0, 4]


def test_an_erasure_empties_the_memory_that_explanations_are_made_of(site_with):
    site, rig = site_with(), Rig()
    rig.run(2, person())
    explaining = Explaining(Setup(site, rig.engine.spec, Clock(), MONDAY, virtual=True))
    for moment in rig.moments:
        explaining.follow(moment)

    def remembers():
        explaining.send(Start(1, AskExplainer("Why did you greet me?", 1)))
        explaining.follow(rig.tick())
        return any(
            answer.kind == "why" and "close by" in answer.text
            for answer in explaining.poll(0)
            if isinstance(answer, Explanation)
        )

    assert remembers()
    erase(site, log_ana(site, MONDAY).visitor, MONDAY.date())
    assert not remembers()
