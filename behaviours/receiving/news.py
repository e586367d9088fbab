"""Telling those who wait what their host has answered, or that the host is being chased."""

from collections.abc import Iterator
from dataclasses import replace

from behaviours.config import listed
from behaviours.desk import Desk
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.people import SERVING
from behaviours.receiving.guests import FORMER, UNREACHED, WAITING, Guest, keep_guests
from behaviours.receiving.visit import VISIT, Tell
from behaviours.receiving.waiting import ForGuest, in_lobby
from knowledge.reasons.facts import Fact

STILL_ABOUT_S = 900.0
"""Someone who was settled this lately may still be in the lobby, and take another's news for their own."""
_APOLOGIES = ("waiting", "waiting_untold", "long_wait", "long_wait_untold")


def has_news(guest: Guest, desk: Desk) -> Iterator[Fact]:
    """Another visitor's turn is not interrupted, and their screen shows nothing of it."""
    yield Fact("news for a waiting visitor", guest.news is not None)
    visit = desk.board[VISIT]
    theirs = bool(visit and guest.visit in visit.logged and visit.purpose == "nothing")
    yield Fact("free to speak", not visit or theirs)
    on_their_screen = bool(theirs and visit and visit.typing)
    yield Fact("news would be heard", desk.board[HALTED_BY] is None or on_their_screen)
    if guest.news in (*_APOLOGIES, *UNREACHED):
        yield in_lobby(guest)


class PassOnNews(ForGuest, Tell):
    """Give a visitor or a party their news. One apology serves all who wait for that host."""

    decision = "pass on news"
    need = staticmethod(has_news)

    def is_shared(self, first: Guest, other: Guest) -> bool:
        return (first.host, first.news, first.language) == (other.host, other.news, other.language) and (
            first.news in _APOLOGIES or first.is_with(other)
        )

    def language(self) -> str:
        return self.guest.language if self.board[VISIT] is None else self.desk.language

    def whom(self) -> int | None:
        return ForGuest.whom(self) if self.board[VISIT] is None else self.board[SERVING]

    def words(self) -> str:
        news = self.desk.phrase(f"news.{self.guest.news}", host=self.guest.host)
        return f"{self._whose()} {news}".strip() if self.board[VISIT] is None else news

    def told(self) -> None:
        spoken, guest = self.has_succeeded, self.guest
        heard = spoken and not guest.changed and (self.board[VISIT] is not None or guest.unseen_since is None)
        self.amend(news=None, **({"owed": None} if heard else {}))

    def end(self) -> None:
        """An apology that was cut short is not begun again."""
        if self.guest.news in (*_APOLOGIES, *UNREACHED):
            cut = [one.visit in self.visits and one.news == self.guest.news for one in self.board[WAITING]]
            guests = (
                replace(one, news=None) if is_cut else one for one, is_cut in zip(self.board[WAITING], cut, strict=True)
            )
            keep_guests(self.board, guests, self.desk.t)
        super().end()

    def _whose(self) -> str:
        """Where others have come to see the same host, the time of check-in says who is meant, and names nobody."""
        guest, t = self.guest, self.desk.t
        about = [*self.board[WAITING], *(one for one in self.board[FORMER] if t - one.since < STILL_ABOUT_S)]
        others = [one for one in about if one.host == guest.host and not one.is_with(guest)]
        if not others or any(one.visit in self.visits for one in others):
            return ""
        parties = sorted({one.party or one.visit for one in (guest, *others) if one.arrived == guest.arrived})
        if len(parties) == 1:
            return self.desk.phrase("news.whose", time=guest.arrived)
        place, ordinals = parties.index(guest.party or guest.visit), listed(self.desk.phrase("news.ordinals"))
        nth = ordinals[place] if place < len(ordinals) else f"{place + 1}."
        return self.desk.phrase("news.whose_of_several", nth=nth, time=guest.arrived)
