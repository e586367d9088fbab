"""Telling staff when the office's files or messages are in trouble."""

from py_trees.common import Status

from behaviours.board import Board, Key
from behaviours.commands.notifier import Alert
from behaviours.commands.office import HostUnreached, OfficeTrouble
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from knowledge.reasons.facts import Fact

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


class IsOfficeInTrouble(Condition):
    """A file is broken or stale, or messages are stuck, and staff have not been told of it."""

    def check(self) -> bool:
        in_trouble = bool(self.board[OFFICE_TROUBLE])
        return self.holds(
            Fact("trouble with files or messages", in_trouble),
            Fact("already reported", in_trouble and not _unreported(self.board), "is", False),
        )


class ReportOfficeTrouble(Action):
    """Tell staff once of each thing that is wrong. Those that begin together make one alert."""

    decision = "report trouble"

    def act(self) -> Status:
        # The office takes an unsent alert back by this subject, once the trouble is over.
        text = "\n".join(_unreported(self.board))
        alert = Alert(self.desk.phrase("message.office"), text, subject=text)
        if self.hold and self.desk.received(OfficeTrouble):
            self.send(alert)
        status = self.run(alert)
        if status is Status.SUCCESS:
            self.board[_REPORTED_TROUBLE] = self.board[OFFICE_TROUBLE]
        return status


class IsMessageUndelivered(Condition):
    """A host's address has refused a message about a delivery, or about a visitor who is no longer waiting."""

    def check(self) -> bool:
        return self.holds(Fact("a message was refused", bool(self.board[UNDELIVERED])))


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
