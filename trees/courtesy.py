"""Courtesy: return a bow or a wave, offer the hand, and thank for applause, without interrupting Act."""

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence

from behaviours.commands.robot import Ability, Perform
from behaviours.courtesy.returning import ForgetCourtesies, IsAllCalm, IsGestureMade, ReplyInKind, ReplyInWords
from behaviours.desk import Desk
from behaviours.leaves.stock import Can
from trees.branches import Branches


def courtesy(desk: Desk) -> Branches:
    polite = Sequence("Courtesy", memory=False, children=[IsAllCalm(desk), courtesies(desk)])
    return Branches(perceive=[ForgetCourtesies(desk)], gesture=[polite])


def courtesies(desk: Desk) -> Behaviour:
    return Selector("Courtesies", memory=True, children=[
        Sequence("Bow", memory=True, children=[
            IsGestureMade(desk, "bowing"),
            Can(desk, Ability.GESTURE),
            ReplyInKind(desk, "return bow", Perform("bow")),
        ]),
        Sequence("Wave back", memory=True, children=[
            IsGestureMade(desk, "waving"),
            Can(desk, Ability.GESTURE),
            ReplyInKind(desk, "return wave", Perform("wave")),
        ]),
        Sequence("Handshake", memory=True, children=[
            IsGestureMade(desk, "handshaking"),
            Selector("Shake or decline", memory=True, children=[
                Sequence("Shake", memory=True, children=[
                    Can(desk, Ability.TOUCH),
                    ReplyInKind(desk, "offer hand", Perform("offer hand")),
                ]),
                ReplyInWords(desk, "decline handshake", "courtesy.no_handshake"),
            ]),
        ]),
        Sequence("Applause", memory=True, children=[
            IsGestureMade(desk, "clapping"),
            ReplyInWords(desk, "thank", "courtesy.thanks"),
        ]),
    ])  # fmt: skip
