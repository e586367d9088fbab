"""Explain: answer a question about the robot's own conduct, then let the interrupted work go on."""

from py_trees.behaviour import Behaviour
from py_trees.composites import Sequence

from behaviours.desk import Desk
from behaviours.explaining.answering import FindTheAnswer, IsAskedAboutConduct, SayTheAnswer
from trees.branches import Branches


def explaining(desk: Desk) -> Branches:
    return Branches(act=[explain(desk)])


def explain(desk: Desk) -> Behaviour:
    return Sequence(
        "Explain", memory=True, children=[IsAskedAboutConduct(desk), FindTheAnswer(desk), SayTheAnswer(desk)]
    )
