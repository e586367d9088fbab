"""What the leaves of a visit are made of: a condition on its form, and words that also reach the kiosk."""

from abc import abstractmethod

from py_trees.common import Status

from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Speak
from behaviours.receiving.visit import VISIT, Visit, VisitLeaf
from knowledge.reasons.facts import Fact


class VisitCondition(VisitLeaf, Condition):
    @abstractmethod
    def fact(self, visit: Visit) -> Fact: ...

    def check(self) -> bool:
        return self.holds(self.fact(self.form))


class Tell(VisitLeaf, Speak):
    """Words for the visitor. Only when they are out does the form change, so an interrupted step is taken again."""

    def begin(self) -> None:
        visit = self.board[VISIT]
        if visit and (words := self.words()) not in visit.lines:
            self.board.amend(VISIT, lines=(*visit.lines, words))

    def told(self) -> None:
        """Called when the words are out."""

    def act(self) -> Status:
        if (status := super().act()) is Status.SUCCESS:
            self.told()
        return status
