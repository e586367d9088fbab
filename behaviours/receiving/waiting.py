"""Looking after those who wait: reminding their host, and handing them over to staff."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import UNCONFIRMED, Alert, HostUnreached, Remind
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.receiving.guests import WAITING, Guest, keep_guests
from knowledge.reasons.facts import Fact

FIVE_MINUTES_S = 300.0
GONE_AFTER_MIN = 3.0
TELL_WITHIN_S, TELL_WITHIN_HALTED_S = 60.0, 10.0
"""An answer that the robot has not passed on by then goes to staff."""
ALERT_LASTS_S = 3600.0
AT_ONCE, WITHIN_S = 3, 1800.0
"""After so many messages of one kind about one host, the next waits and stands for all who need it by then."""
MOST_LISTED = 20

_IN_HAND: Key[dict[int, Guest]] = Key("guests in hand", dict[int, Guest], {}, personal=True)
"""By node: the guest whom it is seeing to, as they were when it began."""
_ALONG: Key[dict[int, tuple[int, ...]]] = Key("visits in hand", dict[int, tuple[int, ...]], {}, personal=True)
"""By node: all the visits that it is seeing to at once."""
_CHASED: Key[dict[str, tuple[float, ...]]] = Key("chased lately", dict[str, tuple[float, ...]], {})
"""By kind of message and host: when the last few went."""

Need = Callable[[Guest, Desk], Iterator[Fact]]
"""The facts that all hold when something has to be done for a guest. Most guests fail at the first."""


def _waited(guest: Guest, desk: Desk, limit_min: float) -> Fact:
    return Fact("time kept waiting", round((desk.t - guest.since) / 60, 2), "at least", limit_min, "min", guest.person)


def _open(guest: Guest) -> Fact:
    return Fact("host or staff have taken over", guest.settled or guest.answer is not None, "is", False)


def _rested(kind: str, guest: Guest, desk: Desk) -> Fact:
    times, pause_s = desk.board[_CHASED].get(f"{kind} {guest.host}", ()), 60 * desk.config.reception.remind_after_min
    too_soon = len(times) == AT_ONCE and desk.t - times[0] < WITHIN_S and desk.t - times[-1] < pause_s
    return Fact("chased several times lately", too_soon, "is", False)


def in_lobby(guest: Guest) -> Fact:
    return Fact("visitor may still be in the lobby", guest.unseen_since is None, person=guest.person)


def unreachable(guest: Guest, desk: Desk) -> Iterator[Fact]:
    yield Fact("host has an address", guest.host_told, "is", False)
    yield from (_open(guest), _rested("no_address", guest, desk))


def declined(guest: Guest, desk: Desk) -> Iterator[Fact]:
    yield Fact("host's answer", guest.answer or "none", "is", "cannot come")


def answered(guest: Guest, desk: Desk) -> Iterator[Fact]:
    yield Fact("host has answered", guest.answer in ("coming", "five minutes"))


def untold(guest: Guest, desk: Desk) -> Iterator[Fact]:
    limit_s = TELL_WITHIN_S if desk.board[HALTED_BY] is None else TELL_WITHIN_HALTED_S
    given_up = guest.news is None or desk.t - guest.news_at >= limit_s
    yield Fact("answer may not have been heard", guest.owed is not None and given_up)


def long_wait(guest: Guest, desk: Desk) -> Iterator[Fact]:
    yield _waited(guest, desk, desk.config.reception.staff_after_min)
    yield from (in_lobby(guest), _open(guest), _rested("long_wait", guest, desk))


def fetched(guest: Guest, desk: Desk) -> Iterator[Fact]:
    limit = desk.config.reception.staff_after_min
    unseen = 0.0 if guest.unseen_since is None else round((desk.t - guest.unseen_since) / 60, 2)
    yield Fact("time out of the lobby", unseen, "at least", min(limit, GONE_AFTER_MIN), "min", guest.person)
    yield from (_waited(guest, desk, limit), _open(guest))


def unreminded(guest: Guest, desk: Desk) -> Iterator[Fact]:
    yield _waited(guest, desk, desk.config.reception.remind_after_min)
    yield from (Fact("host reminded", guest.reminded, "is", False), _open(guest), _rested("reminder", guest, desk))


def _having(need: Need, desk: Desk) -> list[Guest]:
    return [guest for guest in desk.board[WAITING] if all(fact.holds for fact in need(guest, desk))]


class IsAnyGuest(Condition):
    """This holds for one of those who are waiting."""

    def __init__(self, desk: Desk, name: str, need: Need) -> None:
        super().__init__(desk, name)
        self.need = need

    def check(self) -> bool:
        if not self.board[WAITING]:
            return self.holds(Fact("visitors waiting for a host", 0, "at least", 1))
        # One check stands for them all, since a conference may have a hundred waiting.
        guest = next(iter(_having(self.need, self.desk)), self.board[WAITING][0])
        return self.holds(*self.need(guest, self.desk))


class ForGuest(Action):
    """Sees to the first guest who has the need that its condition found, and to those who share it with them."""

    need: Need

    def is_shared(self, first: Guest, other: Guest) -> bool:
        return first.host == other.host

    @property
    def guest(self) -> Guest:
        return self.board[_IN_HAND][self.index]

    @property
    def visits(self) -> tuple[int, ...]:
        return self.board[_ALONG].get(self.index, (self.guest.visit,))

    @property
    def guests(self) -> list[Guest]:
        """Those in hand who still have the need."""
        in_need, visits = _having(self.need, self.desk), self.visits
        return [guest for guest in in_need if guest.visit in visits and self.is_shared(self.guest, guest)]

    def begin(self) -> None:
        # In a what-if the condition may hold though nobody has the need. It has then weighed the first of all.
        first, *others = _having(self.need, self.desk) or self.board[WAITING][:1]
        along = (first.visit, *(other.visit for other in others if self.is_shared(first, other)))
        self.board[_IN_HAND] = {**self.board[_IN_HAND], self.index: first}
        self.board[_ALONG] = {**self.board[_ALONG], self.index: along}
        super().begin()

    def end(self) -> None:
        self.board[_IN_HAND] = {node: guest for node, guest in self.board[_IN_HAND].items() if node != self.index}
        self.board[_ALONG] = {node: visits for node, visits in self.board[_ALONG].items() if node != self.index}

    def whom(self) -> int | None:
        return self.guest.person

    def amend(self, **changes: Any) -> None:
        """Change those in hand who still have the need."""
        changes |= {"news_at": self.desk.t} if changes.get("news") else {}
        visits = {guest.visit for guest in self.guests}
        guests = [replace(one, **changes) if one.visit in visits else one for one in self.board[WAITING]]
        keep_guests(self.board, guests, self.desk.t)


class Chase(ForGuest):
    """Send one message about some guests, until the office has taken it, and then note that."""

    message: str

    @abstractmethod
    def command(self) -> Alert | Remind: ...

    @abstractmethod
    def sent(self, *, arrived: bool) -> None: ...

    def act(self) -> Status:
        if not (self.hold and self.hold.outcome and self.hold.outcome.ok):
            return self.keep(self.command())
        self.sent(arrived=self.hold.outcome.detail != UNCONFIRMED)
        t, key = self.desk.t, f"{self.message} {self.guest.host}"
        lately = {other: times for other, times in self.board[_CHASED].items() if t - times[-1] < WITHIN_S}
        self.board[_CHASED] = lately | {key: (*lately.get(key, ()), t)[-AT_ONCE:]}
        return Status.SUCCESS


class RemindHost(Chase):
    """Send the host one reminder."""

    decision, message = "remind host", "reminder"
    need = staticmethod(unreminded)

    def command(self) -> Remind:
        return Remind(self.visits[0], self.visits[1:], any(guest.unseen_since is None for guest in self.guests))

    def sent(self, *, arrived: bool) -> None:
        self.amend(reminded=True, news="waiting" if arrived else "waiting_untold")


class HandToStaff(Chase):
    """Ask staff to see to the visitor."""

    decision = "hand over to staff"

    def __init__(self, desk: Desk, need: Need, message: str) -> None:
        super().__init__(desk)
        self.need, self.message = need, message

    def text(self) -> str:
        return self.desk.phrase(f"message.{self.message}_text")

    def command(self) -> Alert:
        phrase, guests = self.desk.phrase, self.guests or [self.guest]
        which = [phrase("message.visit", number=one.visit, time=one.arrived) for one in guests[:MOST_LISTED]]
        which += [phrase("message.more_visits", count=len(guests) - MOST_LISTED)] if guests[MOST_LISTED:] else []
        title, text = phrase(f"message.{self.message}", host=self.guest.host), " ".join([self.text(), *which])
        return Alert(title, text, visits=self.visits, lasts_s=ALERT_LASTS_S, confirm=True)

    def sent(self, *, arrived: bool) -> None:
        self.amend(answer=None, owed=None, settled=True, news=self.message if arrived else f"{self.message}_untold")


class HaveHostFound(HandToStaff):
    """Ask staff to find a host who has no address, or whose message has not arrived."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, unreachable, "no_address")

    def is_shared(self, first: Guest, other: Guest) -> bool:
        return (first.host, first.why) == (other.host, other.why)

    def text(self) -> str:
        return self.desk.phrase("message.unreached_text", why=self.guest.why) if self.guest.why else super().text()

    def command(self) -> Alert:
        return replace(super().command(), subject="\n".join(map(HostUnreached.subject, self.visits)), once=True)

    def sent(self, *, arrived: bool) -> None:
        # Staff may answer for the host, so the guest is kept until the wait grows long.
        news = "unreached_untold" if not arrived else "unreached" if self.guest.why else None
        self.amend(host_told=True, news=news)


class HaveAnswerPassedOn(HandToStaff):
    """Give staff an answer that the visitor may not have heard."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, untold, "pass_on")

    def is_shared(self, first: Guest, other: Guest) -> bool:
        return (first.host, first.owed) == (other.host, other.owed)

    def text(self) -> str:
        news = self.desk.config.phrase(f"news.{str(self.guest.owed).replace(' ', '_')}", host=self.guest.host)
        return self.desk.phrase("message.pass_on_text", news=news)

    def sent(self, *, arrived: bool) -> None:
        self.amend(owed=None)


class NoteHostAnswer(ForGuest):
    """Make the answer news for the visitor. Five minutes starts their wait afresh from then."""

    need = staticmethod(answered)

    def is_shared(self, first: Guest, other: Guest) -> bool:
        return first.is_with(other) and first.answer == other.answer

    def act(self) -> Status:
        answer, since = self.guest.answer, max(self.guest.since, self.desk.t + FIVE_MINUTES_S)
        news, settled = str(answer).replace(" ", "_"), answer == "coming"
        self.amend(answer=None, owed=answer, news=news, since=since, host_told=True, reminded=False, settled=settled)
        return Status.SUCCESS


class TakeAsFetched(ForGuest):
    """Stop looking after someone who has left the lobby. Most hosts come down without answering."""

    need = staticmethod(fetched)

    def act(self) -> Status:
        self.amend(settled=True, news=None)
        return Status.SUCCESS
