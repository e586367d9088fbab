"""Who may use the staff pages. Of a password only its scrypt hash is kept."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import Connection

from deploy.office import audit
from deploy.site.folder import Site
from knowledge.storage.database import connect, transaction
from knowledge.storage.tables import accounts
from perception.errors import FormError, InputError

Role = Literal["receptionist", "administrator"]
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200
COST = 2**15, 8, 3
"""scrypt's N, r and p: 32 MiB, and about a quarter of a second."""
_NAME = re.compile(r"\w[\w.@+-]{0,79}")


@dataclass(frozen=True)
class User:
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        """An administrator may do all that a receptionist may."""
        return self.role in (role, "administrator")


@dataclass(frozen=True)
class Account:
    user: User
    password_hash: str = field(repr=False)
    made: float


def log_in_name(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().casefold()


def hashed(password: str) -> str:
    return _hashed(password, secrets.token_hex(16), *COST)


def is_password_of(account: Account | None, password: str) -> bool:
    """It takes as long for a name that has no account."""
    if account is None:
        hashed(password)
        return False
    _, n, r, p, salt, _ = account.password_hash.split("$")
    return hmac.compare_digest(_hashed(password, salt, int(n), int(r), int(p)), account.password_hash)


def _hashed(password: str, salt: str, n: int, r: int, p: int) -> str:
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    digest = hashlib.scrypt(typed, salt=salt.encode(), n=n, r=r, p=p, maxmem=1 << 27, dklen=32)
    return f"scrypt${n}${r}${p}${salt}${digest.hex()}"


def listed(database: Connection) -> dict[str, Account]:
    rows = database.execute(accounts.select().order_by(accounts.c.name))
    return {row.name: Account(User(row.name, row.role), row.password, row.made) for row in rows}


def add(site: Site, name: str, role: Role, password: str, by: User, now: datetime) -> None:
    name, secret = log_in_name(name), hashed(password[:LONGEST_PASSWORD])
    with _changing(site) as (database, known):
        faults = {
            "name": "This name is taken." * (name in known)
            or "Use letters and digits with no spaces, or a mail address." * (not _NAME.fullmatch(name)),
            "role": _role_fault(role)
            or "The first account has to be an administrator's." * (not known and role != "administrator"),
            "password": _password_fault(password, name),
        }
        _refuse(faults)
        database.execute(accounts.insert().values(name=name, role=role, password=secret, made=now.timestamp()))
        audit.record(database, now, by.name, "Added an account", f"{name}, {role}")


def change(site: Site, name: str, role: Role, password: str, by: User, now: datetime) -> None:
    """An empty password leaves the old one. A new one ends the account's sessions."""
    secret = password and hashed(password[:LONGEST_PASSWORD])
    with _changing(site) as (database, known):
        if name not in known:
            raise InputError(f"The account {name} has been removed meanwhile.")
        is_needed = role != "administrator" and _is_last_administrator(name, known)
        faults = {
            "role": _role_fault(role) or "Make someone else an administrator first." * is_needed,
            "password": password and _password_fault(password, name),
        }
        _refuse(faults)
        theirs = accounts.update().where(accounts.c.name == name)
        if role != known[name].user.role:
            database.execute(theirs.values(role=role))
            audit.record(database, now, by.name, "Changed a role", f"{name}, {role}")
        if secret:
            database.execute(theirs.values(password=secret))
            audit.record(database, now, by.name, "Changed a password", name)


def change_own_password(site: Site, user: User, old: str, new: str, now: datetime) -> None:
    with closing(connect(site.database)) as database:
        account = listed(database).get(user.name)
    is_wrong = not is_password_of(account, old[:LONGEST_PASSWORD])
    _refuse({"old": "That is not your password." * is_wrong, "password": _password_fault(new, user.name)})
    assert account
    change(site, user.name, account.user.role, new, user, now)


def remove(site: Site, name: str, by: User, now: datetime) -> None:
    with _changing(site) as (database, known):
        if _is_last_administrator(name, known):
            raise InputError("This is the only administrator. Make someone else one first.")
        if database.execute(accounts.delete().where(accounts.c.name == name)).rowcount:
            audit.record(database, now, by.name, "Removed an account", name)


@contextmanager
def _changing(site: Site) -> Iterator[tuple[Connection, dict[str, Account]]]:
    with closing(connect(site.database)) as database, transaction(database, lock=True):
        yield database, listed(database)


def _is_last_administrator(name: str, known: dict[str, Account]) -> bool:
    return [one for one, account in known.items() if account.user.role == "administrator"] == [name]


def _role_fault(role: str) -> str:
    return "Choose a role." * (role not in get_args(Role))


def _password_fault(password: str, name: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        return (
            f"Use from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. A few words in a row are easy to recall."
        )
    return "This one is too easy to guess." * (log_in_name(password) == name or len(set(password)) < 4)


def _refuse(faults: dict[str, str]) -> None:
    if found := {name: fault for name, fault in faults.items() if fault}:
        raise FormError(found)
