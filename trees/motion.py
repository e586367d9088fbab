"""Gesturing: move like a conversation partner, on the joints that everything else leaves free."""

from behaviours.commands.robot import Ability
from behaviours.desk import Desk
from behaviours.leaves.stock import Can
from behaviours.motion.moving import ChooseMotion, IsFreeToMove, IsInConversation, MoveAlong
from behaviours.motion.trials import RunTrials
from trees.branches import Branches
from trees.composites import Always, when


def gesturing(desk: Desk) -> Branches:
    moving = when("Body motion", [
        IsInConversation(desk),
        IsFreeToMove(desk),
        Can(desk, Ability.GESTURE),
        Always("Improvise", [ChooseMotion(desk), MoveAlong(desk)]),
    ])  # fmt: skip
    return Branches(perceive=[RunTrials(desk)], gesture=[moving])
