"""Visitors who wait for their host, and the watch on the office."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.receiving import office_health as health
from behaviours.receiving import waiting
from behaviours.receiving.news import PassOnNews, has_news
from behaviours.receiving.waiting import HandToStaff, IsAnyGuest
from trees.composites import Always, when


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
