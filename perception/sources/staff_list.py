"""The staff list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from perception.errors import InputError
from perception.sources.calendars.appointment import MAIL, Attendee, Notes, mail_in, name_in, noting
from perception.sources.tables import Row, read_rows
from perception.text import fold

_COLUMNS = {
    "name": "name, full name, display name, displayname, employee, employee name, staff, staff name, staff member, "
    "host, host name, person, contact, member, anzeigename, nom complet, nom daffichage, nom, nombre, naam",
    "first": "first name, firstname, first, given name, givenname, forename, vorname, prenom, voornaam",
    "last": "last name, lastname, last, surname, family name, nachname, achternaam, apellido, apellidos",
    "email": "email, e mail, mail, email address, e mail address, work email, primary email, business email, "
    "e mail 1 value, e mail adresse, mailadresse, courriel, "
    "adresse e mail, adresse mail, e mailadres, correo, correo electronico",
    "notify": "notify, notification, apprise, webhook, slack, teams",
    "room": "room, office, office location, location, room number, desk, raum, buro, bureau, kamer, oficina",
    "department": "department, dept, team, division, business unit, abteilung, bereich, service, departement, "
    "afdeling, departamento",
    "login": "user principal name, benutzerprinzipalname, nom dutilisateur principal",
    "kind": "user type, benutzertyp, type dutilisateur",
    "enabled": "account enabled, enabled, active, is active, konto aktiviert, aktiviert, aktiv, compte active, actif",
    "disabled": "block credential, sign in blocked, account disabled, disabled, suspended, deaktiviert, desactive",
    "status": "account status, employment status, employee status, status, statut",
}
_GUESTS = ("guest", "gast", "invite")
_GONE = re.compile(
    "suspended|archived|disabled|deactivated|inactive|deleted|blocked|terminated|left|leaver|former|retired"
    "|gesperrt|deaktiviert|inaktiv|ausgeschieden|suspendu|desactive|inactif|parti"
)


@dataclass(frozen=True, slots=True)
class Colleague:
    name: str
    email: str = ""
    notify: str = ""
    """An Apprise address, used in place of mail."""
    room: str = ""
    department: str = ""

    @property
    def key(self) -> str:
        """What tells them from a namesake."""
        return self.email or f"{self.name} {self.room}".strip()


def read_staff(content: bytes, source: str, notes: Notes | None = None) -> list[Colleague]:
    """Without guest accounts and leavers. A bad row is named in `notes`, or else in the log."""
    staff: dict[str, Colleague] = {}
    with noting(notes) as notes:
        for row in staff_rows(content, source, notes.warnings):
            try:
                if _is_guest(row) or not (one := colleague_in(row)):
                    continue
                if row.says("enabled") is False or row.says("disabled") or _GONE.fullmatch(fold(row.text("status"))):
                    notes.leavers.append(Attendee(one.name, one.email))
                    continue
                staff.setdefault(f"{one.name} {one.key}", one)
                _vet(row, one)
            except InputError as flaw:
                notes.warnings.append(str(flaw))
    if not staff:
        raise InputError(f"{source}: there is nobody under the header.")
    return list(staff.values())


def staff_rows(content: bytes, source: str, warnings: list[str]) -> Iterator[Row]:
    return read_rows(content, source, _COLUMNS, {"name": [{"name"}, {"first", "last"}]}, warnings)


def _is_guest(row: Row) -> bool:
    """Entra lists everyone from outside with whom a file or a team was ever shared."""
    return fold(row.text("kind")) in _GUESTS or (not row.text("kind") and "#ext#" in row.text("login").lower())


def colleague_in(row: Row) -> Colleague | None:
    written, notify = row.name("name", "first", "last"), row.text("notify")
    cell = row.text("email") or row.text("login")
    email = _address(cell) if cell else mail_in(written)
    name = name_in(written or email)
    address = notify if "://" in notify else _address(notify)
    room, department = row.text("room"), row.text("department")
    return Colleague(name, email, address, room, department) if any(map(str.isalpha, name)) else None


def _address(cell: str) -> str:
    """The cell's first, if it is whole: "tom bell@example.com" must not become bell@example.com."""
    found = MAIL.match(re.sub(r"(?i)^(.*?[<(](?=\S+@)|['\"])?(mailto:|smtp:)?", "", cell))
    return mail_in(found[0]) if found else ""


def _vet(row: Row, one: Colleague) -> None:
    if (cell := row.text("email")) and not one.email:
        # A webhook in the wrong column is a secret.
        quoted = f'"{cell}"' if re.fullmatch(r"[\w.,@()' -]{1,60}", cell) else "the email"
        raise row.refusal(f"{quoted} is no mail address")
    if "@" in row.text("notify") and not one.notify:
        raise row.refusal("the notify cell is neither a mail address nor an Apprise address")
