"""Calm: on aggression keep still, tell staff, speak calmly, and go back to work when things settle."""

from py_trees.behaviour import Behaviour
from py_trees.decorators import Inverter

from behaviours.aggression.calming import (
    AlertStaff,
    IsThereAggression,
    KeepStill,
    SpeakCalmly,
    is_reassurance_due,
    is_serving_someone,
)
from behaviours.desk import Desk
from behaviours.emergency.responding import is_emergency_under_way
from behaviours.explanations.answering import is_asked_about_conduct, is_nothing_to_explain
from behaviours.leaves.stock import Wait
from behaviours.perceiving.gestures import SeeGestures
from behaviours.safety.hazards import is_out_of_service
from trees.branches import Branches
from trees.composites import Always, first_of, in_turn, when


def calming(desk: Desk) -> Branches:
    return Branches(perceive=[SeeGestures(desk)], monitor=[aggression(desk)], act=[calm(desk)])


def aggression(desk: Desk) -> Behaviour:
    """Under Monitor, so that staff are told even while the robot is stopped, and it keeps still while it explains."""
    return when("Aggression", [
        IsThereAggression(desk),
        Always("Alert and keep still", [
            AlertStaff(desk),
            first_of("Be still", [
                is_out_of_service(desk),
                when("Standing by", [is_emergency_under_way(desk), is_nothing_to_explain(desk)]),
                KeepStill(desk),
            ]),
        ]),
    ])  # fmt: skip


def calm(desk: Desk) -> Behaviour:
    """Holds Act, and gives way only to Explain, for a question from the visitor being served."""
    return when("Calm", [
        IsThereAggression(desk),
        Inverter("No question to answer", when("Question", [is_asked_about_conduct(desk), is_serving_someone(desk)])),
        first_of("Stay calm", [
            when("Talk", [
                is_serving_someone(desk),
                in_turn("Reassure", [is_reassurance_due(desk), SpeakCalmly(desk)]),
            ]),
            Wait(desk, "Wait for calm"),
        ]),
    ])  # fmt: skip
