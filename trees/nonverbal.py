"""Offer: mention a thing, read the answer in body language, and give or withdraw. And show the robot's own state."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.leaves.stock import Wait
from behaviours.nonverbal import deciding, showing
from behaviours.nonverbal.cues import NoteReply, NoticeCues, WeighCues, is_there_a_reply
from behaviours.nonverbal.deciding import CloseOffer, is_yet_to
from behaviours.nonverbal.offer import LearnFromOffer, is_learning_due
from behaviours.nonverbal.opening import AskForBadge, IsOfferDue, NoticeSignOut, OpenOffer, is_badge_due, is_offer_open
from behaviours.nonverbal.showing import Show
from behaviours.receiving.errands import is_question_open
from behaviours.receiving.listening import is_something_said
from behaviours.receiving.parting import IsVisitorLeaving
from trees.branches import Branches
from trees.composites import Always, Together, first_of, when


def offering(desk: Desk) -> Branches:
    return Branches(
        perceive=[Always("Cues", [NoticeCues(desk), NoticeSignOut(desk)])],
        predict=[WeighCues(desk)],
        monitor=[when("Learn cues", [is_learning_due(desk), LearnFromOffer(desk)])],
        act=[offer(desk), when("Badge", [is_badge_due(desk), AskForBadge(desk)])],
        gesture=[show_state(desk)],
    )


def offer(desk: Desk) -> Behaviour:
    return when("Offer", [
        first_of("On offer", [is_offer_open(desk), when("New offer", [IsOfferDue(desk), OpenOffer(desk)])]),
        first_of("Offer step", [
            when("Reply", [is_there_a_reply(desk), NoteReply(desk)]),
            when("Other business", [is_something_said(desk), CloseOffer(desk)]),
            when("Walked off", [IsVisitorLeaving(desk), CloseOffer(desk)]),
            when("Mention it", [deciding.is_unmentioned(desk), deciding.Mention(desk)]),
            when("Wanted", [
                deciding.IsWanted(desk),
                is_yet_to(desk, "give"),
                Together("Words and a pointer", [deciding.Give(desk), deciding.PointToIt(desk)]),
            ]),
            when("Unwanted", [deciding.IsUnwanted(desk), is_yet_to(desk, "withdraw"), deciding.Withdraw(desk)]),
            when("A question besides", [is_question_open(desk), CloseOffer(desk)]),
            when("In doubt", [deciding.is_worth_asking(desk), deciding.AskIfWanted(desk)]),
            when("Over", [deciding.is_offer_over(desk), CloseOffer(desk)]),
            Wait(desk, "Watch"),
        ]),
    ])  # fmt: skip


def show_state(desk: Desk) -> Behaviour:
    return when("Show my state", [
        showing.is_showing_on(desk),
        first_of("True state", [
            when("Wants the badge", [showing.is_badge_awaited(desk), Show(desk, "wanting the badge")]),
            when("Busy", [showing.is_busy_for_someone(desk), Show(desk, "busy")]),
            when("Ready", [showing.IsReadyForSomeone(desk), Show(desk, "ready")]),
        ]),
    ])  # fmt: skip
