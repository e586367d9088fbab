"""Do something on the desk, or else point and tell."""

from py_trees.behaviour import Behaviour

from behaviours.board import Key
from behaviours.desk import Desk
from behaviours.helping import chores
from behaviours.helping.chores import Chore, IsWayClear
from trees.composites import Together, in_turn, or_else, when


def do_or_tell(desk: Desk, chore: Key[Chore | None]) -> Behaviour:
    """Succeeds either way. The key must hold the same chore for as long as this runs."""
    return or_else("Do or tell", [
        do_it(desk, chore),
        in_turn("Tell", [
            chores.IsBetterTold(desk, chore),
            Together("Point and tell", [chores.TellHow(desk, chore), chores.PointAtIt(desk, chore)]),
        ]),
    ])  # fmt: skip


def do_it(desk: Desk, chore: Key[Chore | None]) -> Behaviour:
    """Fails if the robot is unable, the thing is out of reach, or another thing or a hand is in the way."""
    return in_turn("Do it", [
        chores.CanDoIt(desk, chore),
        chores.GetDeskInView(desk),
        chores.IsNothingInTheWay(desk, chore),
        or_else("Make room", [
            IsWayClear(desk, chore, starting=True),
            in_turn("Ask and wait", [chores.AskForRoom(desk, chore), chores.WaitForRoom(desk, chore)]),
        ]),
        when("While hands are clear", [
            IsWayClear(desk, chore),
            Together("Hand and words", [chores.UseOwnHand(desk, chore), chores.Comment(desk, chore)]),
        ]),
    ])  # fmt: skip
