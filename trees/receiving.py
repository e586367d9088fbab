"""Receive: one visitor at a time, from the greeting to the goodbye, and those who wait for their host.

Each branch reads the visit's form, so any of them can be interrupted and taken again.
"""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.emergency.responding import is_emergency_under_way
from behaviours.leaves.stock import Wait
from behaviours.receiving import asking, checking_in, errands, signing_out, waiting
from behaviours.receiving import noticing as health
from behaviours.receiving.asking import Ask, AskLeaver, GiveUp
from behaviours.receiving.checking_in import is_host_missing, is_in_doubt, is_name_missing
from behaviours.receiving.errands import Conclude, is_errand_run, is_here_for
from behaviours.receiving.greeting import (
    AskToWait,
    Greet,
    IsSomeoneWaiting,
    Wave,
    is_desk_free,
    is_robot_available,
    is_someone_queuing,
    is_visit_under_way,
)
from behaviours.receiving.guests import WatchGuests
from behaviours.receiving.listening import (
    IsFromVisitor,
    IsMeantForDesk,
    LetItPass,
    NoteAnswer,
    OpenVisit,
    is_something_said,
)
from behaviours.receiving.news import PassOnNews, has_news
from behaviours.receiving.noticing import ForgetTheGone, HearOffice, NoticeVisitor
from behaviours.receiving.parting import IsVisitorLeaving, SayGoodbye, is_visitor_finished, is_visitor_silent
from behaviours.receiving.waiting import HandToStaff, IsAnyGuest
from trees.branches import Branches
from trees.composites import Always, Together, first_of, in_turn, or_else, when
from trees.priorities import even_out_of_service


def next_step(desk: Desk) -> Behaviour:
    return when("Visit", [
        is_visit_under_way(desk),
        first_of("Next step", [
            await_answer(desk),
            answer_question(desk),
            mend(desk),
            when("Check in", [is_here_for(desk, "check_in"), check_in(desk)]),
            when("Delivery", [is_here_for(desk, "delivery"), delivery(desk)]),
            when("Check out", [is_here_for(desk, "leaving"), check_out(desk)]),
            when("Colleague", [
                is_here_for(desk, "staff"),
                Conclude(desk, "Wave them through", "visit.colleague", "wave through"),
            ]),
            when("Group", [checking_in.is_group_incomplete(desk), Ask(desk, "companion")]),
            Ask(desk, "more"),
        ]),
    ])  # fmt: skip


def await_answer(desk: Desk) -> Behaviour:
    return in_turn("Await the answer", [
        asking.is_answer_awaited(desk),
        first_of("Meanwhile", [
            in_turn("Queue", [IsSomeoneWaiting(desk), is_someone_queuing(desk), AskToWait(desk)]),
            in_turn("Silence", [asking.is_answer_overdue(desk), asking.Prompt(desk)]),
            asking.WaitForAnswer(desk),
        ]),
    ])  # fmt: skip


def answer_question(desk: Desk) -> Behaviour:
    return when("Question", [
        errands.is_question_open(desk),
        first_of("Reply", [
            when("Known", [
                errands.is_answer_known(desk),
                Together("Words and a pointer", [errands.GiveAnswer(desk), errands.PointTheWay(desk)]),
            ]),
            errands.AdmitIgnorance(desk),
        ]),
    ])  # fmt: skip


def mend(desk: Desk) -> Behaviour:
    """An apology, then the tablet, then a human."""
    return first_of("Mend", [
        in_turn("Fetch a human", [asking.IsHumanNeeded(desk), asking.CallHuman(desk), asking.SayHelpIsComing(desk)]),
        when("Misunderstanding", [
            asking.is_misunderstood(desk),
            first_of("Way out", [
                when("Tablet", [asking.is_speech_failing(desk), asking.OfferTablet(desk)]),
                asking.Apologise(desk),
            ]),
        ]),
    ])  # fmt: skip


def check_in(desk: Desk) -> Behaviour:
    """Where the office does not answer, or a spelling leaves two people, a human takes over."""
    return first_of("Check-in step", [
        when("No name", [
            is_name_missing(desk),
            first_of("Ask", [when("Nor host", [is_host_missing(desk), Ask(desk, "opening")]), Ask(desk, "name")]),
        ]),
        when("No host", [is_host_missing(desk), Ask(desk, "host")]),
        when("Search", [checking_in.is_not_looked_up(desk), checking_in.FindHost(desk)]),
        when("Not found", [checking_in.is_unknown(desk), checking_in.StrikeOut(desk)]),
        when("Which visitor", [is_in_doubt(desk, "visitor"), Ask(desk, "spell_visitor")]),
        when("Which host", [is_in_doubt(desk, "host"), Ask(desk, "spell_host")]),
        when("Confirm", [checking_in.is_unconfirmed(desk), Ask(desk, "confirm")]),
        when("Log and tell the host", [checking_in.is_confirmed(desk), checking_in.LogVisit(desk)]),
        when("Checked in", [checking_in.is_logged(desk), checking_in.SayCheckedIn(desk)]),
        GiveUp(desk),
    ])  # fmt: skip


def delivery(desk: Desk) -> Behaviour:
    return first_of("Delivery step", [
        when("No recipient", [errands.is_recipient_missing(desk), Ask(desk, "recipient")]),
        in_turn("Take it in", [
            or_else("Tell someone", [
                is_errand_run(desk),
                errands.TellRecipient(desk),
                errands.TellStaffOfDelivery(desk),
            ]),
            Conclude(desk, "Thank the courier", "visit.delivery"),
        ]),
        GiveUp(desk),
    ])  # fmt: skip


def check_out(desk: Desk) -> Behaviour:
    return first_of("Check-out step", [
        when("No name", [is_name_missing(desk), Ask(desk, "leaver")]),
        when("Search the log", [
            checking_in.is_not_looked_up(desk),
            or_else("Find the visit", [signing_out.FindVisit(desk), GiveUp(desk)]),
        ]),
        when("Which visit", [
            signing_out.is_host_needed(desk),
            AskLeaver(desk, "host", "Ask whom they saw", "ask whom they saw"),
        ]),
        when("Staying", [signing_out.is_sign_out_refused(desk), signing_out.SayNobodySignedOut(desk)]),
        when("Read back", [
            checking_in.is_unconfirmed(desk),
            AskLeaver(desk, "confirm", "Ask to confirm the sign-out", "confirm sign-out"),
        ]),
        in_turn("Sign out", [
            signing_out.is_sign_out_agreed(desk),
            or_else("Once", [is_errand_run(desk), signing_out.SignOut(desk)]),
            Conclude(desk, "Say signed out", "visit.checked_out", "check out"),
        ]),
        signing_out.StrikeOutName(desk),
    ])  # fmt: skip


def waiting_visitors(desk: Desk) -> Behaviour:
    """Messages go out from here whatever Act is doing. What the visitor should hear is left for `news`."""
    return Always("Waiting visitors", [
        when("Host declines", [
            IsAnyGuest(desk, "Has a host declined", waiting.declined),
            HandToStaff(desk, waiting.declined, "cannot_come"),
        ]),
        when("Host answers", [IsAnyGuest(desk, "Has a host answered", waiting.answered), waiting.NoteHostAnswer(desk)]),
        when("Answer unheard", [
            IsAnyGuest(desk, "Is an answer unheard", waiting.untold),
            waiting.HaveAnswerPassedOn(desk),
        ]),
        when("No address", [
            IsAnyGuest(desk, "Is a host out of reach", waiting.unreachable),
            waiting.HaveHostFound(desk),
        ]),
        when("Reminder", [IsAnyGuest(desk, "Is a reminder due", waiting.unreminded), waiting.RemindHost(desk)]),
        when("Long wait", [
            IsAnyGuest(desk, "Is a wait too long", waiting.long_wait),
            HandToStaff(desk, waiting.long_wait, "long_wait"),
        ]),
        when("Fetched", [IsAnyGuest(desk, "Has a guest gone", waiting.fetched), waiting.TakeAsFetched(desk)]),
    ])  # fmt: skip


def news(desk: Desk) -> Behaviour:
    return when("News", [IsAnyGuest(desk, "Is there news", has_news), PassOnNews(desk)])


def office_health(desk: Desk) -> Behaviour:
    return when("Office health", [health.is_office_in_trouble(desk), health.ReportOfficeTrouble(desk)])


def refusals(desk: Desk) -> Behaviour:
    return when("Refused message", [health.is_message_undelivered(desk), health.ReportUndelivered(desk)])


def receiving(desk: Desk) -> Branches:
    return Branches(
        perceive=[ForgetTheGone(desk), NoticeVisitor(desk), HearOffice(desk), WatchGuests(desk)],
        monitor=[waiting_visitors(desk), office_health(desk), refusals(desk)],
        act=[receive(desk)],
    )


def receive(desk: Desk) -> Behaviour:
    """While the robot is out of service this goes on at the kiosk, in silence. An emergency comes first there too."""
    return even_out_of_service(first_of("Receive", [
        when("Give way", [is_emergency_under_way(desk), Wait(desk, "Wait for the all-clear")]),
        see_off(desk),
        listen(desk),
        news(desk),
        welcome(desk),
        next_step(desk),
    ]))  # fmt: skip


def see_off(desk: Desk) -> Behaviour:
    return in_turn("See off", [
        is_visit_under_way(desk),
        first_of("Visit is over", [is_visitor_finished(desk), IsVisitorLeaving(desk), is_visitor_silent(desk)]),
        SayGoodbye(desk),
    ])  # fmt: skip


def listen(desk: Desk) -> Behaviour:
    """Above all that speaks, so that an answer cuts its question short."""
    return when("Listen", [
        is_something_said(desk),
        first_of("Whose words", [
            when("The visitor's", [IsFromVisitor(desk), NoteAnswer(desk)]),
            when("A newcomer's", [IsMeantForDesk(desk), OpenVisit(desk)]),
            LetItPass(desk),
        ]),
    ])  # fmt: skip


def welcome(desk: Desk) -> Behaviour:
    return in_turn("Welcome", [
        IsSomeoneWaiting(desk),
        is_desk_free(desk),
        is_robot_available(desk),
        Together("Words and a wave", [Greet(desk), Wave(desk)]),
    ])  # fmt: skip
