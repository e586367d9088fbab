"""Calm: on aggression keep still, tell staff, speak calmly, and go back to work when things settle."""

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence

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
from trees.composites import Always
from trees.explaining import explain


def calming(desk: Desk) -> Branches:
    # Under Monitor, so that staff are told even while the robot is stopped or resting.
    alerting = Sequence("Aggression", memory=False, children=[IsThereAggression(desk), AlertStaff(desk)])
    return Branches(perceive=[SeeGestures(desk)], monitor=[alerting], act=[calm(desk)])


def calm(desk: Desk) -> Behaviour:
    return Sequence("Calm", memory=False, children=[
        IsThereAggression(desk),
        Always("Stay calm", [
            KeepStill(desk),
            Sequence("Talk", memory=False, children=[
                IsServingSomeone(desk),
                Selector("Calm words", memory=False, children=[
                    explain(desk),
                    Sequence("Reassure", memory=True, children=[IsReassuranceDue(desk), SpeakCalmly(desk)]),
                ]),
            ]),
        ]),
    ])  # fmt: skip
