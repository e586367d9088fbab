"""Receive: one visitor at a time, from the greeting to the goodbye."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.emergency.responding import IsNoEmergency
from behaviours.receiving.greeting import Greet, IsDeskFree, IsSomeoneWaiting, IsVisitUnderWay, Wave
from behaviours.receiving.guests import WatchGuests
from behaviours.receiving.listening import (
    IsFromVisitor,
    IsMeantForDesk,
    IsSomethingSaid,
    LetItPass,
    NoteAnswer,
    OpenVisit,
)
from behaviours.receiving.noticing import ForgetTheGone, HearOffice, NoticeVisitor
from behaviours.receiving.parting import IsVisitorFinished, IsVisitorLeaving, IsVisitorSilent, SayGoodbye
from behaviours.safety.conditions import IsOutOfService
from trees.branches import Branches
from trees.composites import Together, first_of, in_turn, when
from trees.visiting import next_step
from trees.waiting import news, office_health, refusals, waiting_visitors


def receiving(desk: Desk) -> Branches:
    return Branches(
        perceive=[ForgetTheGone(desk), NoticeVisitor(desk), HearOffice(desk), WatchGuests(desk)],
        monitor=[waiting_visitors(desk), office_health(desk), refusals(desk), kiosk_alone(desk)],
        act=[receive(desk)],
    )


def receive(desk: Desk) -> Behaviour:
    return first_of("Receive", [see_off(desk), listen(desk), news(desk), welcome(desk), next_step(desk)])


def kiosk_alone(desk: Desk) -> Behaviour:
    """While Stay safe holds Act, the same dialogue goes on here, in silence."""
    return when("Kiosk alone", [
        IsOutOfService(desk),
        IsNoEmergency(desk),
        first_of("Receive at the kiosk", [see_off(desk), listen(desk), news(desk), next_step(desk)]),
    ])  # fmt: skip


def see_off(desk: Desk) -> Behaviour:
    return in_turn("See off", [
        IsVisitUnderWay(desk),
        first_of("Visit is over", [IsVisitorFinished(desk), IsVisitorLeaving(desk), IsVisitorSilent(desk)]),
        SayGoodbye(desk),
    ])  # fmt: skip


def listen(desk: Desk) -> Behaviour:
    """Above all that speaks, so that an answer cuts its question short."""
    return when("Listen", [
        IsSomethingSaid(desk),
        first_of("Whose words", [
            when("The visitor's", [IsFromVisitor(desk), NoteAnswer(desk)]),
            when("A newcomer's", [IsMeantForDesk(desk), OpenVisit(desk)]),
            LetItPass(desk),
        ]),
    ])  # fmt: skip


def welcome(desk: Desk) -> Behaviour:
    return in_turn("Welcome", [
        IsSomeoneWaiting(desk),
        IsDeskFree(desk),
        Together("Words and a wave", [Greet(desk), Wave(desk)]),
    ])  # fmt: skip
