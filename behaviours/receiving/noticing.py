"""Bringing what concerns the desk from the inbox to the blackboard, and telling staff of the office's troubles."""

from dataclasses import replace

from py_trees.common import Status

from behaviours.board import Board, Key
from behaviours.commands.office import (
    Alert,
    CheckedIn,
    CheckedOut,
    HostReplied,
    HostUnreached,
    LeaverFound,
    LookedUp,
    OfficeTrouble,
)
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Facts, condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.people import FORGET_AFTER_S, SERVING, VISITORS
from behaviours.perceiving.speech import VISITOR_SPEAKING
from behaviours.receiving.greeting import ASKED_TO_WAIT, GREETED
from behaviours.receiving.guests import FORMER, WAITING, Guest
from behaviours.receiving.visit import VISIT, Purpose, Touched, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Claim
from perception.percepts.objects import CodeShown
from perception.percepts.speech import Heard

OFFICE_TROUBLE = Key("office trouble", str, "")
_REPORTED_TROUBLE = Key("office trouble reported", str, "")
"""Both have a line for each trouble."""
UNDELIVERED: Key[tuple[HostUnreached, ...]] = Key("undelivered", tuple[HostUnreached, ...], ())
"""Messages that were refused, and concern no waiting guest."""


def note_troubles(board: Board, text: str) -> None:
    """One that has ended is reported afresh if it comes back."""
    board[OFFICE_TROUBLE] = text
    board[_REPORTED_TROUBLE] = "\n".join(line for line in text.splitlines() if line not in _unreported(board))


def _unreported(board: Board) -> list[str]:
    reported = board[_REPORTED_TROUBLE].splitlines()
    return [line for line in board[OFFICE_TROUBLE].splitlines() if line not in reported]


@condition
def is_office_in_trouble(desk: Desk) -> Facts:
    """A file is broken or stale, or messages are stuck, and staff have not been told of it."""
    in_trouble = bool(desk.board[OFFICE_TROUBLE])
    return (
        Fact("trouble with files or messages", in_trouble),
        Fact("already reported", in_trouble and not _unreported(desk.board), "is", False),
    )


class ReportOfficeTrouble(Action):
    """Tell staff once of each thing that is wrong. Those that begin together make one alert."""

    decision = "report trouble"

    def act(self) -> Status:
        # The office takes an unsent alert back by this subject, once the trouble is over.
        text = "\n".join(_unreported(self.board))
        alert = Alert(self.desk.phrase("message.office"), text, subject=text, once=True)
        if self.hold and self.desk.received(OfficeTrouble):
            self.send(alert)
        status = self.run(alert)
        if status is Status.SUCCESS:
            self.board[_REPORTED_TROUBLE] = self.board[OFFICE_TROUBLE]
        return status


@condition
def is_message_undelivered(desk: Desk) -> Fact:
    """A host's address has refused a message about a delivery, or about a visitor who is no longer waiting."""
    return Fact("a message was refused", bool(desk.board[UNDELIVERED]))


class ReportUndelivered(Action):
    """Ask staff to find that host."""

    decision = "report trouble"

    def act(self) -> Status:
        if not self.board[UNDELIVERED]:
            return Status.SUCCESS
        failed, phrase = self.board[UNDELIVERED][0], self.desk.phrase
        title = phrase(f"message.{'unreached' if failed.visit else 'parcel_unreached'}", host=failed.host)
        if not self.has_succeeded:
            return self.keep(Alert(title, phrase("message.unreached_text", why=failed.why)))
        same = failed.why, failed.visit is None
        self.board[UNDELIVERED] = tuple(one for one in self.board[UNDELIVERED] if (one.why, one.visit is None) != same)
        return Status.SUCCESS


class ForgetTheGone(Action):
    """Drop what is remembered about people who have left the desk, so that they are greeted if they come back."""

    def act(self) -> Status:
        t, serving = self.desk.t, self.board[SERVING]
        near = {
            id_
            for id_, visitor in self.board[VISITORS].items()
            if id_ == serving or t - (visitor.engaged_at or visitor.seen_at) < FORGET_AFTER_S
        }
        for key in (GREETED, ASKED_TO_WAIT):
            self.board[key] = tuple(id_ for id_ in self.board[key] if id_ in near)
        return Status.RUNNING


class NoticeVisitor(VisitLeaf, Action):
    """Take any word, touch or code held up to the camera as a sign of life."""

    def act(self) -> Status:
        serving = self.board[SERVING]
        for heard in self.desk.received(Heard):
            if serving is None or heard.person in (None, serving):
                self._note(None, typing=heard.is_typed)
        if self.desk.received(Touched):
            self._note(self.desk.t + self.desk.config.reception.silence_s, typing=True)
        elif self.desk.received(CodeShown):
            self.board.amend(VISIT, active_at=self.desk.t)
        if (visit := self.board[VISIT]) and visit.unspoken and self.board[HALTED_BY] is None:
            self.board.amend(VISIT, asked_at=None, unspoken=False)
        elif visit and visit.asked_at is not None and self._is_anyone_talking():
            self.board.amend(VISIT, asked_at=self.desk.t)
        return Status.RUNNING

    def _is_anyone_talking(self) -> bool:
        """Their time to answer counts from the end of the robot's last words, and does not run out during theirs."""
        return self.board[VISITOR_SPEAKING] or self.desk.arbiter.owner("voice") is not None

    def _note(self, read_until: float | None, *, typing: bool) -> None:
        """A touch keeps the end of an errand up for longer. Once that has gone, whoever comes is someone new."""
        if visit := self.board[VISIT]:
            t, clears_at = self.desk.t, visit.clears_at
            clears_at = read_until if clears_at is not None and t < clears_at else clears_at
            self.board.amend(VISIT, active_at=t, typing=typing, closes_at=None, clears_at=clears_at)


class HearOffice(VisitLeaf, Action):
    """Note what the office has found and logged, and what hosts have answered."""

    def act(self) -> Status:
        for message in self.desk.inbox:
            match message:
                case LookedUp(claim, finding) if self._was_asked(claim, "check_in", "delivery"):
                    self.board.amend(VISIT, finding=finding)
                case LeaverFound(claim, finding, id_) if self._was_asked(claim, "leaving", "returning"):
                    # A yes counts only once the name is being read back.
                    self.board.amend(VISIT, finding=finding, leaver=id_, confirmed=False, question="leaver")
                case CheckedIn():
                    self._take_up(message)
                case HostReplied():
                    self._note_answer(message)
                case HostUnreached():
                    self._note_unreached(message)
                case CheckedOut(id_):
                    for key in (WAITING, FORMER):
                        self.board[key] = tuple(guest for guest in self.board[key] if guest.visit != id_)
                case OfficeTrouble(text):
                    note_troubles(self.board, text)
        return Status.RUNNING

    def _was_asked(self, claim: Claim, *purposes: Purpose) -> bool:
        visit = self.board[VISIT]
        return bool(visit and visit.claim == claim and visit.purpose in purposes)

    def _guest(self, visit: int | None, key: Key[tuple[Guest, ...]] = WAITING) -> Guest | None:
        return next((guest for guest in self.board[key] if guest.visit == visit), None)

    def _add(self, guest: Guest) -> None:
        self.board[FORMER] = tuple(one for one in self.board[FORMER] if one.visit != guest.visit)
        self.board[WAITING] += (guest,)

    def _take_up(self, logged: CheckedIn) -> None:
        visit, person, party, language = self.board[VISIT], None, None, ""
        if visit and visit.confirmed and visit.finding == logged.match:
            together = tuple(dict.fromkeys((*(visit.logged if visit.group else ()), logged.visit)))
            self.board.amend(VISIT, host_told=logged.host_told, staff_told=logged.staff_reachable, logged=together)
            person, party, language = self.board[SERVING], together[0], self.desk.language
        if not self._guest(logged.visit):
            since, arrived = round(self.desk.t + logged.due_in_s, 2), logged.arrived or f"{self.desk.now:%-H:%M}"
            guest = Guest(logged.visit, logged.host, since, person, logged.host_told or logged.sought)
            room = logged.match.room if logged.match and logged.match.due else ""
            self._add(
                replace(
                    guest,
                    reminded=not logged.host_told,
                    arrived=arrived,
                    party=party,
                    why=logged.why,
                    room=room,
                    language=language,
                )
            )

    def _note_answer(self, reply: HostReplied) -> None:
        """It holds for the whole party, also when they are no longer being looked after."""
        t, guest = self.desk.t, self._guest(reply.visit) or self._guest(reply.visit, FORMER)
        if guest is None and reply.host:
            self._add(guest := Guest(reply.visit, reply.host, t, None, True, settled=True, arrived=reply.arrived))
        if guest is None:
            return
        for former in filter(guest.is_with, self.board[FORMER]):
            self._add(former)
        self.board[WAITING] = tuple(
            replace(one, answer=reply.answer, changed=one.settled, news=None, owed=None) if guest.is_with(one) else one
            for one in self.board[WAITING]
        )

    def _note_unreached(self, failed: HostUnreached) -> None:
        guest = self._guest(failed.visit)
        if guest and not guest.settled and not guest.answer:
            if guest.why != failed.why:
                unreached = replace(guest, host_told=False, why=failed.why, reminded=guest.reminded or failed.for_good)
                self.board[WAITING] = tuple(unreached if one is guest else one for one in self.board[WAITING])
        elif failed.for_good and failed not in self.board[UNDELIVERED]:
            self.board[UNDELIVERED] += (failed,)
