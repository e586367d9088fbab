"""The ways in which a visit ends."""

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.helping.things import WATCH_UNTIL
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, Facts, condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import SERVING, VISITORS
from behaviours.perceiving.speech import said_to
from behaviours.receiving.greeting import newcomers
from behaviours.receiving.visit import OPEN_QUESTIONS, VISIT, Visit, VisitLeaf
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement

TYPING_PATIENCE = 3
READING_PATIENCE = ABANDONED_PATIENCE = 6
"""All as multiples of `silence_s`."""
WARNING_S = 20.0
"""WCAG 2.2.1 asks for at least this long in which to put a time-out off."""
QUEUE_PATIENCE_S = 4.0
LAST_WORD_S = 1.0
"""A word this soon after turning away is a parting one, and does not show that they are still there."""


def silence(visit: Visit, t: float, silence_s: float) -> Fact:
    quiet = 0.0 if visit.asked_at is None else t - max(visit.asked_at, visit.active_at or 0.0)
    patience = READING_PATIENCE if visit.question == "agreement" else TYPING_PATIENCE if visit.typing else 1
    return Fact("time without an answer", round(quiet, 1), "at least", silence_s * patience, "s")


def _is_on_the_form(visit: Visit) -> bool:
    """They are part of the way through an errand at the kiosk, which is not dropped without a warning."""
    return visit.typing and visit.question not in (*OPEN_QUESTIONS, "urgent")


class IsVisitorLeaving(VisitLeaf, Condition):
    """The visitor is walking away, or has for some time been neither seen facing the robot nor heard."""

    def check(self) -> bool:
        id_, visit, t, settings = self.board[SERVING], self.form, self.desk.t, self.desk.config.reception
        visitor = self.board[VISITORS].get(id_) if id_ is not None else None
        faced_at = (visitor.engaged_at or visit.began_at) if visitor else visit.began_at
        if visitor:
            spoke_since = (visit.active_at or 0.0) > faced_at + LAST_WORD_S
            if self.holds(
                Fact("engagement", visitor.person.engagement.value, "is", Engagement.LEAVING.value, person=id_),
                Fact("heard since turning away", spoke_since, "is", False, person=id_),
            ):
                return True
            away = Fact("time since engaged", round(t - faced_at, 1), "at least", settings.lost_after_s, "s", id_)
            quiet = [] if visit.active_at is None else [silence(visit, t, settings.lost_after_s)]
            if not _is_on_the_form(visit) and self.holds(away, *quiet):
                return True
        # This one also counts the time for which the visit was interrupted.
        absent = round(t - max(faced_at, visit.active_at or 0.0), 1)
        limit = settings.silence_s * (ABANDONED_PATIENCE + TYPING_PATIENCE * visit.typing) + WARNING_S * visit.typing
        return self.holds(Fact("time since any sign of them", absent, "at least", limit, "s"))


@condition
def is_visitor_finished(desk: Desk) -> Fact:
    """They have said that they need nothing more."""
    return Fact("visitor has finished", desk.board.present(VISIT).finished)


@condition
def is_visitor_silent(desk: Desk) -> Facts:
    """They have been served or asked twice, and give no answer. With a queue, someone served is given less time."""
    visit, limit = desk.board.present(VISIT), desk.config.reception.silence_s
    served = visit.question == "more"
    if served and newcomers(desk, Engagement.ENGAGED):
        limit = min(limit, QUEUE_PATIENCE_S)
    is_last = (served or visit.prompted or visit.typing) and not _is_on_the_form(visit)
    last_chance = Fact("served or asked twice", is_last)
    reaching = Fact("minding the desk", desk.t < desk.board[WATCH_UNTIL], "is", False)
    return (silence(visit, desk.t, limit), last_chance, reaching)


@condition
def is_form_untouched(desk: Desk) -> Facts:
    """They have left the form alone for some time, and have not been warned. Names that are read back get the least."""
    visit, silence_s = desk.board.present(VISIT), desk.config.reception.silence_s
    is_read_back = visit.question in ("confirm", "mistake", "parcel")
    return (
        Fact("filling in the form", _is_on_the_form(visit)),
        silence(visit, desk.t, silence_s / TYPING_PATIENCE if is_read_back else silence_s),
        Fact("warned of the time-out", visit.closes_at is not None, "is", False),
    )


class WarnOfTimeOut(VisitLeaf, Action):
    """Have the kiosk hide the form and count down. Any touch or word brings the form back."""

    decision = "warn of a time-out"

    def act(self) -> Status:
        self.board.amend(VISIT, closes_at=self.desk.t + WARNING_S)
        return Status.SUCCESS


@condition
def is_kiosk_due_to_clear(desk: Desk) -> Fact:
    """The warning has run out, or their errand is done. The robot ends its sentence unless someone is waiting."""
    visit, t = desk.board.present(VISIT), desk.t
    is_abandoned = visit.closes_at is not None and t >= visit.closes_at
    is_next = bool(said_to(desk.board, "visit"))
    return Fact("kiosk due to clear", is_abandoned or (visit.is_cleared(t) and (visit.purpose == "nothing" or is_next)))


class SayGoodbye(VisitLeaf, Speak):
    """Say goodbye, and free the desk for the next visitor."""

    decision = "say goodbye"

    def words(self) -> str:
        return self.desk.phrase("greeting.checked_in" if self.form.checked_in else "greeting.goodbye")

    def end(self) -> None:
        self.board.clear(SERVING, VISIT)
