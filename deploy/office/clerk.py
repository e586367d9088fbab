"""Carrying out the desk's commands on the book, the log and the outbox."""

from collections.abc import Callable
from datetime import datetime, timedelta

from behaviours.commands.base import Command
from behaviours.commands.notifier import Alert
from behaviours.commands.office import AnnounceParcel, CheckedIn, CheckIn, CheckOut, LookedUp, LookUp, Remind
from deploy.office.courier import address, staff
from deploy.site.folder import Site
from knowledge.desk.book import LEAD, SURE, VISITOR_ALONE, Book, Claim, Match
from knowledge.desk.names import NameIndex
from knowledge.desk.visits import Entry, Log
from perception.percepts.base import Input
from perception.staff_list import Colleague

REPEAT_WITHIN_S = 120.0
"""The same request this soon is taken to be an interrupted step, taken again."""


def _is_repeat(first: datetime, now: datetime) -> bool:
    """By timestamps, since dates of one zone subtract as the clocks show them, and clocks go back."""
    return 0 <= round(now.timestamp() - first.timestamp()) < REPEAT_WITHIN_S


class RefusedError(Exception):
    """The command cannot be carried out. The tree has a branch for that."""


class Clerk:
    """In a rehearsal every host counts as told, and nothing is queued."""

    def __init__(self, site: Site, log: Log, book: Callable[[], Book], *, rehearsal: bool = False) -> None:
        self._site, self._log, self._book, self._rehearsal = site, log, book, rehearsal
        self._office = site.settings.office
        self._last_parcel: tuple[str, datetime] | None = None
        self._last_leaver: tuple[Claim, datetime] | None = None

    def carry_out(self, command: Command, now: datetime) -> Input | None:
        """What it changes is on disk when this returns."""
        with self._log.database:
            match command:
                case Alert(title, text, urgent):
                    self._post(staff(self._office), title, text, now, urgent=urgent)
                case LookUp(claim):
                    return LookedUp(claim, self._book().find(claim, now))
                case CheckIn(match):
                    return self.checked_in(self._check_in(match, now), now, match)
                case CheckOut(claim):
                    self._check_out(claim, now)
                case Remind(visit):
                    if entry := self._log.entry(visit):
                        self._tell_host(entry, "reminder", "reminder_text", entry.arrived, now)
                case AnnounceParcel(recipient):
                    self._announce_parcel(recipient, now)
        return None

    def checked_in(self, entry: Entry, now: datetime, match: Match | None = None) -> CheckedIn:
        told = self._rehearsal or bool(self._addresses(self._book().colleague(entry.host_key)))
        return CheckedIn(entry.id, entry.host, told, round((entry.waiting_since - now).total_seconds(), 2), match)

    def _check_in(self, match: Match, now: datetime) -> Entry:
        """Someone who is already in is not logged twice, but their host hears again if they come back later."""
        same = [one for one in self._log.inside(now) if (one.visitor, one.host_key) == (match.visitor, match.host_key)]
        if same and _is_repeat(same[-1].arrived, now):
            return same[-1]
        for earlier in same:
            self._log.check_out(earlier.id, now)
        entry = self._log.check_in(match.visitor, match.host, match.host_key, match.room, match.due, now)
        late = timedelta(minutes=self._site.settings.reception.late_min)
        how = "walk_in" if not match.due else "all_day" if match.all_day else "on_time"
        due = match.due or now
        self._tell_host(entry, "arrived", "late" if how == "on_time" and now - due >= late else how, due, now)
        return entry

    def _check_out(self, claim: Claim, now: datetime) -> None:
        leavers, last = self._leavers(claim, now), self._last_leaver
        if not leavers and not (last and last[0] == claim and _is_repeat(last[1], now)):
            raise RefusedError("no one visitor fits")
        for entry in leavers:
            self._log.check_out(entry.id, now)
        self._last_leaver = claim, now

    def _leavers(self, claim: Claim, now: datetime) -> list[Entry]:
        """One person's visit, or none. Of two in the building with one name, neither is guessed at."""
        invited = self._book().find(claim, now) if claim.code else None
        inside = self._log.inside(now)
        if isinstance(invited, Match):
            return [one for one in inside if (one.visitor, one.host_key) == (invited.visitor, invited.host_key)]
        fits = NameIndex(entry.visitor for entry in inside).search(claim.name, alone=VISITOR_ALONE)
        close = [inside[place] for score, place in fits if fits[0][0] >= SURE and score > fits[0][0] - LEAD]
        if len(close) > 1 and fits[0][0] == 1 > fits[1][0]:
            return close[:1]
        return close if len(close) == 1 else []

    def _announce_parcel(self, name: str, now: datetime) -> None:
        recipient = self._book().recipient(name)
        if not recipient or not (self._rehearsal or self._addresses(recipient)):
            raise RefusedError("no one colleague with an address fits")
        last, self._last_parcel = self._last_parcel, (recipient.key, now)
        if not (last and last[0] == recipient.key and _is_repeat(last[1], now)):
            self._post(self._addresses(recipient), self._phrase("parcel"), self._phrase("parcel_text"), now)

    def _tell_host(self, entry: Entry, title: str, text: str, at: datetime, now: datetime) -> None:
        values = {"visitor": entry.visitor, "time": f"{at:%-H:%M}"}
        body = self._phrase(text, **values)
        if base := self._office.reply_url:
            body += "\n\n" + self._phrase("link", link=f"{str(base).rstrip('/')}/reply/{entry.token}")
        to = self._addresses(self._book().colleague(entry.host_key))
        self._post(to, self._phrase(title, **values), body, now, visit=entry.id)

    def _addresses(self, host: Colleague | None) -> list[str]:
        return [to for to in ((host.notify, host.email) if host else ()) if to and address(to, self._office)][:1]

    def _post(
        self, to: list[str], title: str, text: str, now: datetime, *, urgent: bool = False, visit: int | None = None
    ) -> None:
        if not self._rehearsal:
            self._log.outbox.post(to, " ".join(title.split()), text, now.timestamp(), urgent=urgent, visit=visit)

    def _phrase(self, name: str, **values: str) -> str:
        return self._site.phrase(f"message.{name}", **values)
