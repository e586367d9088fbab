"""What mail has said of meetings, and which of it stands, in whatever order it came.

What each sender has said is kept apart. Any colleague can announce a meeting by forwarding it, but what its organiser
has sent is changed by nobody else.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

REMEMBERED = timedelta(days=90)
"""That a meeting is over or cancelled, in case an older mail about it turns up."""


@dataclass(frozen=True)
class Notice:
    """What one mail says of a meeting, or of one of its occurrences. Only `text` names anybody."""

    meeting: str
    forwarder: str
    """A hash of the sender. Empty if that is the organiser."""
    occurrence: str
    """When it was first due. Empty for the whole meeting."""
    sequence: int
    stamp: str
    cancelled: bool
    digest: str
    """The same for a second copy."""
    last_day: str
    """After which it has no effect, but for keeping older notices out."""
    text: str = ""
    """The event's zones, times, people and room, in iCalendar. Empty once it brings no visitor."""

    @property
    def version(self) -> tuple[int, str, bool]:
        return self.sequence, self.stamp, self.cancelled


def with_added(known: Iterable[Notice], new: Iterable[Notice]) -> list[Notice]:
    """The latest from each sender about each meeting and occurrence. A copy does not bring back what was erased."""
    latest: dict[tuple[str, str, str], Notice] = {}
    for one in (*known, *new):
        last = latest.get(slot := (one.meeting, one.forwarder, one.occurrence))
        if not last or one.version > last.version or (one.version == last.version and one.digest != last.digest):
            latest[slot] = one
    return list(latest.values())


def still_needed(notices: Sequence[Notice], today: date) -> list[Notice]:
    """A meeting that is over, or that its organiser has cancelled, loses its names. Later it goes altogether."""
    over, forgotten = (today - timedelta(days=2)).isoformat(), (today - REMEMBERED).isoformat()
    standing = {id(one) for view in views(notices) for one in view}
    running = {one.meeting for one in notices if one.last_day >= forgotten}
    return [
        one if id(one) in standing and one.last_day > over else replace(one, text="")
        for one in notices
        if one.last_day >= forgotten or (not one.occurrence and one.meeting in running)
    ]


def withdrawn(notices: Iterable[Notice]) -> dict[str, int]:
    """By meeting, the lowest SEQUENCE at which another source's copy of it is not out of date."""
    return {one.meeting: one.sequence + one.cancelled for one in notices if not (one.forwarder or one.occurrence)}


def views(notices: Iterable[Notice]) -> Iterator[list[Notice]]:
    """Each meeting as its organiser has sent it, or else as each forwarder has, with the organiser's changes."""
    meetings: defaultdict[str, defaultdict[str, dict[str, Notice]]] = defaultdict(lambda: defaultdict(dict))
    for one in notices:
        meetings[one.meeting][one.forwarder][one.occurrence] = one
    for senders in meetings.values():
        own = senders.pop("", {})
        for view in [own] if "" in own or not senders else [theirs | own for theirs in senders.values()]:
            whole = view.get("")
            is_off = whole and whole.cancelled
            if standing := [one for one in view.values() if not (whole and is_off) or one.stamp > whole.stamp]:
                yield standing
