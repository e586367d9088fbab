"""The staff list."""

import logging
from dataclasses import dataclass

from perception.diaries.appointment import mail_in, name_in
from perception.errors import InputError
from perception.tables import Row, read_rows

_COLUMNS = {
    "name": "name, full name, display name, displayname, employee, employee name, staff, staff name, staff member, "
    "host, host name, person, contact, member, nom, nombre, naam",
    "first": "first name, firstname, first, given name, givenname, forename, vorname, prenom, voornaam",
    "last": "last name, lastname, last, surname, family name, nachname, achternaam, apellido, apellidos",
    "email": "email, e mail, mail, email address, e mail address, work email, primary email, business email, "
    "e mail 1 value, user principal name, userprincipalname, e mail adresse, mailadresse, courriel, "
    "adresse e mail, adresse mail, e mailadres, correo, correo electronico",
    "notify": "notify, notification, apprise, webhook, slack, teams",
    "room": "room, office, office location, location, room number, desk, raum, buro, bureau, kamer, oficina",
}


@dataclass(frozen=True, slots=True)
class Colleague:
    name: str
    email: str = ""
    notify: str = ""
    """An Apprise address, used in place of mail."""
    room: str = ""

    @property
    def key(self) -> str:
        """What tells them from a namesake."""
        return self.email or f"{self.name} {self.room}".strip()


def read_staff(content: bytes, source: str) -> list[Colleague]:
    staff: dict[str, Colleague] = {}
    unmailable: list[Row] = []
    for row in read_rows(content, source, _COLUMNS, {"name": [{"name"}, {"first", "last"}]}):
        name = name_in(row.name("name", "first", "last") or row.text("email"))
        if any(map(str.isalpha, name)):
            notify = row.text("notify")
            address = notify if "://" in notify else mail_in(notify)
            one = Colleague(name, mail_in(row.text("email") or row.text("name")), address, row.text("room"))
            staff.setdefault(f"{one.name} {one.key}", one)
            if row.text("email") and not one.email:
                unmailable.append(row)
    if not staff:
        raise InputError(f"{source}: there is nobody under the header.")
    if unmailable:
        cell = unmailable[0].text("email")[:80]
        logging.warning("%s", unmailable[0].refusal(f'"{cell}" is no mail address ({len(unmailable)} such in all)'))
    return list(staff.values())
