"""Motion: look at whoever comes up, and move like a conversation partner, on the joints that are left free."""

from behaviours.commands.robot import Ability
from behaviours.courtesy.replies import is_all_calm
from behaviours.desk import Desk
from behaviours.leaves.stock import can
from behaviours.motion.gaze import IsSomeoneToLookAt, LookAhead, LookAtVisitor
from behaviours.motion.moving import ChooseMotion, IsFreeToMove, MoveAlong, is_in_conversation
from behaviours.motion.nodding import HasVisitorPaused, Nod
from behaviours.motion.trials import RunTrials
from trees.branches import Branches
from trees.composites import Always, first_of, in_turn, when


def gesturing(desk: Desk) -> Branches:
    moving = when("Body motion", [
        is_in_conversation(desk),
        IsFreeToMove(desk),
        can(desk, Ability.GESTURE),
        Always("Improvise", [ChooseMotion(desk), MoveAlong(desk)]),
    ])  # fmt: skip
    return Branches(perceive=[RunTrials(desk)], gesture=[moving])


def gaze(desk: Desk) -> Branches:
    looking = first_of("Gaze", [
        when("Attend", [IsSomeoneToLookAt(desk), LookAtVisitor(desk)]),
        LookAhead(desk),
    ])  # fmt: skip
    listening = when("Listen", [
        is_all_calm(desk),
        in_turn("Nod in a pause", [HasVisitorPaused(desk), can(desk, Ability.GESTURE), Nod(desk)]),
    ])  # fmt: skip
    return Branches(gesture=[listening, looking])
