"""Asking for the badge back, at a site that hands them out."""

from typing import Literal

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import CheckedOut
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.nonverbal.opening import is_between_steps
from behaviours.receiving.telling import Tell
from behaviours.receiving.visit import VISIT, VisitLeaf
from knowledge.reasons.facts import Fact

Badge = Literal["due", "asked"] | None
BADGE: Key[Badge] = Key("badge", Badge, None, personal=True)


class NoticeSignOut(Action):
    """A badge is due from the visitor being served, from when they sign out until they go."""

    def act(self) -> Status:
        if (visit := self.board[VISIT]) is None:
            self.board.clear(BADGE)
        elif self.desk.policy.offers.badges and visit.purpose == "leaving" and self.desk.received(CheckedOut):
            self.board[BADGE] = "due"
        return Status.RUNNING


class IsBadgeDue(VisitLeaf, Condition):
    """They have just been told that they are signed out."""

    def check(self) -> bool:
        due = self.board[BADGE] == "due" and is_between_steps(self.desk, self.form)
        return self.holds(Fact("just signed out", due, person=self.whom()))


class AskForBadge(Tell):
    """Ask them to leave it."""

    decision = "ask for badge"

    def words(self) -> str:
        return self.desk.phrase("offer.badge")

    def told(self) -> None:
        self.board[BADGE] = "asked"
