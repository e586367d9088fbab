"""Deciding to help."""

import math
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.desk import Desk
from behaviours.helping.expecting import ATTEMPT, EXPECTED, LEG, StepLearner
from behaviours.helping.manipulation import Chore
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.people import SERVING, VISITORS
from behaviours.perceiving.robot import ROBOT
from behaviours.perceiving.speech import UTTERANCES
from behaviours.receiving.visit import VISIT, VisitStage
from knowledge.helping.attempt import HIDE, MOVE, TAKE
from knowledge.helping.graph import CROSSING_S, ActionStep
from knowledge.helping.models import PendingStep
from knowledge.reasons.facts import Fact
from perception.percepts.base import Point

LONGEST_OFFER_S = 40.0
QUIET_S = 3.0
STANDING_M = 0.6
"""Someone no further than this beyond the desk's edge stands at it."""


@dataclass(frozen=True)
class Help:
    t: float
    person: int | None
    after: ActionStep
    step: ActionStep
    thing: int
    sure: float = 1.0
    rival: int | None = None
    tip: Point | None = None
    """Where their hand was, if they were reaching."""
    heading: float = math.pi
    asked: bool = False
    """They have been asked which thing they want."""


HELP: Key[Help | None] = Key("offer of help", Help | None, None, personal=True)
CHORE: Key[Chore | None] = Key("chore", Chore | None, None, personal=True)


class HelpLeaf(StepLearner):
    @property
    def offer(self) -> Help:
        return self.board.present(HELP)

    @property
    def expected(self) -> PendingStep:
        return self.board.present(EXPECTED)

    def whom(self) -> int | None:
        """The visitor being served or else whoever was last seen at the desk, since the robot may be looking down."""
        if (serving := self.board[SERVING]) is not None:
            return serving
        limit = self.board[ROBOT].desk.far + STANDING_M
        near = {id_: one.seen_at for id_, one in self.board[VISITORS].items() if one.person.distance_m < limit}
        return max(near, key=near.__getitem__, default=None)

    def mark_helped(self) -> None:
        self.board.amend(ATTEMPT if self.board[ATTEMPT] else LEG, helped=True)


class IsStepExpected(HelpLeaf, Condition):
    """The graph predicts a step with something on the desk, and the step is likely."""

    def check(self) -> bool:
        expected, person = self.board[EXPECTED], self.whom()
        if expected is None or expected.step.primitive not in (MOVE, HIDE, TAKE):
            return self.holds(Fact("expected step", None, "is not", ""))
        least = self.model.least_probability(self.desk.config.helping.least_probability)
        words = f"to {expected.step.primitive} the {expected.step.conditions[0]}"
        return self.holds(
            Fact("expected step", words, "is not", "", person=person),
            Fact("probability of the step", round(100 * expected.probability), "at least", 100 * least, "%", person),
        )


class IsStepOverdue(HelpLeaf, Condition):
    """The prediction error has reached its threshold."""

    def check(self) -> bool:
        expected, person = self.expected, self.whom()
        late_s = round(max(expected.elapsed_s - expected.usual_s, 0.0), 2)
        return self.holds(
            Fact("step done unaided", expected.happened, "is", False, person=person),
            Fact("lateness of the step", late_s, "at least", round(CROSSING_S / expected.pace, 2), "s", person),
        )


class IsHelpWelcome(HelpLeaf, Condition):
    """They are still trying, have not just been offered help, and are not in the middle of talking to the desk."""

    def check(self) -> bool:
        attempt, leg, visit, person = self.board[ATTEMPT], self.board[LEG], self.board[VISIT], self.whom()
        reaching = attempt if attempt and attempt.aim else None
        helped = reaching.helped if reaching else bool(leg and leg.helped)
        drawing_back = bool(reaching and reaching.is_drawing_back and self.model.gives_way)
        talking = bool(self.board[UTTERANCES]) or self.desk.arbiter.owner("voice") is not None
        if visit and visit.stage not in (VisitStage.CHECKED_IN, VisitStage.SERVED):
            talking |= not reaching or self.desk.t - (visit.active_at or -QUIET_S) < QUIET_S
        thing = self.thing(self.expected.thing)
        helped |= self.board[HELP] is not None
        return self.holds(
            *([Fact("hold-up", reaching.hold_up, "is not", "", person=person)] if reaching else []),
            Fact("help already offered", helped, "is", False, person=person),
            Fact("hand drawing back", drawing_back, "is", False, person=person),
            Fact("in the middle of talking", talking, "is", False, person=person),
            Fact("out of service", self.board[HALTED_BY] is not None, "is", False),
            Fact("thing in sight", thing is not None and thing.is_seen),
        )


class OfferHelp(HelpLeaf, Action):
    """Take on the step."""

    decision = "help"

    def act(self) -> Status:
        expected, attempt = self.expected, self.board[ATTEMPT]
        assert expected.thing is not None
        offer = Help(self.desk.t, self.whom(), expected.after, expected.step, expected.thing)
        if attempt and (aim := attempt.aim):
            offer = replace(
                offer, sure=aim.sure, rival=aim.rival, tip=attempt.course.tip, heading=attempt.course.heading
            )
        self.mark_helped()
        self.board[HELP] = offer
        return Status.SUCCESS


@condition
def is_help_under_way(desk: Desk) -> Fact:
    """Help has been offered, and is neither given nor dropped."""
    return Fact("help under way", desk.board[HELP] is not None)


class DropStaleOffer(HelpLeaf, Action):
    """Help that something else has held up for long is no longer help, and what a stop cut short stays so."""

    def act(self) -> Status:
        offer = self.board[HELP]
        if offer and (self.desk.t - offer.t > LONGEST_OFFER_S or self.board[HALTED_BY] is not None):
            self.board.clear(HELP, CHORE)
        return Status.RUNNING
