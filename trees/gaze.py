"""Gaze: look at whoever comes up, unless Act needs the head."""

from behaviours.desk import Desk
from behaviours.motion.gaze import IsSomeoneToLookAt, LookAhead, LookAtVisitor
from trees.branches import Branches
from trees.composites import first_of, when


def gaze(desk: Desk) -> Branches:
    looking = first_of("Gaze", [
        when("Attend", [IsSomeoneToLookAt(desk), LookAtVisitor(desk)]),
        LookAhead(desk),
    ])  # fmt: skip
    return Branches(gesture=[looking])
