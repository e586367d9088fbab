"""Carrying out the desk's commands on the directory, the visitor log and the outbox."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from behaviours.commands.base import Command
from behaviours.commands.office import (
    AnnounceParcel,
    CheckedIn,
    CheckIn,
    CheckOut,
    FindLeaver,
    FindRecipient,
    KeepQuestion,
    LeaverFound,
    LookedUp,
    LookUp,
    Remind,
)
from deploy.office import delivery
from deploy.office.badges import queue as badges
from deploy.office.settings import OfficeSettings
from deploy.office.sharing.standing import entrance
from deploy.site.folder import Site
from knowledge.emergency.roll_call import RollCall
from knowledge.receiving import question_log
from knowledge.receiving.directory import Claim, Directory, Match
from knowledge.receiving.names import words_of
from knowledge.receiving.open_visits import find_leaver
from knowledge.receiving.outbox import Message
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import LINK_LASTS, LoggedVisit
from knowledge.storage.database import transaction
from knowledge.storage.tables import visits
from perception.percepts.base import Input
from perception.text import fold

REPEAT_WITHIN_S = 120.0
"""The same check-in this soon is taken to be an interrupted step, taken again."""


def _is_repeat(first: datetime, now: datetime) -> bool:
    """By timestamps, since dates of one zone subtract as the clocks show them, and clocks go back."""
    return 0 <= round(now.timestamp() - first.timestamp()) < REPEAT_WITHIN_S


class CommandRefusedError(Exception):
    """The command cannot be carried out. The tree has a branch for that."""


class Handlers:
    """What it changes is on disk when it returns. In a rehearsal every host counts as told, and nothing is queued."""

    def __init__(
        self, site: Site, log: VisitorLog, directory: Callable[[], Directory], *, rehearsal: bool = False
    ) -> None:
        self._site, self._log, self._directory, self._rehearsal = site, log, directory, rehearsal
        self._office = site.table(OfficeSettings)
        self._last_parcel: AnnounceParcel | None = None

    def carry_out(self, command: Command, now: datetime) -> Input | None:
        with transaction(self._log.database):
            match command:
                case LookUp(claim):
                    return LookedUp(claim, self._directory().find(claim, now))
                case FindRecipient(claim):
                    return LookedUp(claim, self._directory().find_recipient(claim))
                case CheckIn(match):
                    return self.checked_in(self._check_in(command, now), now, match)
                case KeepQuestion(text):
                    question_log.keep(self._log.database, text, self._is_part_of_a_name(now), now)
                case FindLeaver(claim):
                    return self._leaver(claim, now)
                case CheckOut(claim, visit):
                    self._check_out(visit or self._leaver(claim, now).visit, now)
                case AnnounceParcel(_, errand) if not errand or command != self._last_parcel:
                    self._announce_parcel(command, now)
        self._last_parcel = command if isinstance(command, AnnounceParcel) else self._last_parcel
        return None

    def remind(self, command: Remind, now: datetime) -> list[Message]:
        """The reminders that were queued. A desk that has restarted asks again for those that it has sent."""
        title, waiting = "reminder" if command.in_view else "reminder_unseen", (command.visit, *command.others)
        with transaction(self._log.database):
            entries = [entry for entry in self._log.among(waiting) if self._log.note_reminder(entry.id)]
            return [
                one for entry in entries for one in self._tell_host(entry, title, "reminder_text", entry.arrived, now)
            ]

    def checked_in(self, entry: LoggedVisit, now: datetime, match: Match | None = None) -> CheckedIn:
        to = self._recipient(entry)
        why = delivery.unreached(to, entry.host, cause) if to and (cause := self._refusal(to)) else ""
        due_in_s = round(entry.waiting_since.timestamp() - now.timestamp(), 2)
        told = self._rehearsal or bool(to and not why)
        return CheckedIn(entry.id, entry.host, told, due_in_s, match, f"{entry.arrived:%-H:%M}", why)

    def _is_part_of_a_name(self, now: datetime) -> Callable[[str], bool]:
        inside = {word for entry in self._log.inside(now) for word in words_of(entry.visitor)}
        return lambda word: fold(word) in inside or self._directory().is_part_of_a_name(word)

    def _check_in(self, command: CheckIn, now: datetime) -> LoggedVisit:
        """Someone who is already in is not logged twice, but their host hears again if they come back later."""
        if RollCall(self._log).under_way():
            raise CommandRefusedError("Nobody can be checked in during an evacuation.")
        match = command.match
        same = self._log.inside(now, visits.c.visitor == match.visitor, visits.c.host_key == match.host_key)
        if same and _is_repeat(same[-1].arrived, now):
            return same[-1]
        for earlier in same:
            self._log.check_out(earlier.id, now)
        form = {name: getattr(command, name) for name in ("kind", "company", "details", "agreement", "agreed_at")}
        entry = self._log.check_in(
            match.visitor, match.host, match.host_key, match.room, match.due, now, desk=entrance(self._site), **form
        )
        if not self._rehearsal:
            badges.request(self._site, self._log.database, entry.id, now)
        late = timedelta(minutes=self._site.settings.reception.late_min)
        how = "walk_in" if not match.due else "all_day" if match.all_day else "on_time"
        due = match.due or now
        notes = self._notes(command)
        self._tell_host(entry, "arrived", "late" if how == "on_time" and now - due >= late else how, due, now, notes)
        return entry

    def _notes(self, command: CheckIn) -> list[str]:
        """What the host is told of the form."""
        config = self._site.config
        notes = [self._phrase("company", company=command.company)] if command.company else []
        if kind := config.reception.kind(command.kind):
            notes.append(self._phrase("kind", title=kind.title))
        elif f"message.for_{command.kind}" in config.phrases:
            notes.append(self._phrase(f"for_{command.kind}"))
        return notes + [self._phrase("detail", label=label, text=text) for label, text in command.details]

    def _leaver(self, claim: Claim, now: datetime) -> LeaverFound:
        found = find_leaver(claim, self._log.not_left(), self._directory(), now)
        if isinstance(found, LoggedVisit):
            room = found.room if found.due else ""
            return LeaverFound(claim, Match(found.visitor, found.host, found.host_key, room), found.id)
        return LeaverFound(claim, found)

    def _check_out(self, visit: int | None, now: datetime) -> None:
        if visit is None or self._log.entry(visit) is None:
            raise CommandRefusedError("no one visitor fits")
        self._log.check_out(visit, now)

    def _announce_parcel(self, parcel: AnnounceParcel, now: datetime) -> None:
        directory = self._directory()
        host = directory.colleague(parcel.host_key) if parcel.host_key else directory.recipient(parcel.recipient)
        to = delivery.recipient_for(host, self._office)
        if not host or not (self._rehearsal or (to and not self._refusal(to))):
            raise CommandRefusedError("no one colleague with an address fits")
        if to and not self._rehearsal:
            title, text = self._phrase("parcel"), self._phrase("parcel_text")
            text += f" {self._phrase(f'for_{parcel.kind}')}" if parcel.kind else ""
            # A courier who waits is not held back behind a stream of parcels.
            kind = f"parcel {parcel.kind}".strip()
            self._log.outbox.post(Message(to, title, text, now.timestamp(), kind=kind, host=host.name))

    def _tell_host(
        self, entry: LoggedVisit, title: str, text: str, at: datetime, now: datetime, notes: Sequence[str] = ()
    ) -> list[Message]:
        """An address that has refused is still tried, since only that shows when it has been mended."""
        if self._rehearsal or not (to := self._recipient(entry)):
            return []
        values = {"visitor": entry.visitor, "time": f"{at:%-H:%M}"}
        body = " ".join([self._phrase(text, **values), *notes])
        if base := self._office.reply_url:
            body += "\n\n" + self._phrase("link", link=f"{str(base).rstrip('/')}/reply/{entry.token}")
        message = Message(
            to,
            " ".join(self._phrase(title, **values).split()),
            body,
            now.timestamp(),
            kind="arrival" if title == "arrived" else "reminder",
            host=entry.host,
            visit=entry.id,
            waiting=() if title == "arrived" else (entry.id,),
            until=entry.waiting_since.timestamp() + LINK_LASTS.total_seconds(),
        )
        return [self._log.outbox.post(message)]

    def _recipient(self, entry: LoggedVisit) -> str | None:
        return delivery.recipient_for(self._directory().colleague(entry.host_key), self._office)

    def _refusal(self, recipient: str) -> str | None:
        return self._log.outbox.refusals().get(delivery.fingerprint(recipient, self._office))

    def _phrase(self, name: str, **values: str) -> str:
        return self._site.phrase(f"message.{name}", **values)
