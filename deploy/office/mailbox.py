"""Reading the desk's mailbox over IMAP. Nothing in it is changed or marked, so any number of desks can share it."""

import hashlib
import re
import ssl
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from deploy.office.fetching import Polled
from deploy.office.last_good import MailboxCopy, Position, last_good
from deploy.office.settings import MailboxSettings
from deploy.site.folder import Site
from knowledge.receiving.names import words_of
from perception import limits
from perception.capped import capped
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, Attendee, KnownStaff, Notes
from perception.sources.calendars.events import MISREAD
from perception.sources.calendars.itip import calendar_of, notices_in, redacted
from perception.sources.calendars.mail import Unread, calendars_in, sender_of
from perception.sources.calendars.notices import Notice, still_needed, with_added
from perception.sources.calendars.reading import read_appointments
from perception.sources.calendars.redacting import CalendarRedactor

SOURCE = "the mailbox"
ANSWER_S = 30.0
MOST_AT_ONCE = 200
"""Mails in one reading, so that a full mailbox is taken in a part at a time."""
FIRST_BYTES = 256 * limits.KB
"""Of a mail, which are fetched before its sender is known."""
WARN_FOR_DAYS = 7
FAILURES_LET_PASS = 2
"""In a row, of a mailbox that has worked. Its server may be restarting."""


@dataclass(frozen=True)
class PassedOver:
    why: Unread
    received: datetime
    sender: str = ""
    """Known only for a colleague."""

    @property
    def warning(self) -> str:
        """Empty for what any mailbox gets, and nobody need hear of."""
        if self.why in (Unread.OUTSIDE, Unread.AUTOMATIC, Unread.NO_MEETING):
            return ""
        sender = f" from {self.sender}" if self.sender else ""
        return f"{SOURCE}: the mail of {self.received:%Y-%m-%d %H:%M}{sender} {self.why.value}."


@dataclass
class Reading:
    position: Position
    notices: list[Notice] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    is_complete: bool = True
    latest: date = date.min
    """When the newest of these mails came, by the server's clock."""

    def warnings(self, today: date) -> list[str]:
        lately = (one for one in self.passed_over if (today - one.received.date()).days <= WARN_FOR_DAYS)
        return [one.warning for one in lately if one.warning]


class Mailbox:
    """Keeps the database's copy abreast of the mailbox."""

    def __init__(self, site: Site) -> None:
        self._site, self._polled = site, Polled[Reading](site.table(MailboxSettings).poll_s)
        self._patience = 0
        self._is_mail_left = self.is_up_to_date = False
        self._tidied: date | None = None
        self._unread: list[str] = []
        self.trouble = ""
        self.warnings: list[str] = []

    def start(self, known: MailboxCopy) -> None:
        self._polled.start(partial(read_mailbox, self._site, known.position), at_once=self._is_mail_left)

    def news(self, known: MailboxCopy, today: date, until: float | None) -> MailboxCopy | None:
        """The copy, if there is new mail or a new day."""
        try:
            reading = self._polled.take(until)
        except InputError as error:
            self._is_mail_left = self.is_up_to_date = False
            reading, self._patience = None, self._patience - 1
            self.trouble = f"{error} The invitations that were read stay in use." if self._patience < 0 else ""
        if reading:
            self.trouble, self._patience = "", FAILURES_LET_PASS
            self._is_mail_left, self.is_up_to_date = not reading.is_complete, reading.is_complete
            self._unread = reading.warnings(today) or self._unread
        if (not reading or reading.position == known.position) and self._tidied == today:
            return None
        # A leap of the clock takes nothing away. Midnight passing, or a mail's date, shows that the date is right.
        is_confirmed = reading is not None and reading.latest >= today - timedelta(days=2)
        day = today if is_confirmed or self._tidied == today - timedelta(days=1) else None
        reading = reading or Reading(known.position)
        with last_good(self._site) as stored:
            notices = with_added(stored.mailbox.notices, reading.notices)
            stored.mailbox = MailboxCopy(reading.position, still_needed(notices, day) if day else notices)
        self._tidied = today
        return stored.mailbox

    def appointments(self, known: MailboxCopy, today: date, last: date | None, staff: KnownStaff) -> list[Appointment]:
        found = appointments_of(self._site, known.notices, today - timedelta(days=1), last, staff, notes := Notes())
        self.warnings = [*self._unread, *notes.warnings]
        return found

    def forget(self, erased: Set[Appointment], staff: KnownStaff) -> MailboxCopy:
        """Take out the names of erased people that mail has brought back."""
        redactor = CalendarRedactor({one.visitor for one in erased}, words_of, staff)
        meetings = tuple({one.meeting for one in erased})
        with last_good(self._site) as stored:
            notices = [
                redacted(one, redactor) if any(key.startswith(one.meeting) or not key for key in meetings) else one
                for one in stored.mailbox.notices
            ]
            stored.mailbox = replace(stored.mailbox, notices=notices)
        return stored.mailbox


def appointments_of(
    site: Site, notices: Sequence[Notice], since: date, until: date | None, staff: KnownStaff, notes: Notes
) -> list[Appointment]:
    if not (size := sum(len(one.text) for one in notices)):
        return []
    content = capped(partial(calendar_of, notices, site.zone), size, SOURCE, "have its invitations sent again")
    return read_appointments(content, SOURCE, site.zone, since=since, until=until, staff=staff, notes=notes)


def read_mailbox(site: Site, position: Position, most: int | None = MOST_AT_ONCE, again: int = 0) -> Reading:
    """What has come since `position`, after the last few before it `again`. Its errors hold no password."""
    box = site.table(MailboxSettings)
    with _opened(site) as (imap, validity):
        chosen = box.server, box.user, box.folder, box.own_address, sorted(box.own_domains), box.check_senders
        folder = hashlib.sha256(repr((validity, chosen)).encode()).hexdigest()[:16]
        last = max(0, position.uid - again) if position.folder == folder else 0
        # A range that ends in * always takes in the newest mail, however high it starts.
        new = sorted(uid for uid in imap.search(["UID", f"{last + 1}:*"]) if uid > last)
        reading = Reading(Position(folder, max(new[:most], default=last)), is_complete=new[:most] == new)
        for uid in new[:most]:
            about = imap.fetch([uid], ["INTERNALDATE", "RFC822.SIZE", f"BODY.PEEK[]<0.{FIRST_BYTES}>"]).get(uid, {})
            if b"RFC822.SIZE" not in about:
                # It has been deleted meanwhile.
                continue
            received = (about.get(b"INTERNALDATE") or datetime.now()).astimezone(site.zone)
            reading.latest = max(reading.latest, received.date())
            found = _read_one(site, imap, uid, about, received)
            if isinstance(found, PassedOver):
                reading.passed_over.append(found)
            else:
                reading.notices += found
    return reading


def _read_one(
    site: Site, imap: IMAPClient, uid: int, about: dict[bytes, Any], received: datetime
) -> list[Notice] | PassedOver:
    """Of an outsider's mail, only the headers are parsed."""
    box, content = site.table(MailboxSettings), _body(about)
    try:
        sender = sender_of(re.split(rb"\r?\n\r?\n", content, maxsplit=1)[0], box.own_domains, checked=box.check_senders)
    except MISREAD:
        sender = Unread.OUTSIDE
    if isinstance(sender, Unread):
        # Much spam claims to come from its recipient's own domain.
        is_spam = sender is Unread.UNCONFIRMED and b"text/calendar" not in content.lower()
        return PassedOver(Unread.OUTSIDE if is_spam else sender, received)
    if about[b"RFC822.SIZE"] > limits.MAIL.size:
        return PassedOver(Unread.TOO_LARGE, received, sender.mail)
    if len(content) >= FIRST_BYTES:
        content = _body(imap.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}))
    try:
        found = capped(partial(_notices, content, sender, box, received), len(content), SOURCE, "")
    except InputError:
        found = Unread.BROKEN
    return PassedOver(found, received, sender.mail) if isinstance(found, Unread) else found


def _notices(content: bytes, sender: Attendee, box: MailboxSettings, received: datetime) -> list[Notice] | Unread:
    if isinstance(calendars := calendars_in(content), Unread):
        return calendars
    return [one for text in calendars for one in notices_in(text, sender, box.own_address, box.own_domains, received)]


def _body(fetched: dict[bytes, Any]) -> bytes:
    return next((value or b"" for name, value in fetched.items() if name.startswith(b"BODY[")), b"")


@contextmanager
def _opened(site: Site) -> Iterator[tuple[IMAPClient, int]]:
    box, advice = site.table(MailboxSettings), "check mailbox.server, port and security"
    if not (box.user and box.password):
        raise InputError(f"{SOURCE}: it has no login; set mailbox.user and mailbox.password.")
    password, tls = box.password.get_secret_value(), _tls(site)
    try:
        imap = IMAPClient(box.server, box.port, ssl=box.security == "tls", ssl_context=tls, timeout=ANSWER_S)
        try:
            imap.normalise_times = False
            if box.security == "starttls":
                imap.starttls(tls)
            # LOGIN takes only ASCII on one line, and is all that some servers offer.
            (imap.plain_login if imap.has_capability("AUTH=PLAIN") else imap.login)(box.user, password)
            advice = "check mailbox.folder"
            validity = imap.select_folder(box.folder, readonly=True).get(b"UIDVALIDITY", 0)
            advice = "the desk tries again"
            yield imap, validity
            with suppress(OSError, IMAPClientError):
                imap.logout()
        finally:
            with suppress(OSError):
                imap.shutdown()
    except (OSError, IMAPClientError, ValueError) as error:
        raise InputError(f"{SOURCE}: {_cause(error, advice)}.") from None


def _tls(site: Site) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if name := site.table(MailboxSettings).certificate:
        try:
            context.load_verify_locations(limits.TOML.vet(site.folder / name))
        except OSError:
            raise InputError(f"{site.folder / name}: not a certificate in PEM form; see mailbox.certificate.") from None
    return context


def _cause(error: Exception, advice: str) -> str:
    """In words of our own or the system's. The server's may repeat the password, and differ at each try."""
    match error:
        case LoginError() | UnicodeEncodeError():
            return "the server refused the user or the password; check mailbox.user and mailbox.password"
        case ssl.SSLCertVerificationError():
            return "its certificate is not trusted, or is for another name; see mailbox.server and mailbox.certificate"
        case ssl.SSLError():
            return f"no encrypted connection could be made; {advice}"
        case TimeoutError():
            return f"silent for {ANSWER_S:g} s; {advice}"
        case OSError(strerror=str(words)):
            return f"no answer ({words}); {advice}"
    return f"the server refused or broke off; {advice}"
