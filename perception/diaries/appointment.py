"""One visitor's appointment, and how people are named in the files that hold them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from perception.wording import fold

_PUBLIC = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|icloud|me|aol|gmx|web|proton|protonmail|qq|163|mail|yandex)"
    r"(\.com?)?\.\w+"
)
"""Mail domains that say nothing about an employer."""
_MAIL = re.compile(r"[^\s<>()\"',;:@]+(?:'[^\s<>()\"',;:@]+)?@[^\s<>()\"',;:@]+\.\w+")


@dataclass(frozen=True, slots=True)
class Appointment:
    visitor: str
    host: str
    start: datetime
    """In the site's zone; midnight for one that lasts all day."""
    room: str = ""
    host_email: str = ""
    all_day: bool = False


def mail_in(text: str) -> str:
    found = _MAIL.search(text) if "@" in text else None
    return found[0].lower() if found else ""


def name_in(text: str) -> str:
    """From "Ana Ruiz <ana@example.com>" or, where there is only an address, from "ana.ruiz@example.com"."""
    if mail := mail_in(text):
        text = _MAIL.sub("", text).replace("mailto:", "").strip(" <>()[]\"'")
        text = text or re.sub(r"[._]+", " ", mail.partition("@")[0].partition("+")[0]).title()
    return " ".join(text.split())


class Staff:
    """Who is no visitor: those on the staff list, if there is one, and whoever has the organiser's mail domain."""

    def __init__(self, people: Iterable[tuple[str, str]] = ()) -> None:
        """Each is a name and a mail address."""
        listed = list(people)
        self._names = {_key(name) for name, _ in listed}
        self._mails = {mail for _, mail in listed if mail}

    def lists(self, name: str, mail: str) -> bool:
        """An outsider may have a colleague's name, so that counts only where addresses cannot be compared."""
        return mail in self._mails if mail and self._mails else bool(self._names) and _key(name) in self._names

    def has(self, name: str, mail: str, organiser_mail: str) -> bool:
        ours, theirs = organiser_mail.partition("@")[2], mail.partition("@")[2]
        related = bool(ours and theirs) and (f".{ours}".endswith(f".{theirs}") or theirs.endswith(f".{ours}"))
        return (related and (mail == organiser_mail or not _PUBLIC.fullmatch(ours))) or self.lists(name, mail)


def _key(name: str) -> tuple[str, ...]:
    return tuple(sorted(fold(name).split()))
