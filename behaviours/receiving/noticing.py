"""Bringing what concerns the desk from the inbox to the blackboard."""

from dataclasses import replace

from py_trees.common import Status

from behaviours.commands.office import CheckedIn, CheckedOut, HostReplied, LookedUp, OfficeTrouble
from behaviours.leaves.action import Action
from behaviours.perceiving.people import FORGET_AFTER_S, SERVING, VISITORS
from behaviours.perceiving.speech import UTTERANCES, Utterance
from behaviours.receiving.greeting import ASKED_TO_WAIT, GREETED, NEXT
from behaviours.receiving.office_health import OFFICE_TROUBLE
from behaviours.receiving.visit import VISIT, Touched, VisitLeaf
from behaviours.receiving.waiting import WAITING, Guest
from perception.percepts.codes import CodeShown
from perception.percepts.speech import Heard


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
        self.board.clear(NEXT)
        return Status.RUNNING


class NoticeVisitor(VisitLeaf, Action):
    """Take a code held up to the camera as if it were typed, and any word or touch as a sign of life."""

    def act(self) -> Status:
        t, serving = self.desk.t, self.board[SERVING]
        codes = [Heard(shown.code, "kiosk") for shown in self.desk.received(CodeShown)]
        if codes:
            self.board[UTTERANCES] += tuple(Utterance(heard, t, serving) for heard in codes)
        for heard in self.desk.received(Heard):
            if serving is None or heard.person in (None, serving):
                self.board.amend(VISIT, active_at=t, typing=heard.is_typed)
        if self.desk.received(Touched):
            self.board.amend(VISIT, active_at=t, typing=True)
        elif codes:
            self.board.amend(VISIT, active_at=t)
        return Status.RUNNING


class HearOffice(VisitLeaf, Action):
    """Note what the office has found and logged, and what hosts have answered."""

    def act(self) -> Status:
        t, visit = self.desk.t, self.board[VISIT]
        guests = {guest.visit: guest for guest in self.board[WAITING]}
        for message in self.desk.inbox:
            match message:
                case LookedUp(claim, finding) if visit and visit.claim == claim:
                    self.board.amend(VISIT, finding=finding)
                case CheckedIn(id_, host, host_told, due_in_s, match):
                    is_here = visit and visit.confirmed and visit.finding == match
                    if is_here:
                        self.board.amend(VISIT, host_told=host_told)
                    person = self.board[SERVING] if is_here else None
                    guests.setdefault(id_, Guest(id_, host, round(t + due_in_s, 2), person, host_told))
                case HostReplied(id_, answer) if id_ in guests:
                    guests[id_] = replace(guests[id_], answer=answer)
                case CheckedOut(id_):
                    guests.pop(id_, None)
                case OfficeTrouble(text):
                    self.board[OFFICE_TROUBLE] = text
        self.board[WAITING] = tuple(guests.values())
        return Status.RUNNING
