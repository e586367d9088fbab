"""Offer: mention a thing, read the answer in body language, and give or withdraw. And show the robot's own state."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.leaves.stock import Wait
from behaviours.nonverbal import deciding, showing
from behaviours.nonverbal.deciding import CloseOffer, IsYetTo
from behaviours.nonverbal.noticing import NoteReply, NoticeCues, WeighCues
from behaviours.nonverbal.offer import IsLearningDue, LearnFromOffer
from behaviours.nonverbal.opening import AskForBadge, IsBadgeDue, IsOfferDue, IsOfferOpen, NoticeSignOut, OpenOffer
from behaviours.nonverbal.showing import Show
from behaviours.receiving.listening import IsSomethingSaid
from behaviours.receiving.parting import IsVisitorLeaving
from trees.branches import Branches
from trees.composites import Together, first_of, when


def offering(desk: Desk) -> Branches:
    return Branches(
        perceive=[NoticeCues(desk), NoticeSignOut(desk)],
        predict=[WeighCues(desk)],
        monitor=[when("Learn cues", [IsLearningDue(desk), LearnFromOffer(desk)])],
        act=[offer(desk), when("Badge", [IsBadgeDue(desk), AskForBadge(desk)])],
        gesture=[show_state(desk)],
    )


def offer(desk: Desk) -> Behaviour:
    return when("Offer", [
        first_of("On offer", [IsOfferOpen(desk), when("New offer", [IsOfferDue(desk), OpenOffer(desk)])]),
        first_of("Offer step", [
            when("Reply", [IsSomethingSaid(desk), NoteReply(desk)]),
            when("Walked off", [IsVisitorLeaving(desk), CloseOffer(desk)]),
            when("Mention it", [deciding.IsUnmentioned(desk), deciding.Mention(desk)]),
            when("Wanted", [
                deciding.IsWanted(desk),
                IsYetTo(desk, "give"),
                Together("Words and a pointer", [deciding.Give(desk), deciding.PointToIt(desk)]),
            ]),
            when("Unwanted", [deciding.IsUnwanted(desk), IsYetTo(desk, "withdraw"), deciding.Withdraw(desk)]),
            when("In doubt", [deciding.IsWorthAsking(desk), deciding.AskIfWanted(desk)]),
            when("Over", [deciding.IsOfferOver(desk), CloseOffer(desk)]),
            Wait(desk, "Watch"),
        ]),
    ])  # fmt: skip


def show_state(desk: Desk) -> Behaviour:
    return when("Show my state", [
        showing.IsShowingOn(desk),
        first_of("True state", [
            when("Wants the badge", [showing.IsBadgeAwaited(desk), Show(desk, "wanting the badge")]),
            when("Busy", [showing.IsBusyForSomeone(desk), Show(desk, "busy")]),
            when("Ready", [showing.IsReadyForSomeone(desk), Show(desk, "ready")]),
        ]),
    ])  # fmt: skip
