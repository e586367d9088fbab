"""One visitor's appointment, and who is no visitor.

People are written in a cell or a title by name, by mail address, or several together.
"""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from perception.text import fold

_PUBLIC = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|icloud|me|aol|gmx|web|proton|protonmail|qq|163|mail|yandex"
    r"|t-online|posteo|freenet|orange|wanadoo|free|sfr|laposte|btinternet)(\.com?)?\.\w+"
)
"""Mail domains that say nothing about an employer."""
ERASED = "(erased)"
"""What an erasure leaves in the place of a name."""
_ATOM = r"[^\s<>()\[\]\"',;:@]+"
MAIL = re.compile(rf"(?<![^\s<>()\[\]\"',;:@]){_ATOM}(?:'{_ATOM})*@{_ATOM}\.\w+")
_ROLES = frozenset(
    fold(
        "info, information, contact, kontakt, office, buero, bureau, hello, hallo, bonjour, mail, email, admin, "
        "sales, vertrieb, ventes, commercial, support, service, services, help, helpdesk, team, equipe, reception, "
        "empfang, accueil, front, desk, enquiries, inquiries, anfrage, booking, bookings, accounts, billing, finance, "
        "buchhaltung, compta, hr, rh, jobs, careers, recruitment, recruiting, marketing, press, presse, events, "
        "orders, einkauf, purchasing, sekretariat, secretariat, kanzlei, praxis, zentrale, customer, legal, it, me, "
        "training, engineering, maintenance, operations, projects, general, reply, noreply, group"
    ).split()
)
_BETWEEN = re.compile(r"(?:,? (?:and|&|\+|und|et) |[,/])(?![^(]*\))")
_BULLET = re.compile(r"^(?:[-*\u2022\u2013]|\d\d?[.)]) ")
_COMPANY = re.compile(r".* (ltd|limited|plc|llc|llp|inc|corp|gmbh|ag|kg|sarl|sas|bv)")


class Attendee(NamedTuple):
    name: str
    mail: str = ""


@dataclass(frozen=True)
class Appointment:
    visitor: str
    """Their mail address, if the file gives nothing that spells a name. The same holds for the host."""
    host: str
    start: datetime
    """In the site's zone; midnight for one that lasts all day."""
    room: str = ""
    host_email: str = ""
    all_day: bool = False
    colleagues: tuple[Attendee, ...] = ()
    """Other staff who are invited. The visitor may ask for any of them."""
    series: str = field(default="", compare=False)
    """The UID of the calendar event, if that recurs."""
    company: str = ""
    """The visitor's."""
    meeting: str = field(default="", compare=False)
    """What `meeting_key` gives for its calendar event."""
    sequence: int = field(default=0, compare=False)
    """How often the organiser has revised that meeting."""
    kind: str = ""
    """Of visit. This and the ids that follow are known only for a visitor who was pre-registered."""
    booking: str = ""
    guest: str = ""


@dataclass
class Notes:
    """What a reader finds besides its result. Each sentence may be mailed and recorded, so none names a visitor."""

    warnings: list[str] = field(default_factory=list)
    barren: str = ""
    """Why nothing in the appointments gives a visitor, on any day."""
    leavers: list[Attendee] = field(default_factory=list)
    """Those on the staff list whose account is closed."""


@contextmanager
def noting(notes: Notes | None) -> Iterator[Notes]:
    """The caller's notes. For a caller who takes none, the warnings go to the log."""
    yield (taken := notes or Notes())
    for warning in () if notes else taken.warnings:
        logging.warning("%s", warning)


class KnownStaff:
    """Who is no visitor: those on the staff list, if there is one, and whoever has the organiser's mail domain."""

    def __init__(
        self, people: Iterable[tuple[str, str]] = (), leavers: Sequence[Attendee] = (), own: Iterable[str] = ()
    ) -> None:
        """Each is a name and a mail address. Nobody is a visitor whose address or domain is among the site's `own`."""
        listed, self._own = list(people), frozenset(own)
        self._names = {name_key(name) for name, _ in listed}
        self._mails = {mail for _, mail in listed if mail}
        self._domains = {mail.partition("@")[2] for mail in self._mails}
        self._leavers = KnownStaff(leavers) if leavers else None

    def __bool__(self) -> bool:
        return bool(self._names)

    def excludes(self, mail: str) -> bool:
        """Whether the list has addresses, and none at this one's domain."""
        return bool(mail and self._domains) and mail.partition("@")[2] not in self._domains

    def has_left(self, one: Attendee) -> bool:
        return bool(self._leavers and self._leavers.lists(*one)) and not self.lists(*one)

    def lists(self, name: str, mail: str) -> bool:
        """An outsider may have a colleague's name, so that counts only where addresses cannot be compared."""
        return mail in self._mails if mail and self._mails else bool(self._names) and name_key(name) in self._names

    def has(self, name: str, mail: str, organiser_mail: str) -> bool:
        ours, theirs = organiser_mail.partition("@")[2], mail.partition("@")[2]
        related = bool(ours and theirs) and (f".{ours}".endswith(f".{theirs}") or theirs.endswith(f".{ours}"))
        is_colleague = related and (mail == organiser_mail or not is_public_domain(ours))
        return is_colleague or not self._own.isdisjoint((mail, theirs)) or self.lists(name, mail)


def is_public_domain(domain: str) -> bool:
    return bool(_PUBLIC.fullmatch(domain))


def meeting_key(uid: str, organiser_mail: str) -> str:
    """The same in every calendar that holds the meeting. Whoever only copies its UID gets another."""
    # Outlook may write the date of an occurrence into the UID of its series.
    uid = re.sub(r"(?i)^(040000008200E00074C5B7101A82E008)[\dA-F]{8}", r"\g<1>00000000", uid.strip())
    return hashlib.sha256(f"{uid} {organiser_mail}".encode(errors="replace")).hexdigest()[:20]


def name_key(name: str) -> tuple[str, ...]:
    """The same for "Tom Bell" and "Bell, Tom (Sales)"."""
    return tuple(sorted(fold(re.sub(r"\(.*?\)|\[.*?\]", "", name) or name).split()))


def mail_in(text: str) -> str:
    found = MAIL.search(text) if "@" in text else None
    return found[0].lower().replace("\u2019", "'") if found else ""


def name_in(text: str) -> str:
    """From "Ana Ruiz <ana@example.com>" or "ana.ruiz@example.com". An address that spells no name stays an address."""
    if mail := mail_in(text):
        text = re.sub(r"[<(\[]\s*[>)\]]|(?i:mailto:)", "", MAIL.sub("", text)).strip(" <>\"',:-")
        # Mail programs fill in a missing name with the start of the address.
        if not text or (text.lower() == mail.partition("@")[0] and (is_shared(mail) or not text.istitle())):
            return _spelt_by(mail)
    return " ".join(text.replace("@", " at ").split())


def is_address(name: str) -> bool:
    """Whether `name_in` found no name. An address is never said aloud."""
    return "@" in name


def mailbox_words(mail: str) -> list[str]:
    return re.findall("[a-z]+", fold(mail.partition("@")[0].partition("+")[0]))


def is_shared(mail: str) -> bool:
    """Whether it tells nothing of who uses it, as with info@ or 12345@."""
    words = mailbox_words(mail)
    return not words or not _ROLES.isdisjoint(words)


def _spelt_by(mail: str) -> str:
    words = re.split(r"[._]+", mail.partition("@")[0].partition("+")[0].rstrip("0123456789").strip("._"))
    is_name = len(words) > 1 and min(len(words[0]), len(words[-1])) > 1 and not re.search(r"[\d#=]", "".join(words))
    return " ".join(words).title() if is_name and not is_shared(mail) else mail


def on_lines(lines: Iterable[str]) -> list[str]:
    """A line for each person, from a cell in which a name may also wrap, or have an address or a firm under it."""
    people: list[str] = []
    for line in (_BULLET.sub("", line).rstrip(",") for line in lines):
        last = people[-1] if people else ""
        if last and _COMPANY.fullmatch(fold(line)):
            continue
        is_mail = bool(MAIL.fullmatch(line.strip("<>()")))
        is_part = line.startswith(("(", "[")) or " " not in line or " " not in last
        if last and not mail_in(last) and (is_mail or (is_part and not mail_in(line))):
            people[-1] += f" {line}"
        else:
            people.append(line)
    return people


def several(text: str, *, surname_first: bool = False) -> Iterator[str]:
    """ "Ana Ruiz & Bob King" are two, and "Ruiz, Ana" is one. "Garcia Lopez, Ana Maria" is one among such names."""
    for listed in filter(str.strip, text.split(";")):
        parts = _BETWEEN.split(listed)
        is_one = (surname_first or ";" in text) and is_doubtful(listed)
        yield from map(str.strip, parts if _are_whole(parts) and not is_one else [listed])


def is_doubtful(text: str) -> bool:
    """Whether its one comma may part two people, or a long surname from long first names."""
    parts = _BETWEEN.split(text)
    return len(parts) == 2 and text == ",".join(parts) and _are_whole(parts) and "@" not in text


def _are_whole(parts: list[str]) -> bool:
    return all(len(part.split()) > 1 or "@" in part or part.strip() == ERASED for part in parts)
