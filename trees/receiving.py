"""Receive: one visitor at a time, from the greeting to the goodbye, and those who wait for their host.

Each branch reads the visit's form, so any of them can be interrupted and taken again.
"""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.emergency.responding import IsNoEmergency
from behaviours.receiving import asking, checking_in, errands, signing_out, waiting
from behaviours.receiving import noticing as health
from behaviours.receiving.asking import Ask, AskLeaver, GiveUp
from behaviours.receiving.checking_in import IsHostMissing, IsInDoubt, IsNameMissing
from behaviours.receiving.errands import Conclude, IsErrandRun, IsHereFor
from behaviours.receiving.greeting import (
    AskToWait,
    Greet,
    IsDeskFree,
    IsSomeoneQueuing,
    IsSomeoneWaiting,
    IsVisitUnderWay,
    Wave,
)
from behaviours.receiving.guests import WatchGuests
from behaviours.receiving.listening import (
    IsFromVisitor,
    IsMeantForDesk,
    IsSomethingSaid,
    LetItPass,
    NoteAnswer,
    OpenVisit,
)
from behaviours.receiving.news import PassOnNews, has_news
from behaviours.receiving.noticing import ForgetTheGone, HearOffice, NoticeVisitor
from behaviours.receiving.parting import IsVisitorFinished, IsVisitorLeaving, IsVisitorSilent, SayGoodbye
from behaviours.receiving.waiting import HandToStaff, IsAnyGuest
from behaviours.safety.hazards import IsOutOfService
from trees.branches import Branches
from trees.composites import Always, Together, first_of, in_turn, or_else, when


def next_step(desk: Desk) -> Behaviour:
    return when("Visit", [
        IsVisitUnderWay(desk),
        first_of("Next step", [
            await_answer(desk),
            answer_question(desk),
            mend(desk),
            when("Check in", [IsHereFor(desk, "check_in"), check_in(desk)]),
            when("Delivery", [IsHereFor(desk, "delivery"), delivery(desk)]),
            when("Check out", [IsHereFor(desk, "leaving"), check_out(desk)]),
            when("Colleague", [
                IsHereFor(desk, "staff"),
                Conclude(desk, "Wave them through", "visit.colleague", "wave through"),
            ]),
            when("Group", [checking_in.IsGroupIncomplete(desk), Ask(desk, "companion")]),
            Ask(desk, "more"),
        ]),
    ])  # fmt: skip


def await_answer(desk: Desk) -> Behaviour:
    return in_turn("Await the answer", [
        asking.IsAnswerAwaited(desk),
        first_of("Meanwhile", [
            in_turn("Queue", [IsSomeoneWaiting(desk), IsSomeoneQueuing(desk), AskToWait(desk)]),
            in_turn("Silence", [asking.IsAnswerOverdue(desk), asking.Prompt(desk)]),
            asking.WaitForAnswer(desk),
        ]),
    ])  # fmt: skip


def answer_question(desk: Desk) -> Behaviour:
    return when("Question", [
        errands.IsQuestionOpen(desk),
        first_of("Reply", [
            when("Known", [
                errands.IsAnswerKnown(desk),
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
            asking.IsMisunderstood(desk),
            first_of("Way out", [
                when("Tablet", [asking.IsSpeechFailing(desk), asking.OfferTablet(desk)]),
                asking.Apologise(desk),
            ]),
        ]),
    ])  # fmt: skip


def check_in(desk: Desk) -> Behaviour:
    """Where the office does not answer, or a spelling leaves two people, a human takes over."""
    return first_of("Check-in step", [
        when("No name", [
            IsNameMissing(desk),
            first_of("Ask", [when("Nor host", [IsHostMissing(desk), Ask(desk, "opening")]), Ask(desk, "name")]),
        ]),
        when("No host", [IsHostMissing(desk), Ask(desk, "host")]),
        when("Search", [checking_in.IsNotLookedUp(desk), checking_in.FindHost(desk)]),
        when("Not found", [checking_in.IsUnknown(desk), checking_in.StrikeOut(desk)]),
        when("Which visitor", [IsInDoubt(desk, "visitor"), Ask(desk, "spell_visitor")]),
        when("Which host", [IsInDoubt(desk, "host"), Ask(desk, "spell_host")]),
        when("Confirm", [checking_in.IsUnconfirmed(desk), Ask(desk, "confirm")]),
        when("Log and tell the host", [checking_in.IsConfirmed(desk), checking_in.LogVisit(desk)]),
        when("Checked in", [checking_in.IsLogged(desk), checking_in.SayCheckedIn(desk)]),
        GiveUp(desk),
    ])  # fmt: skip


def delivery(desk: Desk) -> Behaviour:
    return first_of("Delivery step", [
        when("No recipient", [errands.IsRecipientMissing(desk), Ask(desk, "recipient")]),
        in_turn("Take it in", [
            or_else("Tell someone", [
                IsErrandRun(desk),
                errands.TellRecipient(desk),
                errands.TellStaffOfDelivery(desk),
            ]),
            Conclude(desk, "Thank the courier", "visit.delivery"),
        ]),
        GiveUp(desk),
    ])  # fmt: skip


def check_out(desk: Desk) -> Behaviour:
    return first_of("Check-out step", [
        when("No name", [IsNameMissing(desk), Ask(desk, "leaver")]),
        when("Search the log", [
            checking_in.IsNotLookedUp(desk),
            or_else("Find the visit", [signing_out.FindVisit(desk), GiveUp(desk)]),
        ]),
        when("Which visit", [
            signing_out.IsHostNeeded(desk),
            AskLeaver(desk, "host", "Ask whom they saw", "ask whom they saw"),
        ]),
        when("Staying", [signing_out.IsSignOutRefused(desk), signing_out.SayNobodySignedOut(desk)]),
        when("Read back", [
            checking_in.IsUnconfirmed(desk),
            AskLeaver(desk, "confirm", "Ask to confirm the sign-out", "confirm sign-out"),
        ]),
        in_turn("Sign out", [
            signing_out.IsSignOutAgreed(desk),
            or_else("Once", [IsErrandRun(desk), signing_out.SignOut(desk)]),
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
    return when("Office health", [health.IsOfficeInTrouble(desk), health.ReportOfficeTrouble(desk)])


def refusals(desk: Desk) -> Behaviour:
    return when("Refused message", [health.IsMessageUndelivered(desk), health.ReportUndelivered(desk)])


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
