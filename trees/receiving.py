"""Receive: one visitor at a time, from the greeting to the goodbye."""

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence

from behaviours.desk import Desk
from behaviours.receiving.greeting import (
    ForgetTheGone,
    Greet,
    IsDeskFree,
    IsSomeoneWaiting,
    IsVisitorLeaving,
    SayGoodbye,
    Wave,
)
from trees.branches import Branches
from trees.composites import Together


def receiving(desk: Desk) -> Branches:
    return Branches(perceive=[ForgetTheGone(desk)], act=[receive(desk)])


def receive(desk: Desk) -> Behaviour:
    return Selector("Receive", memory=False, children=[
        Sequence("See off", memory=True, children=[IsVisitorLeaving(desk), SayGoodbye(desk)]),
        Sequence("Welcome", memory=True, children=[
            IsSomeoneWaiting(desk),
            IsDeskFree(desk),
            Together("Words and a wave", [Greet(desk), Wave(desk)]),
        ]),
    ])  # fmt: skip
