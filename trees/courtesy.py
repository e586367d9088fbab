"""Courtesy: return a bow or a wave, offer the hand, and thank for applause, without interrupting Act."""

from py_trees.behaviour import Behaviour

from behaviours.commands.robot import Ability, Perform
from behaviours.courtesy.replies import (
    ForgetCourtesies,
    IsGestureMade,
    NoteGesture,
    ReplyInKind,
    ReplyInWords,
    is_all_calm,
)
from behaviours.desk import Desk
from behaviours.leaves.stock import can
from behaviours.wizard.operator import is_acting_for_itself
from trees.branches import Branches
from trees.composites import in_turn, or_else, when


def courtesy(desk: Desk) -> Branches:
    polite = when("Courtesy", [is_all_calm(desk), is_acting_for_itself(desk), courtesies(desk)])
    return Branches(perceive=[ForgetCourtesies(desk)], gesture=[polite])


def courtesies(desk: Desk) -> Behaviour:
    return or_else("Courtesies", [
        in_turn("Bow", [
            IsGestureMade(desk, "bowing"),
            NoteGesture(desk, "bowing"),
            can(desk, Ability.GESTURE),
            ReplyInKind(desk, "return bow", Perform("bow")),
        ]),
        in_turn("Wave back", [
            IsGestureMade(desk, "waving"),
            NoteGesture(desk, "waving"),
            can(desk, Ability.GESTURE),
            ReplyInKind(desk, "return wave", Perform("wave")),
        ]),
        in_turn("Handshake", [
            IsGestureMade(desk, "handshaking"),
            NoteGesture(desk, "handshaking"),
            or_else("Shake or decline", [
                in_turn("Shake", [
                    can(desk, Ability.TOUCH),
                    ReplyInKind(desk, "offer hand", Perform("offer hand")),
                ]),
                ReplyInWords(desk, "decline handshake", "courtesy.no_handshake"),
            ]),
        ]),
        in_turn("Applause", [
            IsGestureMade(desk, "clapping"),
            NoteGesture(desk, "clapping"),
            ReplyInWords(desk, "thank", "courtesy.thanks"),
        ]),
    ])  # fmt: skip
