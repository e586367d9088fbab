"""The visitors of a run, with the names that they gave, and whom each decision was for."""

from behaviours.commands.base import Start
from behaviours.kiosk.screens import SCREENS, OnScreen
from behaviours.receiving.guests import WAITING
from behaviours.receiving.visit import VISIT, Visit
from knowledge.explanations.events import Record, Visitor
from knowledge.reasons.records import Decision
from knowledge.receiving.directory import Match
from perception.percepts.people import Engagement
from perception.percepts.speech import Meaning
from trees.engine.moment import Moment
from trees.screens import screen_of


def visits_at_screens(moment: Moment) -> list[tuple[str, Visit]]:
    """A recorded moment has only the blackboard from before its tick."""
    screens = moment.before.board.get(SCREENS.name, {}) | moment.after.board.get(SCREENS.name, {})
    return [(screen, one.visit) for screen, one in screens.items() if one.visit]


def _note_names(visitor: Visitor, meaning: Meaning) -> None:
    visitor.names[:0] = {meaning.name} - {"", *visitor.names}
    visitor.hosts[:0] = {meaning.host} - {"", *visitor.hosts}


class Visitors:
    """Keeps a record's list of them. One who is out of view is known by the time when their visit began."""

    def __init__(self, record: Record, source: str) -> None:
        self.record, self._source = record, source
        self._people: dict[int | tuple[float] | str, Visitor] = {}
        """The latest of each person, each visit out of view and each further screen."""

    def follow(self, moment: Moment, *, arrival_seen: bool) -> None:
        when = moment.now.timestamp()
        for seen in moment.people:
            in_view = self.find(seen.id, moment, arrival_seen=arrival_seen)
            in_view.until = when
            in_view.engaged |= seen.engagement is Engagement.ENGAGED
        # A recorded moment has only the blackboard from before its tick.
        visit: Visit | None = moment.after.board.get(VISIT.name) or moment.before.board.get(VISIT.name)
        opened = any(one.action == "open visit" and not screen_of(one) for one in moment.decisions)
        person = moment.serving or next((one.person for one in moment.decisions if one.action == "say goodbye"), None)
        key = person or ((visit.began_at,) if visit else (moment.t,) if opened else None)
        if person is None and visit and not opened and (last := self.record.serving) and last.person:
            key = last.person if moment.before.board.get(VISIT.name) else key
        visitor = self.record.serving = self.find(key, moment, arrival_seen=arrival_seen) if key else None
        if visitor and key and visit and visit.group and visit.checked_in and self._names_another(visitor, moment):
            del self._people[key]
            visitor = self.record.serving = self.find(key, moment)
        if visitor:
            visitor.until, visitor.engaged = when, True
            for meaning in moment.inputs:
                if isinstance(meaning, Meaning) and meaning.heard.person in (None, visitor.person):
                    _note_names(visitor, meaning)
            if visit and moment.before.board.get(VISIT.name, visit).began_at == visit.began_at:
                self._read_form(visitor, visit)
        self._follow_screens(moment)

    def _names_another(self, visitor: Visitor, moment: Moment) -> bool:
        """Each of a party is a visitor of their own, though one person speaks for them all."""
        is_logged = any(one.visitor is visitor and one.action == "check in" for one in self.record.events[-40:])
        return is_logged and any(isinstance(one, Meaning) and one.name for one in moment.inputs)

    def _follow_screens(self, moment: Moment) -> None:
        opened = [screen for one in moment.decisions if one.action == "open visit" and (screen := screen_of(one))]
        for screen in opened:
            self._people.pop(screen, None)
        for screen, visit in visits_at_screens(moment):
            if screen not in opened:
                self._read_form(self.at_screen(screen, moment), visit)
        for entered in moment.inputs:
            if isinstance(entered, OnScreen) and entered.meaning:
                _note_names(self.at_screen(entered.screen, moment), entered.meaning)

    def at_screen(self, screen: str, moment: Moment) -> Visitor:
        visitor = self.find(screen, moment, arrival_seen=screen not in moment.before.board.get(SCREENS.name, ()))
        visitor.until, visitor.engaged, visitor.at_further_screen = moment.now.timestamp(), True, True
        return visitor

    def find(self, key: int | tuple[float] | str, moment: Moment, *, arrival_seen: bool = True) -> Visitor:
        if key not in self._people:
            when, person = moment.now.timestamp(), key if isinstance(key, int) else None
            self._people[key] = Visitor(person, when, when, arrival_seen=arrival_seen, source=self._source)
            self.record.visitors.append(self._people[key])
        return self._people[key]

    def _read_form(self, visitor: Visitor, visit: Visit) -> None:
        match = visit.finding if isinstance(visit.finding, Match) else None
        for names, name in ((visitor.names, match and match.visitor), (visitor.hosts, match and match.host)):
            if name and not (names is visitor.hosts and match and match.host_withheld):
                names[:] = [*(one for one in names if one != name), name]
        visitor.errands += {visit.purpose} - {*visitor.errands}
        visitor.logged += [one for one in visit.logged if one not in visitor.logged]

    def whose(self, moment: Moment, decision: Decision, *, personal: bool) -> Visitor | None:
        if decision.person is not None:
            return self.find(decision.person, moment)
        if screen := screen_of(decision):
            return self.at_screen(screen, moment)
        if not personal:
            return None
        names = {fact.name for check in decision.because for fact in check.facts}
        serving = self.record.serving
        if names.isdisjoint(("host or staff have taken over", "news for a waiting visitor", "host's answer")):
            return serving if serving and serving.person is None else None
        unseen = {guest.visit for guest in moment.before.board.get(WAITING.name, ()) if guest.person is None}
        if not unseen:
            # They have become a guest in this very tick.
            return serving if serving and serving.person is None else None
        guests = [one for one in self.record.visitors if unseen.intersection(one.logged)]
        words = " ".join([*moment.said, *(str(order.command) for order in moment.orders if isinstance(order, Start))])
        guests = [one for one in guests if one.host and one.host in words] or guests
        return guests[0] if len(guests) == 1 else None

    def forget_earlier(self) -> None:
        """Drop those who have no part in what the record still holds."""
        record = self.record
        involved = {event.visitor for event in record.events}
        record.visitors = [one for one in record.visitors if one.until >= record.since or one in involved]
        kept = set(record.visitors)
        self._people = {key: one for key, one in self._people.items() if one in kept}
        for visitor in record.visitors:
            visitor.arrival_seen &= visitor.since >= record.since
