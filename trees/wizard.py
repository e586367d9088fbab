"""Wizard: say and do what an operator directs. Words interrupt Act, and movements take the joints that it leaves."""

from behaviours.commands.robot import LookAt, PointAt
from behaviours.desk import Desk
from behaviours.leaves.stock import Wait
from behaviours.wizard.directing import Aim, MakeTheirGesture, SayTheirWords, is_any_direction_open, is_asked_to
from behaviours.wizard.operator import HearOperator, has_operator_taken_over
from trees.branches import Branches
from trees.composites import Always, first_of, when


def wizard(desk: Desk) -> Branches:
    speaking = first_of("Wizard", [
        when("Their words", [is_asked_to(desk, "say"), SayTheirWords(desk)]),
        when("Taken over", [has_operator_taken_over(desk), Wait(desk, "Wait for the operator")]),
    ])  # fmt: skip
    moving = when("Wizard's movements", [
        is_any_direction_open(desk),
        Always("Arms and head", [
            when("Their gesture", [is_asked_to(desk, "gesture"), MakeTheirGesture(desk)]),
            when("Their pointing", [is_asked_to(desk, "point"), Aim(desk, "point", PointAt)]),
            when("Their look", [is_asked_to(desk, "look"), Aim(desk, "look", LookAt)]),
        ]),
    ])  # fmt: skip
    return Branches(perceive=[HearOperator(desk)], act=[speaking], gesture=[moving])
