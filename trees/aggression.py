"""Calm: on aggression keep still, tell staff, speak calmly, and go back to work when things settle."""

from py_trees.behaviour import Behaviour

from behaviours.aggression.calming import (
    AlertStaff,
    IsReassuranceDue,
    IsServingSomeone,
    IsThereAggression,
    KeepStill,
    SpeakCalmly,
)
from behaviours.desk import Desk
from behaviours.perceiving.gestures import SeeGestures
from trees.branches import Branches
from trees.composites import Always, first_of, in_turn, when
from trees.explanations import explain


def calming(desk: Desk) -> Branches:
    # Under Monitor, so that staff are told even while the robot is stopped or resting.
    alerting = when("Aggression", [IsThereAggression(desk), AlertStaff(desk)])
    return Branches(perceive=[SeeGestures(desk)], monitor=[alerting], act=[calm(desk)])


def calm(desk: Desk) -> Behaviour:
    return when("Calm", [
        IsThereAggression(desk),
        Always("Stay calm", [
            KeepStill(desk),
            when("Talk", [
                IsServingSomeone(desk),
                first_of("Calm words", [
                    explain(desk),
                    in_turn("Reassure", [IsReassuranceDue(desk), SpeakCalmly(desk)]),
                ]),
            ]),
        ]),
    ])  # fmt: skip
