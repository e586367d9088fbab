"""Fetching a person: offering one, telling staff why, and saying what has come of it."""

from py_trees.common import Status

from behaviours.commands.office import UNCONFIRMED, Alert
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.receiving.checking_in import OFFICE_WITHIN_S
from behaviours.receiving.visit import BLANK, VISIT, Need, Tell, VisitLeaf
from knowledge.reasons.facts import Fact

HELP_LASTS_S = 1800.0


class IsHumanNeeded(VisitLeaf, Condition):
    """They have agreed that a person be called, or were told that one would be if their errand failed again."""

    def check(self) -> bool:
        visit, limit = self.form, self.desk.config.reception.human_after
        is_stuck = visit.warned and visit.apology is not None
        return self.holds(Fact("a person is needed", visit.purpose == "help")) or self.holds(
            Fact("misunderstandings", visit.misunderstandings, "at least", limit), Fact("errand under way", is_stuck)
        )


@condition
def is_person_wanted(desk: Desk) -> Fact:
    """There is a reason to fetch someone, which the visitor has yet to agree to."""
    return Fact("reason to fetch a person", desk.board.present(VISIT).need is not None)


@condition
def is_nothing_understood(desk: Desk) -> Fact:
    """It has gone wrong again and again, and no call to staff was announced."""
    visit = desk.board.present(VISIT)
    return Fact("misunderstandings", visit.misunderstandings, "at least", desk.config.reception.human_after)


class GiveUp(VisitLeaf, Action):
    """Drop the errand, so that a person is offered."""

    def act(self) -> Status:
        self.board.amend(VISIT, **BLANK, need=self.form.need_when_stuck)
        return Status.SUCCESS


class SendStaffAlert(VisitLeaf, Action):
    """Send an alert once, and note on the form whether anyone can have had it."""

    def tell_staff(self, title: str, text: str, lasts_s: float | None = None) -> Status:
        if self.form.staff_told is not None:
            return Status.SUCCESS
        if not self.has_succeeded and self.elapsed_s < OFFICE_WITHIN_S:
            subject = f"{self.decision} {self.form.errand}"
            text = text if self.desk.has_robot else f"{text} {self.desk.phrase('message.other_screen')}"
            return self.keep(Alert(title, text, subject=subject, lasts_s=lasts_s, confirm=True))
        outcome = self.hold.outcome if self.hold else None
        self.board.amend(VISIT, staff_told=bool(outcome and outcome.ok and outcome.detail != UNCONFIRMED))
        return Status.SUCCESS


class CallHuman(SendStaffAlert):
    """Ask staff to come to the desk, and tell them why."""

    decision = "call a human"

    def act(self) -> Status:
        visit, phrase = self.form, self.desk.phrase
        need = visit.need or (Need("person") if visit.purpose == "help" else visit.need_when_stuck)
        key = "message.help" if need.kind == "stuck" else f"message.help_{need.kind}"
        lines = [phrase("message.help_text" if need.kind == "stuck" else "message.come")]
        lines += [phrase(f"message.for_{need.errand}")] if need.errand else []
        lines += [phrase("message.asked_for", host=need.host)] if need.host else []
        lines += [phrase("message.said", words=need.words)] if need.words and need.kind != "topic" else []
        return self.tell_staff(phrase(key, topic=need.words), " ".join(lines), HELP_LASTS_S)


class ReportDoubt(SendStaffAlert):
    """Send staff the words that may have been an emergency, since nobody has said that they were not."""

    decision = "call a human"

    def act(self) -> Status:
        phrase, words = self.desk.phrase, self.form.readings[0].heard.text
        text = f"{phrase('message.come')} {phrase('message.said', words=words)}"
        if (status := self.tell_staff(phrase("message.doubt"), text, HELP_LASTS_S)) is Status.SUCCESS:
            self.done(readings=(), finished=True)
        return status


class SayHelpIsComing(Tell):
    """Tell them that a person has been called, or that the call has not got through."""

    def words(self) -> str:
        return self.desk.phrase("sorry.human" if self.form.staff_told else "sorry.human_untold")

    def told(self) -> None:
        self.done(misunderstandings=0, apology=None, group=False, need=None)
