"""Help: finish the step that someone started and could not complete. And the practice that teaches how."""

from py_trees.behaviour import Behaviour

from behaviours.board import Key
from behaviours.commands.robot import Ability
from behaviours.desk import Desk
from behaviours.helping import deciding, giving, manipulation, practising
from behaviours.helping.attention import DiscountStooping, LookAtDesk, WatchForReaches, is_desk_worth_a_look
from behaviours.helping.deciding import CHORE
from behaviours.helping.expecting import FollowHand, FollowVisit, PredictNextStep
from behaviours.helping.manipulation import Chore, IsWayClear
from behaviours.helping.things import SeeThings
from behaviours.leaves.stock import can
from trees.branches import Branches
from trees.composites import Always, Together, first_of, in_turn, or_else, when


def do_or_tell(desk: Desk, chore: Key[Chore | None]) -> Behaviour:
    """Succeeds either way. The key must hold the same chore for as long as this runs."""
    return or_else("Do or tell", [
        do_it(desk, chore),
        in_turn("Tell", [
            manipulation.IsBetterTold(desk, chore),
            Together("Point and tell", [manipulation.TellHow(desk, chore), manipulation.PointAtIt(desk, chore)]),
        ]),
    ])  # fmt: skip


def do_it(desk: Desk, chore: Key[Chore | None]) -> Behaviour:
    """Fails if the robot is unable, the thing is out of reach, or another thing or a hand is in the way."""
    return in_turn("Do it", [
        manipulation.CanDoIt(desk, chore),
        manipulation.GetDeskInView(desk),
        manipulation.IsNothingInTheWay(desk, chore),
        or_else("Make room", [
            IsWayClear(desk, chore, starting=True),
            in_turn("Ask and wait", [manipulation.AskForRoom(desk, chore), manipulation.WaitForRoom(desk, chore)]),
        ]),
        when("While hands are clear", [
            IsWayClear(desk, chore),
            Together("Hand and words", [manipulation.UseOwnHand(desk, chore), manipulation.Comment(desk, chore)]),
        ]),
    ])  # fmt: skip


def helping(desk: Desk) -> Branches:
    predicting = [
        WatchForReaches(desk),
        FollowHand(desk),
        DiscountStooping(desk),
        FollowVisit(desk),
        PredictNextStep(desk),
    ]
    return Branches(
        perceive=[Always("Objects", [SeeThings(desk), practising.HearPractise(desk), deciding.DropStaleOffer(desk)])],
        predict=[Always("Next action", predicting)],
        monitor=[prediction_error(desk)],
        act=[give_help(desk), practise(desk)],
        gesture=[when("Watch the desk", [is_desk_worth_a_look(desk), LookAtDesk(desk)])],
    )


def prediction_error(desk: Desk) -> Behaviour:
    return when("Prediction error", [
        deciding.IsStepExpected(desk),
        deciding.IsStepOverdue(desk),
        deciding.IsHelpWelcome(desk),
        deciding.OfferHelp(desk),
    ])  # fmt: skip


def give_help(desk: Desk) -> Behaviour:
    return when("Help", [
        deciding.is_help_under_way(desk),
        first_of("Next move", [
            when("Declined", [giving.IsHelpDeclined(desk), giving.AcceptNo(desk)]),
            when("Needless", [giving.IsHelpNeedless(desk), giving.StandDown(desk)]),
            when("Chosen", [giving.is_choice_made(desk), giving.NoteChoice(desk)]),
            in_turn("Which thing", [
                giving.is_thing_uncertain(desk),
                Together("Ask and point", [giving.AskWhich(desk), giving.PointAtLikeliest(desk)]),
                giving.WaitForChoice(desk),
            ]),
            in_turn("Finish the step", [giving.PlanHelp(desk), do_or_tell(desk, CHORE), giving.EndHelp(desk)]),
        ]),
    ])  # fmt: skip


def practise(desk: Desk) -> Behaviour:
    """Only at the request of staff, and it ends when anyone wants the desk."""
    return when("Practise", [
        practising.is_practice_wanted(desk),
        practising.KeepDeskInView(desk),
        first_of("Able", [can(desk, Ability.PUSH), practising.EndPractice(desk)]),
        or_else("Practice step", [
            in_turn("Plan", [practising.is_practice_unplanned(desk), practising.PlanPractice(desk)]),
            in_turn("Exercise", [
                when("While in view", [
                    practising.is_desk_in_view(desk),
                    in_turn("Action", [practising.ReachForThing(desk), practising.TryPrimitive(desk)]),
                ]),
                practising.NoteEffect(desk),
            ]),
            practising.SkipExercise(desk),
        ]),
    ])  # fmt: skip
