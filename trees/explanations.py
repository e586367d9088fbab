"""Explain: answer a question about the robot's own conduct, then let the interrupted work go on."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.explanations.answering import FindTheAnswer, SayTheAnswer, is_asked_about_conduct
from trees.branches import Branches
from trees.composites import in_turn


def explaining(desk: Desk) -> Branches:
    return Branches(act=[explain(desk)])


def explain(desk: Desk) -> Behaviour:
    return in_turn("Explain", [is_asked_about_conduct(desk), FindTheAnswer(desk), SayTheAnswer(desk)])
