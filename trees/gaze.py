"""Gaze: look at whoever comes up, unless Act needs the head."""

from py_trees.composites import Selector, Sequence

from behaviours.desk import Desk
from behaviours.moving.gaze import IsSomeoneToLookAt, LookAhead, LookAtVisitor
from trees.branches import Branches


def gaze(desk: Desk) -> Branches:
    looking = Selector("Gaze", memory=False, children=[
        Sequence("Attend", memory=False, children=[IsSomeoneToLookAt(desk), LookAtVisitor(desk)]),
        LookAhead(desk),
    ])  # fmt: skip
    return Branches(gesture=[looking])
