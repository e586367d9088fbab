"""One visitor's appointment, and who is no visitor."""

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


class Person(NamedTuple):
    name: str
    mail: str = ""


@dataclass(frozen=True, slots=True)
class Appointment:
    visitor: str
    """Their mail address, if the file gives nothing that spells a name. The same holds for the host."""
    host: str
    start: datetime
    """In the site's zone; midnight for one that lasts all day."""
    room: str = ""
    host_email: str = ""
    all_day: bool = False
    colleagues: tuple[Person, ...] = ()
    """Other staff who are invited. The visitor may ask for any of them."""
    series: str = field(default="", compare=False)
    """The UID of the calendar event, if that recurs."""


@dataclass
class Notes:
    """What a reader finds besides its result. Each sentence may be mailed and recorded, so none names a visitor."""

    warnings: list[str] = field(default_factory=list)
    barren: str = ""
    """Why nothing in the appointments gives a visitor, on any day."""
    leavers: list[Person] = field(default_factory=list)
    """Those on the staff list whose account is closed."""


@contextmanager
def noting(notes: Notes | None) -> Iterator[Notes]:
    """The caller's notes. For a caller who takes none, the warnings go to the log."""
    yield (taken := notes or Notes())
    for warning in () if notes else taken.warnings:
        logging.warning("%s", warning)


class Staff:
    """Who is no visitor: those on the staff list, if there is one, and whoever has the organiser's mail domain."""

    def __init__(self, people: Iterable[tuple[str, str]] = (), leavers: Sequence[Person] = ()) -> None:
        """Each is a name and a mail address."""
        listed = list(people)
        self._names = {name_key(name) for name, _ in listed}
        self._mails = {mail for _, mail in listed if mail}
        self._domains = {mail.partition("@")[2] for mail in self._mails}
        self._leavers = Staff(leavers) if leavers else None

    def __bool__(self) -> bool:
        return bool(self._names)

    def excludes(self, mail: str) -> bool:
        """Whether the list has addresses, and none at this one's domain."""
        return bool(mail and self._domains) and mail.partition("@")[2] not in self._domains

    def has_left(self, one: Person) -> bool:
        return bool(self._leavers and self._leavers.lists(*one)) and not self.lists(*one)

    def lists(self, name: str, mail: str) -> bool:
        """An outsider may have a colleague's name, so that counts only where addresses cannot be compared."""
        return mail in self._mails if mail and self._mails else bool(self._names) and name_key(name) in self._names

    def has(self, name: str, mail: str, organiser_mail: str) -> bool:
        ours, theirs = organiser_mail.partition("@")[2], mail.partition("@")[2]
        related = bool(ours and theirs) and (f".{ours}".endswith(f".{theirs}") or theirs.endswith(f".{ours}"))
        return (related and (mail == organiser_mail or not _PUBLIC.fullmatch(ours))) or self.lists(name, mail)


def name_key(name: str) -> tuple[str, ...]:
    """The same for "Tom Bell" and "Bell, Tom (Sales)"."""
    return tuple(sorted(fold(re.sub(r"\(.*?\)|\[.*?\]", "", name) or name).split()))
