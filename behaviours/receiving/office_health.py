"""Telling staff when the office's files or messages are in trouble."""

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.notifier import Alert
from behaviours.commands.office import OfficeTrouble
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from knowledge.reasons.facts import Fact

OFFICE_TROUBLE = Key("office trouble", str, "")
_REPORTED_TROUBLE = Key("office trouble reported", str, "")


class IsOfficeInTrouble(Condition):
    """A file is broken or stale, or messages are stuck, and staff have not been told of it."""

    def check(self) -> bool:
        trouble = self.board[OFFICE_TROUBLE]
        if not trouble:
            self.board.clear(_REPORTED_TROUBLE)
        return self.holds(
            Fact("trouble with files or messages", bool(trouble)),
            Fact("already reported", trouble == self.board[_REPORTED_TROUBLE], "is", False),
        )


class ReportOfficeTrouble(Action):
    """Tell staff once what is wrong."""

    decision = "report trouble"

    def act(self) -> Status:
        alert = Alert(self.desk.phrase("message.office"), self.board[OFFICE_TROUBLE])
        if self.hold and self.desk.received(OfficeTrouble):
            self.send(alert)
        status = self.run(alert)
        if status is Status.SUCCESS:
            self.board[_REPORTED_TROUBLE] = alert.text
        return status
