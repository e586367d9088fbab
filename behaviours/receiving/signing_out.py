"""From "I'm leaving" to a change in the roll call, which nothing but a yes to the name read back can make."""

from py_trees.common import Status

from behaviours.commands import office
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.receiving.checking_in import AskOffice
from behaviours.receiving.visit import UNCHECKED, VISIT, Tell, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Claim


class FindVisit(AskOffice):
    """Have the office look for their visit among those that are open."""

    decision = "look for their visit"

    def command(self) -> office.OfficeCommand:
        return office.FindLeaver(self.form.claim)


@condition
def is_host_needed(desk: Desk) -> Fact:
    """The name fits visits to more than one host."""
    return Fact("name fits several visits", desk.board.present(VISIT).finding == "host")


@condition
def is_sign_out_agreed(desk: Desk) -> Fact:
    """They have said yes to the name that was read back."""
    return Fact("confirmed", desk.board.present(VISIT).confirmed)


class SignOut(VisitLeaf, Action):
    """Have the office sign out the visit that was read back."""

    def act(self) -> Status:
        return self.run(office.CheckOut(self.form.claim, self.form.leaver))


@condition
def is_sign_out_refused(desk: Desk) -> Fact:
    """They have said no to the name that was read back."""
    return Fact("sign-out refused", desk.board.present(VISIT).staying)


class SayNobodySignedOut(Tell):
    """Tell them that the roll call is as it was."""

    def words(self) -> str:
        return self.desk.phrase("visit.not_checked_out")

    def told(self) -> None:
        self.done()


class StrikeOutName(VisitLeaf, Action):
    """Take the name off the form, so that it is asked for again."""

    def act(self) -> Status:
        self.misunderstood("unknown_leaver", claim=Claim(), **UNCHECKED)
        return Status.SUCCESS
