"""The next step of a visit. Each branch reads the visit's form, so any of them can be interrupted and taken again."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.receiving import asking, checking_in, errands, signing_out
from behaviours.receiving.asking import Ask, AskLeaver, GiveUp
from behaviours.receiving.checking_in import IsHostMissing, IsInDoubt, IsNameMissing
from behaviours.receiving.errands import Conclude, IsErrandRun, IsHereFor
from behaviours.receiving.greeting import AskToWait, IsSomeoneQueuing, IsSomeoneWaiting, IsVisitUnderWay
from trees.composites import Together, first_of, in_turn, or_else, when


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
                Together("Words and a pointer", [errands.Answer(desk), errands.PointTheWay(desk)]),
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
        when("Search", [checking_in.IsNotLookedUp(desk), checking_in.LookUp(desk)]),
        when("Not found", [checking_in.IsUnknown(desk), checking_in.StrikeOut(desk)]),
        when("Which visitor", [IsInDoubt(desk, "visitor"), Ask(desk, "spell_visitor")]),
        when("Which host", [IsInDoubt(desk, "host"), Ask(desk, "spell_host")]),
        when("Confirm", [checking_in.IsUnconfirmed(desk), Ask(desk, "confirm")]),
        when("Log and tell the host", [checking_in.IsConfirmed(desk), checking_in.CheckIn(desk)]),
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
            or_else("Find the visit", [signing_out.FindLeaver(desk), GiveUp(desk)]),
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
            or_else("Once", [IsErrandRun(desk), signing_out.CheckOut(desk)]),
            Conclude(desk, "Say signed out", "visit.checked_out", "check out"),
        ]),
        signing_out.StrikeOutName(desk),
    ])  # fmt: skip
