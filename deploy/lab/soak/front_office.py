"""What stands round the desk in a soak run of the whole office: PostgreSQL, a second desk, a printer and a mailbox."""

import shutil
import ssl
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from itertools import count, cycle
from pathlib import Path
from typing import Any

import icalendar
from imapclient import IMAPClient

from behaviours.commands.base import Start
from behaviours.commands.office import CheckIn
from deploy.lab.postgres import Postgres
from deploy.lab.servers import PASSWORD, Cups, Dovecot, running
from deploy.lab.soak.crowd import Caller
from deploy.lab.soak.invariants import Invariants
from deploy.office import visitor_log
from deploy.office.sharing import standing
from deploy.office.sharing.session import refresh
from deploy.office.worker import Office
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.site.folder import Site
from knowledge.receiving.directory import Match

DESK, ROOM = "desk@example.com", "Oak Room"
OUTAGE_S, SIDE_DOOR_EVERY_S = 30.0, 20.0


@dataclass(frozen=True)
class FrontOffice:
    """How to reach the servers, from any process."""

    settings: Mapping[str, Mapping[str, Any]]
    """Tables of `site.toml`."""
    tray: Path
    """The printer's."""

    def invite(self, callers: Sequence[Caller], began: datetime) -> None:
        """Each host invites the desk's mailbox to the meeting."""
        box = self.settings["mailbox"]
        trust = ssl.create_default_context(cafile=box["certificate"])
        with IMAPClient(box["server"], box["port"], ssl_context=trust) as imap:
            imap.plain_login(box["user"], PASSWORD)
            for number, caller in enumerate(callers):
                imap.append("INBOX", bytes(_invitation(number, caller, began.astimezone(UTC))), msg_time=began)


def address_of(name: str, domain: str = "example.com") -> str:
    return f"{name.split()[0].lower()}@{domain}"


def _invitation(number: int, caller: Caller, began: datetime) -> EmailMessage:
    event = icalendar.Event(uid=f"meeting-{number}", summary="Meeting", location=ROOM)
    event.add("dtstamp", began)
    event.add("dtstart", began + timedelta(seconds=caller.arrives))
    event.add("organizer", f"mailto:{address_of(caller.host)}", {"cn": caller.host})
    event.add("attendee", f"mailto:{address_of(caller.name, 'example.net')}", {"cn": caller.name})
    event.add("attendee", f"mailto:{DESK}")
    calendar, mail = icalendar.Calendar(version="2.0", prodid="usher", method="REQUEST"), EmailMessage()
    calendar.add_component(event)
    mail["From"], mail["To"], mail["Subject"] = address_of(caller.host), DESK, "Meeting"
    mail.set_content(calendar.to_ical().decode(), subtype="calendar", params={"method": "REQUEST"})
    return mail


class Servers:
    def __init__(self, stack: ExitStack) -> None:
        """They run until the stack is closed."""
        self._database = stack.enter_context(closing(Postgres()))
        self._mail, self._cups = stack.enter_context(running(Dovecot)), stack.enter_context(running(Cups))
        login = {"server": "127.0.0.1", "port": self._mail.port, "user": "desk", "password": PASSWORD, "address": DESK}
        settings: dict[str, dict[str, Any]] = {
            "database": {"url": self._database.new_database(), "entrance": "Main door"},
            "badges": {"printer": "labels", "server": self._cups.socket},
            "mailbox": {**login, "certificate": str(self._mail.certificate), "check_senders": False},
        }
        self.office = FrontOffice(settings, self._cups.tray)
        self._turns = cycle((self._crash_the_database, self._jam_the_printer, self._stop_the_mail))

    def fail(self) -> None:
        """The next server in turn, for a while."""
        next(self._turns)()

    def _crash_the_database(self) -> None:
        self._database.kill()
        time.sleep(OUTAGE_S)
        self._database.start()

    def _jam_the_printer(self) -> None:
        self._cups.set("jam")
        time.sleep(OUTAGE_S)
        self._cups.set("print")
        self._cups.run("cupsenable", "labels")

    def _stop_the_mail(self) -> None:
        self._mail.stop()
        time.sleep(OUTAGE_S)
        self._mail.start()


@contextmanager
def second_desk(main: Site, began: datetime) -> Iterator[Site]:
    """An office with no robot or printer, on the same log and mailbox. It checks someone in now and then."""
    (folder := main.folder / "side door").mkdir()
    shutil.copy(main.folder / "staff.csv", folder)
    own = {"database": {"entrance": "Side door"}, "badges": {"printer": ""}}
    site, closed = replace(main, folder=folder, state=folder).overridden(own, folder / "site.toml"), threading.Event()

    def work() -> None:
        clock, numbers = Clock(), count()
        with closing(Office(Setup(site, (), _Started(began=began), began))) as office:
            due = 0.0
            while not closed.wait(0.1):
                if clock() >= due:
                    due += SIDE_DOOR_EVERY_S
                    office.send(Start(number := next(numbers), CheckIn(Match(f"Side Door {number}", "Tom Bell", ""))))
                list(office.poll(clock()))

    (thread := threading.Thread(target=work)).start()
    try:
        yield site
    finally:
        closed.set()
        thread.join()


@dataclass(frozen=True, kw_only=True)
class _Started(Clock):
    began: datetime

    def date(self, zone: Any) -> datetime:
        return (self.began + timedelta(seconds=self())).astimezone(zone)


def audit(office: FrontOffice, desks: Sequence[Site], checked_in: int, invariants: Invariants) -> None:
    """Once both desks have closed: their logs agree, and the main one printed a badge for each of its visits."""
    logs, deadline = [], time.monotonic() + 3 * OUTAGE_S
    for site in (*desks, *desks):
        # The run may have ended in an outage.
        while refresh(site).startswith(standing.LOST) and time.monotonic() < deadline:
            time.sleep(1)
        with visitor_log.opened(site) as log:
            logs.append({(entry.id, entry.visitor, entry.left) for entry in log.entries()})
    if differing := logs[-1] ^ logs[-2]:
        invariants.note("the desks' logs differed", f"in {sorted(differing, key=str)}")
    if (printed := len(list(office.tray.glob("*.pdf")))) < checked_in:
        invariants.note("a badge was not printed", f"{printed} for {checked_in} visits")
