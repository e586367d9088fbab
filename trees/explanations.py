"""Explain: answer a question about the robot's own conduct, then let the interrupted work go on."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.explanations import answering
from trees.branches import Branches
from trees.composites import in_turn, or_else


def explaining(desk: Desk) -> Branches:
    return Branches(act=[explain(desk)])


def explain(desk: Desk) -> Behaviour:
    return in_turn("Explain", [
        answering.is_asked_about_conduct(desk),
        or_else("Language", [answering.is_visitor_speaking_english(desk), answering.ExcuseTheEnglish(desk)]),
        answering.FindTheAnswer(desk),
        answering.SayTheAnswer(desk),
    ])  # fmt: skip
