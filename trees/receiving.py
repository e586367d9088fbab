"""Receive: one visitor at a time, from the greeting to the goodbye, and those who wait for their host.

Each branch reads the visit's form, so any of them can be interrupted and taken again.
"""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.emergency.evacuation import is_evacuation_under_way, is_nobody_evacuating
from behaviours.emergency.responding import is_emergency_under_way
from behaviours.leaves.stock import Wait
from behaviours.receiving import (
    asking,
    calling_staff,
    checking_in,
    deliveries,
    errands,
    registration,
    returning,
    signing_out,
    waiting,
)
from behaviours.receiving import noticing as health
from behaviours.receiving.asking import Ask, AskLeaver
from behaviours.receiving.calling_staff import GiveUp
from behaviours.receiving.checking_in import (
    is_form_unchosen,
    is_host_missing,
    is_in_doubt,
    is_name_missing,
    is_not_looked_up,
)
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
from behaviours.receiving.news import PassOnNews, has_news
from behaviours.receiving.noticing import ForgetTheGone, HearOffice, NoticeVisitor
from behaviours.receiving.parting import (
    IsVisitorLeaving,
    SayGoodbye,
    WarnOfTimeOut,
    is_form_untouched,
    is_kiosk_due_to_clear,
    is_visitor_finished,
    is_visitor_silent,
)
from behaviours.receiving.waiting import HandToStaff, IsAnyGuest
from trees.branches import Branches
from trees.composites import Always, Together, first_of, in_turn, or_else, when
from trees.listening import listen
from trees.priorities import even_out_of_service


def next_step(desk: Desk) -> Behaviour:
    return when("Visit", [
        is_visit_under_way(desk),
        first_of("Next step", [
            await_answer(desk),
            when("Emergency or not", [asking.may_be_an_emergency(desk), Ask(desk, "urgent")]),
            answer_question(desk),
            when("Small talk", [errands.is_chatting(desk), errands.Chat(desk)]),
            when("Short reply", [errands.is_remark_due(desk), errands.Remark(desk)]),
            mend(desk),
            when("Name not made out", [asking.is_name_unclear(desk), asking.AskToSpellName(desk)]),
            when("Code", [checking_in.is_code_wanted(desk), Ask(desk, "code")]),
            when("Check in", [is_here_for(desk, "check_in"), check_in(desk)]),
            when("Delivery", [is_here_for(desk, "delivery"), delivery(desk)]),
            when("Check out", [is_here_for(desk, "leaving"), check_out(desk)]),
            when("Way to the meeting", [is_here_for(desk, "returning"), way_to_meeting(desk)]),
            when("Colleague", [
                is_here_for(desk, "staff"),
                Conclude(desk, "Wave them through", "visit.colleague", "wave through"),
            ]),
            when("Group", [checking_in.is_group_incomplete(desk), Ask(desk, "companion")]),
            when("Anything else", [asking.is_more_unoffered(desk), asking.OfferMore(desk)]),
            asking.StayAvailable(desk),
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
                in_turn("Answer it", [
                    or_else("Its language", [errands.is_answer_translated(desk), errands.ExcuseTheLanguage(desk)]),
                    Together("Words and a pointer", [errands.GiveAnswer(desk), errands.PointTheWay(desk)]),
                ]),
            ]),
            Together("Admit it and keep it", [errands.AdmitIgnorance(desk), errands.NoteUnanswered(desk)]),
        ]),
    ])  # fmt: skip


def mend(desk: Desk) -> Behaviour:
    """An apology, then the tablet, then a person."""
    return first_of("Mend", [
        in_turn("Fetch a human", [
            calling_staff.IsHumanNeeded(desk),
            calling_staff.CallHuman(desk),
            calling_staff.SayHelpIsComing(desk),
        ]),
        when("Misunderstanding", [
            asking.is_misunderstood(desk),
            first_of("Way out", [
                in_turn("Person", [calling_staff.is_nothing_understood(desk), asking.Apologise(desk), GiveUp(desk)]),
                when("Tablet", [asking.is_speech_failing(desk), asking.OfferTablet(desk)]),
                asking.Apologise(desk),
            ]),
        ]),
        when("Offer a person", [calling_staff.is_person_wanted(desk), asking.OfferPerson(desk)]),
        when("Two meanings", [asking.are_there_two_meanings(desk), asking.AskWhichMeaning(desk)]),
    ])  # fmt: skip


def check_in(desk: Desk) -> Behaviour:
    """Where the office does not answer, or the details leave two people or none, a person is offered."""
    return first_of("Check-in step", [
        when("No name", [
            is_name_missing(desk),
            first_of("Ask", [
                when("Nor host", [is_host_missing(desk), is_form_unchosen(desk), asking.AskOpening(desk)]),
                Ask(desk, "name"),
            ]),
        ]),
        when("No host", [is_host_missing(desk), asking.AskHost(desk)]),
        when("Search", [is_not_looked_up(desk), checking_in.FindHost(desk)]),
        when("Not found", [checking_in.is_unknown(desk), checking_in.StrikeOut(desk)]),
        when("Part of a name", [checking_in.is_name_partial(desk), Ask(desk, "full_name")]),
        when("Namesakes", [asking.are_there_namesakes(desk), asking.AskWhichHost(desk)]),
        when("Which visitor", [is_in_doubt(desk, "visitor"), Ask(desk, "spell_visitor")]),
        when("Which host", [is_in_doubt(desk, "host"), Ask(desk, "spell_host")]),
        when("What is wrong", [checking_in.is_disputed(desk), Ask(desk, "mistake")]),
        when("Confirm", [checking_in.is_unconfirmed(desk), asking.ReadBack(desk)]),
        when("No kind", [registration.is_kind_missing(desk), registration.AskKind(desk)]),
        when("Empty field", [registration.is_field_missing(desk), registration.AskField(desk)]),
        when("No agreement", [registration.is_agreement_missing(desk), registration.AskAgreement(desk)]),
        when("Log and tell the host", [checking_in.is_confirmed(desk), checking_in.LogVisit(desk)]),
        when("Checked in", [checking_in.is_logged(desk), checking_in.SayCheckedIn(desk)]),
        GiveUp(desk),
    ])  # fmt: skip


def delivery(desk: Desk) -> Behaviour:
    return first_of("Delivery step", [
        when("No recipient", [deliveries.is_recipient_missing(desk), Ask(desk, "recipient")]),
        when("Search the staff", [
            is_not_looked_up(desk),
            or_else("Find the recipient", [deliveries.LookUpRecipient(desk), GiveUp(desk)]),
        ]),
        when("Which recipient", [asking.are_there_namesakes(desk), asking.AskWhichHost(desk)]),
        when("Read the delivery back", [deliveries.is_delivery_unconfirmed(desk), deliveries.ReadDeliveryBack(desk)]),
        in_turn("Take it in", [
            or_else("Tell someone", [
                is_errand_run(desk),
                deliveries.TellRecipient(desk),
                deliveries.TellStaffOfDelivery(desk),
            ]),
            deliveries.ThankCourier(desk),
        ]),
    ])  # fmt: skip


def way_to_meeting(desk: Desk) -> Behaviour:
    """A room is told only to someone who is known to be that visitor, or gives both names."""
    return first_of("Meeting step", [
        when("Their visit", [returning.is_their_visit_known(desk), returning.NoteRoom(desk)]),
        when("Who they are", [is_name_missing(desk), Ask(desk, "name")]),
        when("Whom they see", [is_host_missing(desk), asking.AskHost(desk)]),
        when("Search the visits", [is_not_looked_up(desk), signing_out.FindVisit(desk)]),
        when("Half a name", [checking_in.is_name_partial(desk), Ask(desk, "full_name")]),
        returning.StartCheckIn(desk),
    ])  # fmt: skip


def check_out(desk: Desk) -> Behaviour:
    return first_of("Check-out step", [
        when("No name", [is_name_missing(desk), Ask(desk, "leaver")]),
        when("Search the log", [
            is_not_looked_up(desk),
            or_else("Find the visit", [signing_out.FindVisit(desk), GiveUp(desk)]),
        ]),
        when("Part of their name", [checking_in.is_name_partial(desk), Ask(desk, "full_name")]),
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


def time_out(desk: Desk) -> Behaviour:
    return when("Time-out", [is_visit_under_way(desk), is_form_untouched(desk), WarnOfTimeOut(desk)])


def refusals(desk: Desk) -> Behaviour:
    return when("Refused message", [health.is_message_undelivered(desk), health.ReportUndelivered(desk)])


def receiving(desk: Desk) -> Branches:
    return Branches(
        perceive=[Always("Visits", [ForgetTheGone(desk), NoticeVisitor(desk), HearOffice(desk), WatchGuests(desk)])],
        monitor=[
            when("Waits", [is_nobody_evacuating(desk), waiting_visitors(desk)]),
            time_out(desk),
            office_health(desk),
            refusals(desk),
        ],
        act=[receive(desk)],
    )


def receive(desk: Desk) -> Behaviour:
    """While the robot is out of service this goes on at the kiosk, in silence. An emergency comes first there too."""
    return even_out_of_service(first_of("Receive", [
        when("Give way", [
            first_of("Emergency or evacuation", [is_emergency_under_way(desk), is_evacuation_under_way(desk)]),
            Wait(desk, "Wait for the all-clear"),
        ]),
        unanswered_doubt(desk),
        see_off(desk),
        listen(desk),
        news(desk),
        welcome(desk),
        next_step(desk),
    ]))  # fmt: skip


def unanswered_doubt(desk: Desk) -> Behaviour:
    """Someone who is asked whether it is an emergency may have run, or may be unable to answer."""
    return in_turn("Doubt unanswered", [
        is_visit_under_way(desk),
        asking.may_be_an_emergency(desk),
        first_of("No answer", [IsVisitorLeaving(desk), asking.is_answer_overdue(desk)]),
        calling_staff.ReportDoubt(desk),
    ])  # fmt: skip


def see_off(desk: Desk) -> Behaviour:
    return in_turn("See off", [
        is_visit_under_way(desk),
        first_of("Visit is over", [
            is_visitor_finished(desk),
            is_kiosk_due_to_clear(desk),
            IsVisitorLeaving(desk),
            is_visitor_silent(desk),
        ]),
        SayGoodbye(desk),
    ])  # fmt: skip


def welcome(desk: Desk) -> Behaviour:
    return in_turn("Welcome", [
        IsSomeoneWaiting(desk),
        is_desk_free(desk),
        is_robot_available(desk),
        Together("Words and a wave", [Greet(desk), Wave(desk)]),
    ])  # fmt: skip
