"""Those who have checked in and wait for their host. Nothing here holds a visitor's name."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Board, Key
from behaviours.leaves.action import Action
from behaviours.perceiving.people import BLIND_AFTER_S, PICTURE_AT, SERVING, VISITORS
from behaviours.receiving.visit import VISIT
from knowledge.receiving.visits import LINK_LASTS, Answer

SEEN_WITHIN_S = 5.0
LINGERS_S = 20.0
"""Someone who stays this long is not just crossing the lobby, and may be a guest whom the camera had lost."""
NEWS_LASTS_S = 120.0
MOST_FORMER = 30
UNREACHED = ("unreached", "unreached_untold")


@dataclass(frozen=True)
class Guest:
    visit: int
    host: str
    since: float
    """From when they count as kept waiting."""
    person: int | None
    host_told: bool
    """False until staff have been asked to find a host whom the office cannot reach."""
    answer: Answer | None = None
    """The host's, until it has been acted on."""
    reminded: bool = False
    news: str | None = None
    """The phrase that they have yet to hear."""
    settled: bool = False
    """Their host or staff have taken over, so they are forgotten once they have had the news."""
    arrived: str = ""
    """The time of day."""
    party: int | None = None
    """The first visit of those who checked in together."""
    why: str = ""
    """For staff: why the host's message has not arrived."""
    news_at: float = 0.0
    owed: Answer | None = None
    """An answer that they may not have heard, and that staff have not been given."""
    changed: bool = False
    """The answer came when they were already settled, so staff have to know of it too."""
    unseen_since: float | None = None
    """None while somebody in the lobby may be them, or the camera cannot tell."""
    room: str = ""
    """That of their appointment."""
    language: str = ""

    def is_with(self, other: "Guest") -> bool:
        return (self.host, self.party or self.visit) == (other.host, other.party or other.visit)


WAITING: Key[tuple[Guest, ...]] = Key("waiting for their host", tuple[Guest, ...], (), personal=True)
FORMER: Key[tuple[Guest, ...]] = Key("no longer waiting", tuple[Guest, ...], ())
"""The last who were settled, since a host may answer again. Their `since` is when that was."""
_IN_VIEW_SINCE: Key[dict[int, float]] = Key("in view since", dict[int, float], {}, personal=True)


def keep_guests(board: Board, guests: Iterable[Guest], t: float) -> None:
    """Put them on the blackboard, less those for whom nothing is left to do."""
    waiting: list[Guest] = []
    for guest in guests:
        if guest.news or guest.answer or guest.owed or not guest.settled:
            waiting.append(guest)
        else:
            board[FORMER] = (*board[FORMER], replace(guest, since=t))[-MOST_FORMER:]
    board[WAITING] = tuple(waiting)


def _is_someone_else_served(board: Board, guest: Guest, seen: Container[int | None]) -> bool:
    """And the guest is not known to be in view, so that this other visitor would take the news for their own."""
    visit = board[VISIT]
    return bool(visit and guest.visit not in visit.logged and guest.person not in seen)


class WatchGuests(Action):
    """Note whether each guest may still be in the lobby, and drop news that has gone stale."""

    def act(self) -> Status:
        t, guests, former = self.desk.t, self.board[WAITING], self.board[FORMER]
        if former and t - former[0].since > LINK_LASTS.total_seconds():
            self.board[FORMER] = former[1:]
        if not guests:
            self.board.clear(_IN_VIEW_SINCE)
            return Status.RUNNING
        before = self.board[_IN_VIEW_SINCE]
        seen = {id_: before.get(id_, t) for id_, one in self.board[VISITORS].items() if t - one.seen_at < SEEN_WITHIN_S}
        self.board[_IN_VIEW_SINCE] = seen
        # The camera gives a new number to someone whom it has lost, so anyone who is not accounted for may be them.
        others = seen.keys() - {self.board[SERVING], *(guest.person for guest in guests)}
        lingering = any(t - seen[id_] >= LINGERS_S for id_ in others)
        blind = t - self.board[PICTURE_AT] > BLIND_AFTER_S

        def watched(guest: Guest) -> Guest:
            if (guest.news and t - guest.news_at > NEWS_LASTS_S) or (
                guest.news in UNREACHED and _is_someone_else_served(self.board, guest, seen)
            ):
                guest = replace(guest, news=None)
            was_there = guest.unseen_since is None
            is_there = (
                blind or guest.person is None or guest.person in seen or (bool(others) if was_there else lingering)
            )
            return guest if is_there == was_there else replace(guest, unseen_since=None if is_there else t)

        keep_guests(self.board, map(watched, guests), t)
        return Status.RUNNING
