"""The site of a soak run, with hosts and staff who take its messages on loopback and check its log.

Its date can be set without touching the computer's.
"""

import contextlib
import csv
import json
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zoneinfo import ZoneInfo

from deploy.lab.soak.crowd import HOSTS, Caller, Stay
from deploy.lab.soak.front_office import ROOM, FrontOffice, address_of, audit, second_desk
from deploy.lab.soak.invariants import Invariants
from deploy.office import visitor_log
from deploy.office.settings import OfficeSettings
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import SharedLatest
from deploy.site.folder import Site, open_site
from deploy.site.template import starting_settings
from perception.errors import InputError
from trees.recording.reader import Recording

ZONE = ZoneInfo("Europe/London")


class MockSite(ThreadingHTTPServer):
    """A context manager. `settings` are tables of `site.toml`, laid over the example's."""

    def __init__(
        self,
        folder: Path,
        callers: Sequence[Caller],
        began: datetime,
        front_office: FrontOffice | None,
        **settings: Mapping[str, object],
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Inbox)
        self.messages: list[tuple[str, str]] = []
        """Each one's recipient and title."""
        self.visits: dict[Stay, datetime] = {}
        self._address = f"json://127.0.0.1:{self.server_port}"
        self._front_office, self._others = front_office, contextlib.ExitStack()
        self.site = self._furnish(folder, callers, began).overridden(settings, folder / "site.toml")
        self._second = front_office and self._others.enter_context(second_desk(self.site, began))
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def server_close(self) -> None:
        self._others.close()
        self.shutdown()
        super().server_close()

    def look_up(self, stay: Stay, now: datetime, invariants: Invariants) -> None:
        """As a visitor goes: compare the log with what they were told, and give their host's answer."""
        caller = stay.caller
        if stay.let_down:
            invariants.note("a visitor was not served", f"{caller}: {stay.actions}")
        if not stay.served or not (caller.checks_in or caller.errand == "leaving"):
            return
        with visitor_log.opened(self.site) as log:
            found = [one for one in log.entries() if (one.visitor, one.host) == (caller.name, caller.host)][-1:]
        if not found or bool(found[0].left) != (caller.errand == "leaving"):
            invariants.note("a visit was lost", f"{caller}: the log has {found}")
        elif caller.checks_in:
            self.visits[stay] = found[0].arrived
            if caller.errand == "appointment" and found[0].room != ROOM:
                invariants.note("an appointment was lost", str(caller))
            if caller.reply:
                with contextlib.suppress(sqlite3.Error):
                    visitor_log.reply(self.site, found[0].id, caller.reply, now)

    def audit(self, now: datetime, invariants: Invariants) -> None:
        """Once the desk has closed: every host was told, the log holds each unexpired visit, and recordings open."""
        self._others.close()
        if self._front_office and self._second:
            audit(self._front_office, (self.site, self._second), len(self.visits), invariants)
        with visitor_log.opened(self.site) as log:
            logged = {entry.arrived for entry in log.entries()}
        for stay, arrived in self.visits.items():
            if arrived not in logged and now - arrived < timedelta(
                days=self.site.table(OfficeSettings).keep_days, hours=-1
            ):
                invariants.note("a visit was lost", f"{stay.caller} has left the log")
            if not any(to == stay.caller.host and stay.caller.name in title for to, title in self.messages):
                invariants.note("a host was not told", str(stay.caller))
        for path in self.site.recordings.iterdir():
            try:
                Recording(path).close()
            except InputError as error:
                invariants.note("a recording was damaged", str(error))

    def _furnish(self, folder: Path, callers: Sequence[Caller], began: datetime) -> Site:
        (folder / "site.toml").write_text(starting_settings(), "utf-8")
        booked = [one for one in callers if one.errand == "appointment"]
        if self._front_office:
            self._front_office.invite(booked, began)
        starts = (datetime.fromtimestamp(began.timestamp() + one.arrives, ZONE) for one in booked)
        listed = [(one.name, one.host, f"{at:%Y-%m-%d %H:%M%z}", ROOM) for one, at in zip(booked, starts, strict=True)]
        staff = [(host, address_of(host), f"{self._address}/{n}") for n, host in enumerate(HOSTS)]
        tables: dict[str, list[tuple[str, ...]]] = {
            "staff.csv": [("Name", "Email", "Notify"), *staff],
            "appointments.csv": [("Visitor", "Host", "Start", "Room"), *listed],
        }
        for name, rows in tables.items():
            with (folder / name).open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
        calendars = [] if self._front_office else ["appointments.csv"]
        office = {"appointments": calendars, "staff": [f"{self._address}/{len(HOSTS)}"]}
        servers = self._front_office.settings if self._front_office else {}
        return open_site(folder).overridden({"timezone": ZONE.key, "office": office, **servers}, folder / "site.toml")


class _Inbox(BaseHTTPRequestHandler):
    server: MockSite

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.messages.append(((*HOSTS, "staff")[int(self.path.strip("/"))], message["title"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@dataclass(frozen=True)
class SettableClock(Clock):
    """Every process of the desk sees the change."""

    _changes: SharedLatest[float] = field(default_factory=SharedLatest)
    _ahead_s: list[float] = field(default_factory=lambda: [0.0])

    def date(self, zone: tzinfo) -> datetime:
        if (ahead_s := self._changes.take()) is not None:
            self._ahead_s[0] = ahead_s
        return datetime.fromtimestamp(super().date(zone).timestamp() + self._ahead_s[0], zone)

    def set_ahead(self, seconds: float) -> None:
        self._changes.put(seconds)

    def close(self) -> None:
        self._changes.close()
