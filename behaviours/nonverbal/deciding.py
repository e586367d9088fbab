"""The steps of an offer: mention it, watch, perhaps ask, and give or withdraw."""

from py_trees.common import Status

from behaviours.commands.robot import PointAt
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, Condition, Facts, condition
from behaviours.nonverbal.offer import OFFER, Deed, OfferLeaf
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.visit import Tell
from knowledge.nonverbal.offer import place_of
from knowledge.reasons.facts import Fact, Relation
from perception.percepts.people import CUES

ANSWER_S = 6.0
"""How long a question is given."""
SECOND_THOUGHTS_S = 3.0
"""The silence after giving or withdrawing, in which a visitor may put the robot right."""
BELIEF, ANSWER = "belief that it was wanted", "answer to the offer"
_ANSWERS = {"word": ("said no", "said yes"), "taking": ("", "took it"), "staff": ("staff said no", "staff said yes")}


@condition
def is_unmentioned(desk: Desk) -> Facts:
    """They have yet to hear of it, and their reaction can be read."""
    offer = desk.board.present(OFFER)
    untold = offer.mentioned_at is None and offer.wanted is None and not offer.time_is_up
    return (Fact("offer yet to be mentioned", untold), Fact("cues readable", offer.readable))


class Mention(OfferLeaf, Tell):
    """Say what there is, without asking."""

    decision = "mention"

    def words(self) -> str:
        return self.desk.phrase("offer.mention", thing=self.offer.thing.name)

    def told(self) -> None:
        self.board.amend(OFFER, mentioned_at=self.desk.t)


class Judgement(OfferLeaf, Condition):
    def judged(self, wanted: bool) -> bool:
        """By their answer if there is one, and only otherwise by their cues."""
        offer, whom = self.offer, self.whom()
        thing = Fact("thing on offer", offer.thing.name, "is not", "", person=whom)
        supposed = {change.fact: change.to for change in self.desk.changes}
        witness = next((name for name, answers in _ANSWERS.items() if supposed.get(ANSWER) in answers), offer.witness)
        if witness:
            answer, needed = (_ANSWERS[witness][bool(which)] for which in (offer.wanted, wanted))
            return self.holds(Fact(ANSWER, answer, "is", needed, person=whom), thing)
        weights, sign = self.mind.weights, 1 if wanted else -1
        # A what-if that adds a cue or takes one away has to move the belief too.
        glances = [
            kept for seen in offer.glances if (kept := tuple(c for c in seen if supposed.get(f"{c} seen", True)))
        ]
        glances += [(c,) for c in CUES if supposed.get(f"{c} seen") and not any(c in seen for seen in glances)]
        telling = [cue for glance in glances if sign * weights[place_of(glance)] > 0 for cue in glance]
        relation: Relation = "at least" if wanted else "at most"
        belief, threshold = round(100 * self.mind.belief(glances)), round(100 * offer.thresholds[wanted])
        return self.holds(
            *(Fact(f"{cue} seen", True, person=whom) for cue in dict.fromkeys(telling)),
            Fact(BELIEF, belief, relation, threshold, "%", whom),
            thing,
        )


class IsWanted(Judgement):
    """They have said so, or their cues have taken the belief above the policy's upper threshold."""

    def check(self) -> bool:
        return self.judged(True)


class IsUnwanted(Judgement):
    """They have said so, or the belief is below the lower threshold, or they have let the question pass."""

    def check(self) -> bool:
        offer = self.offer
        if self.judged(False):
            return True
        if offer.asked_at is None or offer.wanted or offer.belief >= offer.thresholds[1]:
            return False
        waited = round(self.desk.t - offer.asked_at, 1)
        return self.holds(Fact("wait for an answer to the offer", waited, "at least", ANSWER_S, "s", self.whom()))


def is_yet_to(desk: Desk, deed: Deed) -> Comparison:
    return Comparison(desk, f"Is yet to {deed}", _undone, deed)


def _undone(desk: Desk, deed: Deed) -> Fact:
    """The robot has not done this, or not finished saying so."""
    offer = desk.board.present(OFFER)
    return Fact("offer already settled so", offer.deed == deed and offer.done_at is not None, "is", False)


class Settle(OfferLeaf, Tell):
    decision: Deed

    def begin(self) -> None:
        offer = self.offer
        if offer.deed != self.decision:
            misread = offer.deed is not None and offer.asked_at is None and not offer.mistaken
            self.board.amend(OFFER, deed=self.decision, done_at=None, mistaken=misread)
        super().begin()

    def phrase(self, key: str) -> str:
        return " ".join(map(self.desk.phrase, ["offer.mistaken"] * self.offer.mistaken + [key]))

    def told(self) -> None:
        self.board.amend(OFFER, done_at=self.desk.t)


class Give(Settle):
    """Invite them to take it."""

    decision = "give"

    def words(self) -> str:
        return self.phrase("offer.arrange" if self.offer.thing.calls_staff else "offer.give")


class Withdraw(Settle):
    """Let the offer drop."""

    decision = "withdraw"

    def words(self) -> str:
        return self.phrase("offer.withdraw")


class PointToIt(OfferLeaf, Action):
    """For as long as the words last, if the site says where it lies."""

    def act(self) -> Status:
        if (at := self.offer.thing.at) and not self.hold:
            self.send(PointAt((*at, self.board[ROBOT].desk.height)))
        return Status.RUNNING if self.offer.done_at is None else Status.SUCCESS


@condition
def is_worth_asking(desk: Desk) -> Facts:
    """Watching is over, and has left so much doubt that a question costs less than a guess."""
    offer = desk.board.present(OFFER)
    return (
        Fact("watching over", offer.time_is_up),
        Fact("offer still in doubt", offer.deed is None and offer.asked_at is None, person=desk.board[SERVING]),
    )


class AskIfWanted(OfferLeaf, Tell):
    """Put the question in words."""

    decision = "ask if wanted"

    def words(self) -> str:
        return self.desk.phrase("offer.ask", thing=self.offer.thing.name)

    def told(self) -> None:
        self.board.amend(OFFER, asked_at=self.desk.t)


@condition
def is_offer_over(desk: Desk) -> Fact:
    """It is given or withdrawn and, if that was only inferred, they have had time to object."""
    offer = desk.board.present(OFFER)
    since = None if offer.done_at is None else round(desk.t - offer.done_at, 1)
    limit = SECOND_THOUGHTS_S if offer.witness is None or offer.deed == "give" else 0.0
    return Fact("time since the offer was settled", since, "at least", limit, "s")


class CloseOffer(OfferLeaf, Action):
    """Hand the visit back to Receive."""

    def act(self) -> Status:
        self.close_offer()
        return Status.SUCCESS
