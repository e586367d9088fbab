"""Desks' files against a real PostgreSQL, one step at a time."""

import shutil
from collections import Counter
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from random import Random

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from deploy.office import visitor_log
from deploy.office.registrations import Booking, Guest, register
from deploy.office.retention import Retention, expire_by_date
from deploy.office.sources import expected
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from knowledge.emergency.roll_call import RollCall
from knowledge.receiving.outbox import Message
from knowledge.storage import migrations
from knowledge.storage.sharing import exchange
from knowledge.storage.sharing.server import Server, ServerError
from knowledge.storage.tables import accounts, alembic_version, changes, metadata, outbox, roll_marks, visits

DAY_S = 86_400
SEEN = visits.c.id, visits.c.visitor, visits.c.left, visits.c.answer


@contextmanager
def failing(door, at, *, committed):
    """Its connection breaks at that transaction, just before or just after the server commits."""
    server, count = door.exchange.server, iter(range(10**6))
    real = server.transaction

    @contextmanager
    def transaction():
        is_due = next(count) == at
        with real() as connection:
            yield connection
            if is_due and not committed:
                raise ServerError("cut off")
        if is_due:
            raise ServerError("cut off")

    server.transaction = transaction
    try:
        with suppress(ServerError):
            yield
    finally:
        del server.transaction


def test_the_revisions_make_on_the_server_what_the_tables_describe(url):
    with closing(Server(url)) as server, server.transaction() as connection:
        migrations.revise(connection, migrations.FORMAT)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert server.format(connection) == migrations.FORMAT


def test_a_visit_is_whole_at_another_door_and_can_end_there(door, settle):
    north, south = door("north"), door("south")
    settle(north, south)
    form = {"company": "O'Neill & 孫; DROP TABLE visits", "details": (("Car", "AB12 %s"),), "agreement": "v2"}
    ana, bo = north.check_in("أنا رويز", **form), south.check_in("Bo\0 Lund")
    settle(north, south)
    with south.log() as log:
        there = log.entry(ana.id)
        assert (there.visitor, there.desk, there.here, there.token) == (ana.visitor, "north", False, ana.token)
        assert {name: getattr(there, name) for name in form} == form
        assert log.check_out(ana.id, south.now)
    settle(south, north)
    assert [(one.id, one.visitor) for one in visitor_log.roll_call(north.site)] == [(bo.id, "Bo Lund")]


@pytest.mark.parametrize("ahead_s", [-60 * DAY_S, 3 * 3600])
def test_a_wrong_clock_at_one_desk_loses_no_visit_and_no_answer(door, settle, ahead_s):
    right, wrong = door("right"), door("wrong", ahead_s)
    guests = {right: right.check_in("Ana Ruiz"), wrong: wrong.check_in("Bo Lund")}
    settle(right, wrong)
    for one, other in ((right, wrong), (wrong, right)):
        assert expire_by_date(one.site, one.now) == (0, 0)
        assert [entry.status(one.now) for entry in visitor_log.roll_call(one.site)] == ["in the building"] * 2
        assert visitor_log.redeem(one.site, guests[other].token, "coming", one.now)
    settle(right, wrong)
    for one in (right, wrong):
        with one.log() as log:
            (answered,) = log.take_answers()
        assert answered.uid == guests[one].uid and abs(one.now - answered.answered) < timedelta(minutes=10)
    settle(right, wrong)
    with right.log() as log:
        assert log.take_answers() == []


def test_changes_to_one_row_at_two_desks_are_both_kept_and_a_deletion_beats_a_change(door, settle):
    north, south = door("north"), door("south")
    ana, bo = north.check_in("Ana Ruiz"), north.check_in("Bo Lund")
    north.do(accounts.insert().values(name="maria", role="administrator", password="a", made=0))
    settle(north, south)
    north.do(accounts.update().values(role="receptionist"))
    south.do(accounts.update().values(password="b"))
    north.do(visits.delete().where(visits.c.id == bo.id))
    visitor_log.check_out(south.site, bo.id, south.now)
    settle(north, south)
    for one in (north, south):
        assert one.rows(accounts.c.role, accounts.c.password) == [("receptionist", "b")]
        assert one.rows(visits.c.id) == [(ana.id,)]
    south.do(accounts.delete())
    settle(south, north)
    north.do(accounts.insert().values(name="maria", role="receptionist", password="c", made=1))
    settle(north, south)
    assert south.rows(accounts.c.password) == [("c",)]


def test_a_push_whose_answer_was_lost_does_not_undo_what_came_after_it(door, settle):
    north, south = door("north"), door("south")
    ana = north.check_in("Ana Ruiz")
    settle(north, south)
    visitor_log.check_out(north.site, ana.id, north.now)
    with failing(north, 1, committed=True):
        north.sync()
    south.sync()
    assert visitor_log.undo_check_out(south.site, ana.id)
    settle(south, north)
    assert north.rows(visits.c.left) == south.rows(visits.c.left) == [(None,)]


def test_desks_that_are_cut_off_at_any_point_end_alike_with_nothing_lost_or_sent_twice(door, settle, monkeypatch):
    monkeypatch.setattr(exchange, "AT_ONCE", 3)
    chance, doors = Random(0), [door("north"), door("south", 7200), door("yard", -9 * DAY_S)]
    names, erased, sent = [], set(), Counter()

    def send_all(one):
        with one.log() as log:
            sent.update(message.title for message in log.outbox.pending())
            log.outbox.remove(log.outbox.pending())

    for number in range(30):
        one = chance.choice(doors)
        with one.log() as log:
            names.append(name := f"Visitor {number}")
            log.check_in(name, "Tom Bell", "tom", "", None, one.now)
            log.outbox.post(Message("tom@example.com", name, "", one.clock()))
            entry, act = chance.choice(sorted(log.entries(), key=lambda entry: entry.visitor)), chance.random()
            if act < 0.15:
                erased.add(entry.visitor)
                log.erase([entry])
            elif act < 0.6:
                log.check_out(entry.id, one.now) or log.undo_check_out(entry.id)
        # Whoever reports next may take the others for dead.
        monkeypatch.setattr(exchange, "SILENT_S", chance.choice([-1, 1000]))
        with failing(one, chance.randrange(12), committed=chance.random() < 0.5):
            one.sync()
        if chance.random() < 0.3:
            one.sync(), send_all(one), one.sync()
    monkeypatch.setattr(exchange, "SILENT_S", 1000)
    settle(*doors)
    for one in doors:
        send_all(one)
        assert one.rows(*SEEN) == doors[0].rows(*SEEN) and not one.rows(changes)
    assert doors[0].rows(visits.c.visitor) == sorted(zip(set(names) - erased), key=repr)
    assert sent == Counter(names)


def test_a_silent_desks_message_goes_to_one_other_desk_and_is_not_sent_when_it_comes_back(door, settle, monkeypatch):
    north, south, yard = doors = door("north"), door("south"), door("yard")
    ana = north.check_in("Ana Ruiz")
    with north.log() as log:
        log.outbox.post(Message("tom@example.com", "Ana Ruiz is here", "", north.clock(), visit=ana.id))
    monkeypatch.setattr(exchange, "SILENT_S", 1000)
    settle(*doors)
    assert [len(one.rows(outbox)) for one in doors] == [1, 0, 0]
    monkeypatch.setattr(exchange, "SILENT_S", -1)
    south.sync()
    monkeypatch.setattr(exchange, "SILENT_S", 1000)
    settle(yard, north, south)
    assert [one.rows(outbox.c.visit) for one in doors] == [[], [(ana.id,)], []]


def test_the_time_for_which_the_server_was_away_does_not_count_as_a_desks_silence(door, settle, monkeypatch):
    monkeypatch.setattr(exchange, "SILENT_S", 1000)
    north, south = door("north"), door("south")
    with north.log() as log:
        log.outbox.post(Message("tom@example.com", "A parcel", "", north.clock()))
    north.sync()
    with north.exchange.server.writing() as server:
        server.exec_driver_sql("UPDATE desks SET seen = seen - 3600")
    south.sync()
    assert not south.rows(outbox)


def test_a_copied_folder_is_another_desk_with_the_same_visits_and_none_of_its_duties(door, settle, tmp_path):
    north = door("north")
    ana = north.check_in("Ana Ruiz")
    with north.log() as log:
        log.outbox.post(Message("tom@example.com", "Ana Ruiz is here", "", north.clock(), visit=ana.id))
    north.sync()
    shutil.copytree(north.site.folder, tmp_path / "south")
    south = door("south")
    north.check_in("Bo Lund"), south.check_in("Cy Park")
    settle(north, south)
    assert north.rows(*SEEN) == south.rows(*SEEN) and len(north.rows(*SEEN)) == 3
    assert (south.rows(outbox), len(north.rows(outbox))) == ([], 1)
    assert [entry.visitor for entry in visitor_log.roll_call(south.site) if entry.here] == ["Cy Park"]


def test_a_server_that_has_gone_back_to_its_backup_gets_the_rest_again(postgres, door, settle):
    door = partial(door, at=(url := postgres.new_database()))
    north, south, name = door("north"), door("south"), url.rpartition("/")[2]
    ana = north.check_in("Ana Ruiz")
    settle(north, south)
    north.exchange.server.close(), south.exchange.server.close()
    postgres.run(f"CREATE DATABASE old_{name} TEMPLATE {name}")
    south.check_in("Bo Lund"), visitor_log.check_out(north.site, ana.id, north.now)
    settle(north, south)
    postgres.run(f"DROP DATABASE {name} WITH (FORCE)"), postgres.run(f"ALTER DATABASE old_{name} RENAME TO {name}")
    before, doors = north.rows(*SEEN), (door("north"), door("south"), door("yard"))
    settle(*doors)
    assert [one.rows(*SEEN) for one in doors] == [before] * 3


def test_visits_expire_at_every_desk_but_not_by_another_desks_shorter_limit(door, settle):
    north, south, yard = door("north", office="keep_days = 90"), door("south", office="keep_days = 7"), door("yard")
    north.check_in("Ana Ruiz"), south.check_in("Bo Lund")
    settle(north, south, yard)
    assert expire_by_date(south.site, south.now + timedelta(days=40)) == (1, 0)
    settle(south, north, yard)
    assert yard.rows(visits.c.visitor) == [("Ana Ruiz",)]
    assert not any(b"Lund" in file.read_bytes() for file in yard.site.folder.glob("usher.sqlite*"))


def test_a_visit_logged_before_its_desk_had_the_right_date_is_not_expired_early_by_another(door, settle):
    north, south = door("north"), door("south", ahead_s=-300 * DAY_S)
    south.check_in("Ana Ruiz"), north.check_in("Bo Lund")
    south.ahead_s = 0.0
    settle(south, north)
    with closing(Retention(Setup(north.site, (), Clock(), began := north.now, virtual=True))) as retention:
        for days, left in ((0, 2), (29, 2), (31, 0)):
            retention.tend(days * DAY_S, datetime.fromtimestamp(began.timestamp() + days * DAY_S, began.tzinfo))
            assert len(north.rows(visits)) == left


def test_a_pre_registration_and_an_evacuation_with_its_ticks_reach_the_other_doors(door, settle):
    north, south = door("north"), door("south", ahead_s=7200)
    ana, tomorrow = north.check_in("Ana Ruiz"), north.now + timedelta(days=1)
    register(north.site, Booking((Guest("Kate Brown"),), "Tom Bell", tomorrow), north.now)
    with north.log() as log:
        RollCall(log).begin(north.now, drill=False)
    settle(north, south)
    assert "Kate Brown" in [one.visitor for one in expected(south.site, tomorrow.date(), tomorrow.date())]
    with south.log() as log:
        assert RollCall(log).mark(RollCall(log).under_way().keys[0], ana.uid, south.now, "a warden", safe=True)
        RollCall(log).end(south.now)
    settle(south, north)
    with north.log() as log:
        assert not RollCall(log).under_way()
    assert north.rows(roll_marks.c.visit, roll_marks.c.safe) == [(ana.uid, True)]


def test_a_server_that_hangs_is_given_up_and_taken_up_again(postgres, door):
    north = door("north")
    north.sync()
    north.check_in("Ana Ruiz")
    north.exchange.server._patience_s = 0.1
    with postgres.frozen(), pytest.raises(ServerError, match="does not answer"):
        north.sync()
    north.exchange.server._patience_s = 100
    north.sync()
    with north.exchange.server.transaction() as server:
        assert server.scalars(select(visits.c.visitor)).all() == ["Ana Ruiz"]


def test_a_database_of_another_program_or_of_a_newer_usher_is_refused(url, door):
    north = door("north")
    with closing(Server(url)) as server:
        with server.transaction() as connection:
            connection.exec_driver_sql("CREATE TABLE accounts (iban text)")
        with pytest.raises(ServerError, match="another program's tables"):
            north.sync()
        with server.transaction() as connection:
            connection.exec_driver_sql("DROP TABLE accounts")
        north.sync()
        with server.transaction() as connection:
            connection.execute(alembic_version.update().values(version_num=str(migrations.FORMAT + 1)))
    with pytest.raises(ServerError, match="newer Usher"):
        north.sync()
