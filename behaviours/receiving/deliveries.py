"""From "a parcel for Tom" to a message, which nothing but a yes to the read-back sends."""

from py_trees.common import Status

from behaviours.commands import office
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.receiving.asking import Ask
from behaviours.receiving.calling_staff import SendStaffAlert
from behaviours.receiving.checking_in import AskOffice
from behaviours.receiving.errands import Conclude
from behaviours.receiving.visit import VISIT, Visit, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Match


def _recipient(visit: Visit) -> str:
    """As the staff list has them, or else as the courier gave them."""
    return visit.finding.host if isinstance(visit.finding, Match) else visit.claim.host or visit.claim.department


@condition
def is_recipient_missing(desk: Desk) -> Fact:
    """The courier has neither named anyone nor said that they do not know."""
    claim = desk.board.present(VISIT).claim
    return Fact("recipient given", bool(claim.host or claim.department) or "host" in claim.unknown, "is", False)


class LookUpRecipient(AskOffice):
    """Have the office find the colleague whom it is for."""

    def command(self) -> office.OfficeCommand:
        return office.FindRecipient(self.form.claim)


@condition
def is_delivery_unconfirmed(desk: Desk) -> Fact:
    """The courier has not agreed to the read-back."""
    return Fact("confirmed", desk.board.present(VISIT).confirmed, "is", False)


class ReadDeliveryBack(Ask):
    """Say whom it is for and who will be told, and ask."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "parcel", "Ask to confirm the delivery", "confirm delivery")

    def wording(self) -> tuple[str, dict[str, str]]:
        whom = _recipient(self.form)
        how = "" if isinstance(self.form.finding, Match) else "_unknown" if self.form.claim.host else "_unnamed"
        return f"ask.parcel{how}", {"host": whom}


class TellRecipient(VisitLeaf, Action):
    """Tell the colleague whom the delivery is for. Fails if they are unknown or have no address."""

    decision = "announce delivery"

    def act(self) -> Status:
        visit = self.form
        if not isinstance(match := visit.finding, Match):
            return Status.FAILURE
        return self.run(office.AnnounceParcel(match.host, visit.errand, match.host_key, visit.claim.kind))


class TellStaffOfDelivery(SendStaffAlert):
    """Ask staff to collect it, and tell them whom it is for."""

    decision = "ask staff to collect"

    def act(self) -> Status:
        phrase, whom, kind = self.desk.phrase, _recipient(self.form), self.form.claim.kind
        lines = [phrase("message.delivery_text"), *([phrase("message.addressed", host=whom)] if whom else [])]
        return self.tell_staff(
            phrase("message.delivery"), " ".join(lines + ([phrase(f"message.for_{kind}")] if kind else []))
        )


class ThankCourier(Conclude):
    """Say whether to leave it or to wait, and admit it if nobody could be told."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Thank the courier", "visit.delivery")

    def words(self) -> str:
        visit = self.form
        how = "_untold" if visit.staff_told is False else f"_{visit.claim.kind}" if visit.claim.kind else ""
        return self.desk.phrase(f"{self.phrase}{how}")
