import shutil
import time
from contextlib import ExitStack, closing
from datetime import datetime

import pytest
from sqlalchemy import select

from deploy.lab import postgres as lab
from deploy.office import visitor_log
from deploy.office.sharing import session
from deploy.site.folder import EXAMPLE, open_site
from knowledge.storage.database import connect
from knowledge.storage.sharing import server
from knowledge.storage.sharing.exchange import Entrance, Exchange


@pytest.fixture(scope="session")
def postgres():
    if not lab.programs():
        pytest.skip(lab.MISSING)
    with closing(lab.Postgres(durable=False)) as running:
        yield running


@pytest.fixture
def url(postgres, monkeypatch):
    """Of an empty database. A loaded machine must not pass for a server that hangs."""
    for module, name in ((server, "CONNECTING_S"), (server, "FROZEN_S"), (session, "HURRIED_S")):
        monkeypatch.setattr(module, name, 100)
    monkeypatch.setattr(session, "MISSED_S", 1000)
    postgres.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return postgres.url("postgres")


@pytest.fixture
def site_at(tmp_path):
    def make(name, url=None, office=""):
        shutil.copytree(EXAMPLE, folder := tmp_path / name, dirs_exist_ok=True, copy_function=shutil.copy)
        text = (EXAMPLE / "site.toml").read_text().replace("[office]\n", f"[office]\n{office}\n")
        database = f'\n[database]\nurl = "{url}"\nentrance = "{name}"\n' if url else ""
        (folder / "site.toml").write_text(text + database)
        return open_site(folder)

    return make


class Door:
    """A desk's file and its side of the exchange, worked one step at a time."""

    def __init__(self, site, url, ahead_s):
        self.site, self.ahead_s, self.name = site, ahead_s, site.folder.name
        me, place = Entrance(self.name, site.settings.office.keep_days), session._place(site)
        self.exchange = Exchange(connect(site.database), server.Server(url, 100), me, place, self.clock)

    def clock(self):
        return time.time() + self.ahead_s

    @property
    def now(self):
        return datetime.fromtimestamp(self.clock(), self.site.zone)

    def log(self):
        return visitor_log.opened(self.site)

    def check_in(self, name, **form):
        with self.log() as log:
            return log.check_in(name, "Tom Bell", "tom", "", None, self.now, desk=self.name, **form)

    def do(self, statement):
        with self.log() as log:
            log.database.execute(statement)

    def rows(self, *columns):
        with self.log() as log:
            return sorted(map(tuple, log.database.execute(select(*columns))), key=repr)

    def sync(self):
        self.exchange.step()
        while self.exchange.is_behind or not self.exchange.report(lambda _: True, lambda: None):
            self.exchange.step()

    def close(self):
        self.exchange.server.close()
        self.exchange.database.close()


@pytest.fixture
def door(site_at, url):
    with ExitStack() as stack:

        def open_(name, ahead_s=0.0, office="", at=url):
            return stack.enter_context(closing(Door(site_at(name, at, office), at, ahead_s)))

        yield open_


@pytest.fixture
def settle():
    def all_in_step(*doors):
        for one in (*doors, *doors):
            one.sync()

    return all_in_step
