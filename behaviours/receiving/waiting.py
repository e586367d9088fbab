"""Looking after those who have checked in, until their host comes. Nothing here holds a visitor's name."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.notifier import Alert
from behaviours.commands.office import Remind
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.perceiving.people import SERVING
from behaviours.receiving.telling import Tell
from behaviours.receiving.visit import VISIT
from knowledge.desk.visits import Answer
from knowledge.reasons.facts import Fact

FIVE_MINUTES_S = 300.0


@dataclass(frozen=True)
class Guest:
    visit: int
    host: str
    since: float
    """From when they count as kept waiting."""
    person: int | None
    host_told: bool
    answer: Answer | None = None
    """The host's, until it has been acted on."""
    reminded: bool = False
    news: str | None = None
    """The phrase that they have yet to hear."""
    settled: bool = False
    """Their host or staff have taken over, so they are forgotten once they have had the news."""


WAITING: Key[tuple[Guest, ...]] = Key("waiting for their host", tuple[Guest, ...], (), personal=True)
_IN_HAND: Key[dict[int, Guest]] = Key("guests in hand", dict[int, Guest], {}, personal=True)
"""By node: the guest whom it is seeing to, as they were when it began."""

Need = Callable[[Guest, Desk], tuple[Fact, ...]]
"""The facts that all hold when something has to be done for a guest."""


def _waited(guest: Guest, desk: Desk, limit_min: float) -> Fact:
    return Fact("time kept waiting", round((desk.t - guest.since) / 60, 2), "at least", limit_min, "min", guest.person)


def _open(guest: Guest) -> Fact:
    return Fact("host or staff have taken over", guest.settled, "is", False)


def unreachable(guest: Guest, desk: Desk) -> tuple[Fact, ...]:
    return Fact("host has an address", guest.host_told, "is", False), _open(guest)


def declined(guest: Guest, desk: Desk) -> tuple[Fact, ...]:
    return (Fact("host's answer", guest.answer or "none", "is", "cannot come"),)


def answered(guest: Guest, desk: Desk) -> tuple[Fact, ...]:
    return (Fact("host has answered", guest.answer is not None),)


def long_wait(guest: Guest, desk: Desk) -> tuple[Fact, ...]:
    return _waited(guest, desk, desk.policy.reception.staff_after_min), _open(guest)


def unreminded(guest: Guest, desk: Desk) -> tuple[Fact, ...]:
    limit = desk.policy.reception.remind_after_min
    return _waited(guest, desk, limit), Fact("host reminded", guest.reminded, "is", False), _open(guest)


def has_news(guest: Guest, desk: Desk) -> tuple[Fact, ...]:
    """Another visitor's turn is not interrupted, and their screen shows nothing of it."""
    visit = desk.board[VISIT]
    theirs = visit and visit.checked_in and visit.checked_in.host == guest.host and visit.purpose == "nothing"
    return Fact("news for a waiting visitor", guest.news is not None), Fact("free to speak", bool(not visit or theirs))


class IsAnyGuest(Condition):
    """This holds for one of those who are waiting."""

    def __init__(self, desk: Desk, name: str, need: Need) -> None:
        super().__init__(desk, name)
        self.need = need

    def check(self) -> bool:
        if not self.board[WAITING]:
            return self.holds(Fact("visitors waiting for a host", 0, "at least", 1))
        needs = [self.need(guest, self.desk) for guest in self.board[WAITING]]
        # One check stands for them all, since a conference may have a hundred waiting.
        return self.holds(*next((facts for facts in needs if all(fact.holds for fact in facts)), needs[0]))


class ForGuest(Action):
    """Sees to the first guest who has the need that its condition found, whoever comes to have it meanwhile."""

    need: Need

    @property
    def guests(self) -> list[Guest]:
        return [guest for guest in self.board[WAITING] if all(fact.holds for fact in self.need(guest, self.desk))]

    @property
    def guest(self) -> Guest:
        return self.board[_IN_HAND][self.index]

    def begin(self) -> None:
        # In a what-if the condition may hold though nobody has the need. It has then weighed the first of all.
        self.board[_IN_HAND] = {**self.board[_IN_HAND], self.index: [*self.guests, *self.board[WAITING]][0]}
        super().begin()

    def end(self) -> None:
        self.board[_IN_HAND] = {node: guest for node, guest in self.board[_IN_HAND].items() if node != self.index}

    def whom(self) -> int | None:
        return self.guest.person

    def amend(self, guest: Guest, **changes: Any) -> None:
        guests = (replace(one, **changes) if one.visit == guest.visit else one for one in self.board[WAITING])
        self.board[WAITING] = tuple(one for one in guests if one.news or one.answer or not one.settled)


class Chase(ForGuest):
    """Send one message about a guest, until the office has taken it, and then note that."""

    @abstractmethod
    def command(self, guest: Guest) -> Alert | Remind: ...

    @abstractmethod
    def sent(self, guest: Guest) -> None: ...

    def act(self) -> Status:
        if not self.has_succeeded:
            return self.keep(self.command(self.guest))
        self.sent(self.guest)
        return Status.SUCCESS


class HandToStaff(Chase):
    """Ask staff to see to the visitor."""

    decision = "hand over to staff"

    def __init__(self, desk: Desk, need: Need, message: str, news: str | None) -> None:
        super().__init__(desk)
        self.need, self.message, self.news = need, message, news

    def command(self, guest: Guest) -> Alert:
        phrase = self.desk.phrase
        return Alert(phrase(f"message.{self.message}", host=guest.host), phrase(f"message.{self.message}_text"))

    def sent(self, guest: Guest) -> None:
        # Staff may answer for a host who has no address, so that guest is kept until the wait grows long.
        self.amend(guest, host_told=True, reminded=True, answer=None, news=self.news, settled=bool(self.news))


class RemindHost(Chase):
    """Send the host one reminder."""

    decision = "remind host"
    need = staticmethod(unreminded)

    def command(self, guest: Guest) -> Remind:
        return Remind(guest.visit)

    def sent(self, guest: Guest) -> None:
        self.amend(guest, reminded=True, news="waiting")


class NoteHostAnswer(ForGuest):
    """Make the answer news for the visitor. Five minutes starts their wait afresh from then."""

    need = staticmethod(answered)

    def act(self) -> Status:
        guest = self.guest
        since, news = max(guest.since, self.desk.t + FIVE_MINUTES_S), str(guest.answer).replace(" ", "_")
        self.amend(guest, answer=None, news=news, since=since, reminded=False, settled=guest.answer == "coming")
        return Status.SUCCESS


class PassOnNews(ForGuest, Tell):
    """Tell the lobby what a host has answered, or that they are being chased. A party hears it once."""

    decision = "pass on news"
    need = staticmethod(has_news)

    def whom(self) -> int | None:
        return ForGuest.whom(self) if self.board[VISIT] is None else self.board[SERVING]

    def words(self) -> str:
        return self.desk.phrase(f"news.{self.guest.news}", host=self.guest.host)

    def told(self) -> None:
        for guest in self.guests:
            if (guest.host, guest.news) == (self.guest.host, self.guest.news):
                self.amend(guest, news=None)
