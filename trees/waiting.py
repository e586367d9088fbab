"""Visitors who wait for their host, and the watch on the office."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.receiving import waiting
from behaviours.receiving.office_health import IsOfficeInTrouble, ReportOfficeTrouble
from behaviours.receiving.waiting import HandToStaff, IsAnyGuest
from trees.composites import first_of, when


def waiting_visitors(desk: Desk) -> Behaviour:
    """Messages go out from here whatever Act is doing. What the visitor should hear is left for `news`."""
    return first_of("Waiting visitors", [
        when("Host declines", [
            IsAnyGuest(desk, "Has a host declined", waiting.declined),
            HandToStaff(desk, waiting.declined, "cannot_come", news="cannot_come"),
        ]),
        when("Host answers", [IsAnyGuest(desk, "Has a host answered", waiting.answered), waiting.NoteHostAnswer(desk)]),
        when("No address", [
            IsAnyGuest(desk, "Is a host out of reach", waiting.unreachable),
            HandToStaff(desk, waiting.unreachable, "no_address", news=None),
        ]),
        when("Reminder", [IsAnyGuest(desk, "Is a reminder due", waiting.unreminded), waiting.RemindHost(desk)]),
        when("Long wait", [
            IsAnyGuest(desk, "Is a wait too long", waiting.long_wait),
            HandToStaff(desk, waiting.long_wait, "long_wait", news="long_wait"),
        ]),
    ])  # fmt: skip


def news(desk: Desk) -> Behaviour:
    return when("News", [IsAnyGuest(desk, "Is there news", waiting.has_news), waiting.PassOnNews(desk)])


def office_health(desk: Desk) -> Behaviour:
    return when("Office health", [IsOfficeInTrouble(desk), ReportOfficeTrouble(desk)])
