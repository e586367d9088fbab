"""Who is logged in.

A session is a signed cookie, so it outlasts a restart and can begin while the disk is full. The signature covers the
token or the account's password hash, so the session ends when that changes or goes. Log-outs are stored.
"""

import hmac
import secrets
import threading
import time
from contextlib import closing, suppress
from urllib.parse import quote, unquote

from sqlalchemy import select

from deploy.office import accounts
from deploy.office.accounts import Account, User
from deploy.site.folder import Site, stored_key
from knowledge.storage.database import UNUSABLE, connect, transaction
from knowledge.storage.tables import sessions

LASTS_S = 30 * 86_400
TOKEN_HOLDER, THIS_COMPUTER = User("the staff token", "administrator"), User("this computer", "administrator")


class Sessions:
    """`user_of` answers from memory. All else that has a site may wait for its database, and belongs in a thread."""

    def __init__(self, token: str | None, site: Site | None = None) -> None:
        self.token, self._site = token, site
        self.accounts: dict[str, Account] = {}
        self._ended: set[str] = set()
        self._reading, self._hashing = threading.Lock(), threading.Lock()
        self._key = ""
        self.refresh()

    @property
    def is_open(self) -> bool:
        """Nobody has to log in. A console that other computers can reach always has a token."""
        return self.token is None and not self.accounts

    def refresh(self) -> None:
        if self._site:
            with self._reading, closing(connect(self._site.database)) as database:
                found = accounts.listed(database)
                if found and not self._key:
                    # So that a copy of the database is not enough to make a cookie.
                    self._key = stored_key(self._site.state / "console.key")
                self.accounts = found
                self._ended |= set(database.scalars(select(sessions.c.key)))

    def user_of(self, cookie: str) -> User | None:
        if self.is_open:
            return THIS_COMPUTER
        claim, _, signature = cookie.rpartition(":")
        name, _, rest = claim.partition(":")
        user, secret = self._known(unquote(name))
        if not (user and hmac.compare_digest(signature.encode(errors="replace"), _signed(claim, secret).encode())):
            return None
        key, _, expires = rest.partition(":")
        return user if key not in self._ended and time.time() < int(expires) else None

    def begin(self, name: str, password: str) -> str | None:
        """The cookie, if that is the account's password."""
        with self._hashing:
            account = self.accounts.get(name := accounts.log_in_name(name))
            return self._cookie(name) if accounts.is_password_of(account, password) else None

    def begin_by_token(self, offered: str) -> str | None:
        """A pasted one often brings a space or a line's end with it."""
        is_right = self.token and hmac.compare_digest(_signed("", offered.strip()), _signed("", self.token.strip()))
        return self._cookie("") if is_right else None

    def end(self, cookie: str) -> None:
        if self.is_open or not self.user_of(cookie):
            return
        _, key, expires, _ = cookie.split(":")
        self._ended.add(key)
        if self._site:
            with suppress(*UNUSABLE), closing(connect(self._site.database)) as database, transaction(database):
                database.execute(sessions.delete().where(sessions.c.expires < time.time()))
                database.execute(sessions.insert().values(key=key, expires=int(expires)))

    def _known(self, name: str) -> tuple[User | None, str]:
        """The user, and the secret that their cookies are signed with. The token's holder has no name."""
        if account := self.accounts.get(name):
            return account.user, self._key + account.password_hash
        return (TOKEN_HOLDER, self.token) if self.token and not name else (None, "")

    def _cookie(self, name: str) -> str:
        claim = f"{quote(name, safe='')}:{secrets.token_hex(16)}:{int(time.time()) + LASTS_S}"
        return f"{claim}:{_signed(claim, self._known(name)[1])}"


def _signed(claim: str, secret: str) -> str:
    return hmac.new(secret.encode(errors="replace"), claim.encode(errors="replace"), "sha256").hexdigest()
