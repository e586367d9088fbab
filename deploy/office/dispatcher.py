"""Emptying the outbox without ever making the office wait, and gathering a recipient's repeats into one message."""

import hashlib
import itertools
import math
import sqlite3
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from deploy.office.delivery import deliver, fingerprint
from deploy.office.invitations import illustrated
from deploy.office.mail import Failure, Letter
from deploy.office.settings import OfficeSettings
from deploy.site.folder import Site
from knowledge.receiving.outbox import Message, Outbox
from knowledge.storage.database import transaction

AT_ONCE, WITHIN_S = 5, 1800.0
"""So many letters of one kind go to one recipient without a pause."""
FIRST_PAUSE_S, LONGEST_GATHERING_S = 60.0, 300.0
LATE_AFTER_S = 600.0
MOST_TITLES = 3
LONGEST_PAUSE_S, LONGEST_URGENT_PAUSE_S = 30.0, 4.0
MOST_AT_ONCE = 8
CLOSING_S = 5.0


class Pace:
    """Lets a stream of messages of one kind pile up for a while, so that they go as one."""

    def __init__(self) -> None:
        self._sent: defaultdict[tuple[str, str], list[float]] = defaultdict(list)

    def note(self, message: Message, t: float) -> None:
        self._sent[message.recipient, message.kind].append(t)
        for key in [key for key, times in self._sent.items() if t - times[-1] > WITHIN_S]:
            del self._sent[key]
        del self._sent[message.recipient, message.kind][: -2 * AT_ONCE]

    def allows(self, message: Message, t: float) -> bool:
        lately = [at for at in self._sent.get((message.recipient, message.kind), ()) if t - at < WITHIN_S]
        if not message.kind or len(lately) < AT_ONCE:
            return True
        return bool(t - lately[-1] >= min(LONGEST_GATHERING_S, FIRST_PAUSE_S * 2 ** (len(lately) - AT_ONCE)))

    def next_of(self, queue: Sequence[Message], t: float) -> list[Message]:
        """The oldest that may go, with the others of its kind. None overtakes an earlier one about the same visit."""
        first_about = {message.visit: message.id for message in reversed(queue)}
        free = [message for message in queue if message.visit is None or first_about[message.visit] == message.id]
        first = next((message for message in free if self.allows(message, t)), None)
        return [message for message in free if first and (message is first or "" != message.kind == first.kind)]


def letter_of(messages: Sequence[Message], site: Site, now: datetime) -> Letter:
    titles = list(dict.fromkeys(message.title for message in messages))
    title = "; ".join(titles[:MOST_TITLES])
    if len(messages) > min(len(titles), MOST_TITLES):
        title = site.phrase("message.gathered", title=title, count=len(messages))
    parts = [
        site.phrase("message.repeated", text=text, count=count) if count > 1 else text
        for text, count in Counter(message.text for message in messages).items()
    ]
    if now.timestamp() - messages[0].made > LATE_AFTER_S:
        written = datetime.fromtimestamp(messages[0].made, now.tzinfo)
        parts.append(site.phrase("message.delayed", time=written))
    identity = hashlib.sha256(repr([(one.made, one.recipient, one.text) for one in messages]).encode()).hexdigest()[:32]
    letter = Letter(title, "\n\n".join(parts), messages[0].urgent, identity)
    return illustrated(letter, messages[0], site) if messages[0].details else letter


@dataclass(frozen=True)
class Receipt:
    """How one try ended."""

    messages: tuple[Message, ...]
    failure: Failure | None

    @property
    def is_final(self) -> bool:
        """Of an urgent alert, a copy is better than none."""
        failure = self.failure
        return not failure or failure.permanent or (failure.may_have_arrived and not self.messages[0].urgent)


class _Try(threading.Thread):
    """A daemon, since a server may take ten minutes to answer."""

    def __init__(self, messages: Iterable[Message], letter: Letter, settings: OfficeSettings) -> None:
        super().__init__(daemon=True)
        self.messages, self.letter, self._settings = tuple(messages), letter, settings
        self.failure: Failure | None = None
        self.start()

    def run(self) -> None:
        try:
            self.failure = deliver(self.messages[0].recipient, self._settings, self.letter)
        except Exception as error:
            self.failure = Failure(f"sending failed with a {type(error).__name__}")


class Dispatcher:
    """One letter at a time to each recipient, in order, so that one who is down holds up no other.

    Urgent alerts wait for nothing. While the database cannot be used, it goes on from what it has in memory.
    """

    def __init__(self, database: Connection, site: Site, holds_lease: Callable[[], bool]) -> None:
        self._database, self._outbox, self._site = database, Outbox(database), site
        self._holds_lease, self._read_under_lease = holds_lease, False
        """Without the server's lease, another desk may have taken over any message that the server has a copy of."""
        self.queue: list[Message] = []
        """What is still to be accepted. Those that could not be stored have ids below zero."""
        self._unstored_ids = itertools.count(-1, -1)
        self._unfiled: list[Receipt] = []
        self._withdrawn: list[Message] = []
        self._tries: dict[str | int, _Try] = {}
        self._paused_until: dict[str | int, float] = {}
        self._pace = Pace()

    @property
    def has_receipts(self) -> bool:
        return not all(one.is_alive() for one in self._tries.values())

    def post(self, messages: list[Message]) -> list[Message]:
        """Queue alerts, and return them with their ids. One that is asked for again while it waits stays one."""
        words = {(one.subject, one.title, one.text) for one in messages if one.subject and not one.urgent}
        if waiting := [one for one in self.queue if (one.subject, one.title, one.text) in words]:
            return waiting
        try:
            with transaction(self._database):
                messages = [self._outbox.post(message) for message in messages]
        except sqlite3.Error:
            messages = [replace(message, id=next(self._unstored_ids)) for message in messages]
        subjects = {message.subject for message in messages} - {""}
        self._withdraw([one for one in self.queue if one.subject in subjects])
        self.queue += messages
        return messages

    def withdraw(self, ended: Set[str]) -> None:
        """Take back the alerts whose subject has no line but these."""
        self._withdraw([one for one in self.queue if one.subject and set(one.subject.splitlines()) <= ended])

    def collect(self, t: float, now: datetime) -> list[Receipt]:
        """The tries that have ended since the last call."""
        receipts = []
        for lane, ended in [(lane, one) for lane, one in self._tries.items() if not one.is_alive()]:
            del self._tries[lane]
            receipts.append(receipt := Receipt(ended.messages, ended.failure))
            self._settle(lane, receipt, t)
        is_leased, self._read_under_lease = self._holds_lease(), False
        with suppress(sqlite3.Error):
            self._file()
            unstored = [one for one in self.queue if one.id < 0 and (one.until or math.inf) >= now.timestamp()]
            self.queue = self._outbox.pending(now.timestamp()) + unstored
            self._read_under_lease = is_leased
        return receipts

    def dispatch(self, t: float, now: datetime) -> list[threading.Thread]:
        """Start every try that is due, and return them."""
        lanes: dict[str | int, list[Message]] = {}
        is_leased = self._read_under_lease and self._holds_lease()
        mine = (one for one in self.queue if is_leased or one.urgent or not one.copied)
        for message in sorted(mine, key=lambda one: (not one.urgent, bool(one.details))):
            lanes.setdefault(message.id if message.urgent else message.recipient, []).append(message)
        self._paused_until = {lane: until for lane, until in self._paused_until.items() if until > t}
        started: list[threading.Thread] = []
        for lane, queue in lanes.items():
            # Staff must not wait for a turn behind hosts whose server hangs.
            has_turn = not queue[0].host or len(self._tries) < MOST_AT_ONCE
            is_free = has_turn and lane not in self._tries and lane not in self._paused_until
            if is_free and (batch := queue if queue[0].urgent else self._pace.next_of(queue, t)):
                self._tries[lane] = _Try(batch, letter_of(batch, self._site, now), self._site.table(OfficeSettings))
                started.append(self._tries[lane])
        return started

    def close(self, now: datetime) -> None:
        """Send what can go in a few seconds, with no pauses. What a server already holds is not sent again."""
        deadline, self._paused_until, self._pace = time.monotonic() + CLOSING_S, {}, Pace()
        self.collect(0.0, now)
        while (self.dispatch(0.0, now) or self._tries) and time.monotonic() < deadline:
            time.sleep(0.01)
            self.collect(0.0, now)
        for unanswered in self._tries.values():
            if unanswered.letter.handed_over.is_set():
                self._withdraw(list(unanswered.messages))
        with suppress(sqlite3.Error):
            self._file()

    def _settle(self, lane: str | int, receipt: Receipt, t: float) -> None:
        first, ids = receipt.messages[0], {message.id for message in receipt.messages}
        self._unfiled.append(receipt)
        if receipt.is_final:
            self.queue = [one for one in self.queue if one.id not in ids]
            self._pace.note(first, t)
        else:
            self.queue = [replace(one, tries=one.tries + 1) if one.id in ids else one for one in self.queue]
            longest = LONGEST_URGENT_PAUSE_S if first.urgent else LONGEST_PAUSE_S
            self._paused_until[lane] = t + min(longest, 2.0 ** min(first.tries, 10))

    def _withdraw(self, messages: list[Message]) -> None:
        self.queue = [one for one in self.queue if one.id not in {message.id for message in messages}]
        self._withdrawn += messages

    def _file(self) -> None:
        """Until this has worked the outbox is not read again, or what was sent would go twice."""
        with transaction(self._database):
            if self._withdrawn:
                self._outbox.remove(self._withdrawn)
            for receipt in self._unfiled:
                failure, address = (
                    receipt.failure,
                    fingerprint(receipt.messages[0].recipient, self._site.table(OfficeSettings)),
                )
                if receipt.is_final:
                    self._outbox.remove(receipt.messages)
                if failure is None:
                    self._outbox.forget_refusal(address)
                elif failure.permanent:
                    self._outbox.note_refusal(address, failure.cause)
                else:
                    self._outbox.note_failure(receipt.messages, failure.cause)
        self._unfiled, self._withdrawn = [], []
