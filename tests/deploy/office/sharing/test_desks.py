"""Whole offices and the commands, against a real PostgreSQL."""

import json
import time
from contextlib import closing
from datetime import datetime

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from behaviours.commands.base import Outcome, Start
from behaviours.commands.office import CheckedOut, CheckIn, HostReplied
from deploy.cli import build
from deploy.office import dispatcher, server_link, visitor_log
from deploy.office.erasure.elsewhere import erase_as_asked
from deploy.office.erasure.steps import erase
from deploy.office.sharing import doctor, standing
from deploy.office.text_desk import TextDesk
from deploy.office.worker import Office
from deploy.runtime import storing
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.site.folder import open_site
from knowledge.receiving.directory import Match
from knowledge.storage.sharing import exchange
from knowledge.storage.sharing.server import Server
from knowledge.storage.tables import SHARED, erasures, outbox, registrations, visits
from perception.errors import InputError
from trees.recording.format import Header
from trees.recording.reader import Recording

TOM = "tom.bell@example.com"


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    for name in ("LOOK_EVERY_S", "REPORT_EVERY_S", "RETRY_S"):
        monkeypatch.setattr(server_link, name, 0.05)
    for module in (server_link, dispatcher):
        monkeypatch.setattr(module, "CLOSING_S", 100)
    for module, name in ((server_link, "LEASE_S"), (standing, "STALE_S"), (exchange, "SILENT_S")):
        monkeypatch.setattr(module, name, 1000)


class Running:
    def __init__(self, site):
        self.site, self.t, self.inputs = site, 0.0, []
        self.office = Office(Setup(site, (), Clock(), datetime.now(site.zone), virtual=True))

    def poll(self):
        self.t += 0.5
        self.inputs += self.office.poll(self.t)

    def check_in(self, name):
        self.office.send(Start(1, CheckIn(Match(name, "Tom Bell", TOM))))
        self.inputs = []
        until(lambda: Outcome(1) in self.inputs, self)

    def inside(self):
        return {entry.visitor: entry for entry in visitor_log.roll_call(self.site)}

    def heard(self, kind):
        return [one for one in self.inputs if isinstance(one, kind)]

    def close(self):
        self.office.close()


def until(condition, *desks):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        for desk in desks:
            desk.poll()
        time.sleep(0.05)


def usher(*args):
    result = CliRunner().invoke(build(), [*map(str, args), "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def on_server(url, query):
    with closing(Server(url, 100)) as server, server.transaction() as connection:
        return connection.execute(query).all()


def test_desks_that_start_without_the_server_serve_say_so_and_then_share_their_visits(postgres, url, site_at, mail):
    postgres.kill()
    sites = [site_at(name, url, f'mail = "{mail.address}"') for name in ("north", "south")]
    with closing(Running(sites[0])) as north, closing(Running(sites[1])) as south:
        try:
            north.check_in("Ana Ruiz"), south.check_in("Bo Lund")
            until(lambda: len(mail.to(TOM)) == 2, north, south)
            assert "may be incomplete" in standing.caveat(north.site)
            assert "may be incomplete" in usher("visits", north.site.folder, "--inside")[-1]["caveat"]
        finally:
            postgres.start()
        until(lambda: all(len(one.inside()) == 2 and not standing.caveat(one.site) for one in (north, south)), north)
        north.poll(), south.poll()
        ana = north.inside()["Ana Ruiz"]
        assert (south.inside()["Ana Ruiz"].id, ana.desk) == (ana.id, "north")
        north.inputs, south.inputs = [], []
        assert visitor_log.redeem(south.site, ana.token, "coming", datetime.now(south.site.zone))
        until(lambda: north.heard(HostReplied), north, south)
        usher("visits", south.site.folder, "--sign-out", ana.id)
        until(lambda: north.heard(CheckedOut), north, south)
    assert [one.visit for one in north.heard(HostReplied | CheckedOut)] == [ana.id] * 2
    assert not south.heard(HostReplied | CheckedOut)
    assert sorted(mail.subjects(TOM)) == ["Ana Ruiz is at reception", "Bo Lund is at reception"]


def test_a_message_that_was_taken_over_is_held_back_by_its_first_desk(postgres, url, site_at, mail):
    mail.refuse = lambda address: "451 Try again later"
    first, second = (site_at(name, url, f'mail = "{mail.address}"') for name in ("north", "south"))
    with closing(Running(first)) as north:
        north.check_in("Ana Ruiz")
    mail.refuse = lambda address: None
    with closing(Running(second)) as south:
        until(lambda: mail.to(TOM), south)
    with postgres.frozen():
        north = Running(first)
        for _ in range(5):
            north.poll()
    with closing(north), visitor_log.opened(first) as log:
        until(lambda: not log.outbox.pending(), north)
    assert mail.subjects(TOM) == ["Ana Ruiz is at reception"]


def test_an_erasure_reaches_a_desk_that_was_away_and_spares_a_later_visit(url, door, settle):
    north, south = door("north"), door("south", ahead_s=7200)
    for name in ("Zoë Quárrington", "Bo Lund"):
        north.check_in(name)
    south.do(registrations.insert().values(visitor="Zoe Quarrington", start=north.clock(), end=0, changed=0))
    settle(north, south)
    south.ahead_s -= 60
    south.check_in("Quarrington, Zoe")
    south.ahead_s += 60
    north.close()
    assert erase(north.site, "zoe quarrington", north.now.date()).visits == 1
    assert "rrington" not in repr([on_server(url, select(table)) for table in (*SHARED, outbox)])
    south.sync()
    assert erase_as_asked(south.site) == []
    south.sync()
    assert not any(b"rrington" in file.read_bytes() for file in south.site.folder.glob("usher.sqlite*"))
    assert on_server(url, select(visits.c.visitor)) == [("Bo Lund",)]
    south.ahead_s += 60
    south.check_in("Zoë Quárrington")
    south.do(erasures.update().values(done=False))
    assert erase_as_asked(south.site) == []
    assert len(south.rows(visits.c.visitor)) == 2


def test_a_running_desk_erases_from_its_recordings_someone_who_only_spoke_there(url, site_at):
    north, south = site_at("north", url), site_at("south")
    south.recordings.mkdir()
    with (
        closing(TextDesk(south, began := datetime.now(south.zone).replace(hour=10))) as desk,
        closing(storing.RecordingService(south.recordings, Header(south.config, desk.engine.spec, began))) as recorder,
    ):
        desk.loop.services.append(recorder)
        desk.say("I'm Zoë Quárrington, here to see Tom Bell"), desk.say("cancel")

    def said():
        with closing(Recording(min(south.recordings.glob("*.mcap")))) as recording:
            return repr(recording.lines())

    assert "rrington" in said()
    usher("database", south.folder, "--to", url)
    erase(north, "Zoë Quárrington", began.date())
    with closing(Running(open_site(south.folder))) as desk, visitor_log.opened(south) as log:
        until(lambda: log.database.scalar(select(erasures.c.done)), desk)
    assert "rrington" not in said()


def test_a_site_moves_to_the_server_and_back_with_its_log_and_its_settings(url, site_at):
    north, south = site_at("north"), site_at("south")
    before = (north.folder / "site.toml").read_text()
    for site, name in ((north, "Ana Ruiz"), (south, "Bo Lund")):
        with visitor_log.opened(site) as log:
            log.check_in(name, "Tom Bell", TOM, "", None, datetime.now(site.zone))
    assert [usher("database", site.folder, "--to", url)[0]["visits"] for site in (north, south, south)] == [1, 2, 2]
    assert [one["state"] for one in usher("database", north.folder)[:-1]] == ["stopped"] * 2
    assert usher("database", north.folder, "--to", "sqlite")[0]["visits"] == 2
    assert usher("database", north.folder)[0]["database"] == "sqlite"
    assert (north.folder / "site.toml").read_text().startswith(before.rstrip())
    assert usher("visits", north.folder)[:-1] == usher("visits", south.folder)[:-1]
    assert usher("database", south.folder)[-1]["entrances"] == 1


def test_a_restored_desk_gets_what_came_since_and_keeps_nobody_who_was_erased(url, site_at, tmp_path):
    site = site_at("north", url)

    def check_in(name):
        with visitor_log.opened(site) as log:
            log.check_in(name, "Tom Bell", TOM, "", None, datetime.now(site.zone))

    check_in("Ana Ruiz")
    usher("backup", site.folder, tmp_path / "backup.zip")
    check_in("Bo Lund")
    usher("visits", site.folder, "--erase", "Ana Ruiz")
    usher("restore", tmp_path / "backup.zip", site.folder)
    assert [one["visitor"] for one in usher("visits", site.folder)[:-1]] == ["Bo Lund"]
    assert not any(b"Ruiz" in file.read_bytes() for file in site.folder.glob("usher.sqlite*"))


def test_the_doctor_names_what_is_wrong_with_the_server_and_never_the_password(postgres, url, site_at, door):
    def faults(address, office=""):
        return " ".join(one.text for one in doctor.findings(site_at("north", address, office)) if not one.ok)

    assert faults(url) == ""
    assert "password authentication failed" in (wrong := faults(url.replace(postgres.password, "Sesame")))
    assert 'database "nowhere" does not exist' in faults(postgres.url("nowhere"))
    assert "% sign" in (unreadable := faults(url.replace(postgres.password, "Sesame%zz")))
    assert "Sesame" not in wrong + unreadable
    door("south", office="keep_days = 90").sync()
    assert "south keeps visits for 90 days" in faults(url)


@pytest.mark.parametrize("login", ["usher:Se@same", "usher:Sesame/1", "usher:1#Sesame", "usher:12?Sesame"])
def test_a_password_that_could_pass_for_a_host_is_refused_unquoted(site_at, login):
    with pytest.raises(InputError, match=r"database\.url.*%40") as error:
        site_at("north", f"postgresql://{login}@127.0.0.1/usher")
    assert "same" not in str(error.value)
