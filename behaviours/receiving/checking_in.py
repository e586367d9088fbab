"""From a name to a line in the log."""

from abc import abstractmethod
from dataclasses import replace

from py_trees.common import Status

from behaviours.commands import office
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.perceiving.people import PEOPLE
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import VISIT, Tell, Visit, VisitCondition, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Doubt, Match
from perception.percepts.people import Engagement

OFFICE_WITHIN_S = 15.0


def _result(visit: Visit) -> str:
    """The look-up's result in words that name nobody."""
    if isinstance(visit.finding, Match):
        return "one match"
    return {None: "not made", "visitor": "unsure of the visitor", "host": "unsure of the host"}.get(
        visit.finding, str(visit.finding)
    )


class IsNameMissing(VisitCondition):
    """They have given neither a name nor a code."""

    def fact(self, visit: Visit) -> Fact:
        return Fact("name or code given", bool(visit.claim.name or visit.claim.code), "is", False)


class IsHostMissing(VisitCondition):
    """They have named no host, and given no code."""

    def fact(self, visit: Visit) -> Fact:
        return Fact("host or code given", bool(visit.claim.host or visit.claim.code), "is", False)


class IsNotLookedUp(VisitCondition):
    """The office has not been asked about these details."""

    def fact(self, visit: Visit) -> Fact:
        return Fact("looked up", visit.finding is not None, "is", False)


class AskOffice(VisitLeaf, Action):
    """Runs until the office's answer changes the form, trying again through a restart. Fails if none comes."""

    @abstractmethod
    def command(self) -> office.OfficeCommand: ...

    def act(self) -> Status:
        return self.keep(self.command()) if self.elapsed_s < OFFICE_WITHIN_S else Status.FAILURE


class FindHost(AskOffice):
    """Have the office find the appointment, or else the host."""

    decision = "look up"

    def command(self) -> office.OfficeCommand:
        return office.LookUp(self.form.claim)


class IsUnknown(VisitCondition):
    """No host has such a name, or no appointment today has that code."""

    def fact(self, visit: Visit) -> Fact:
        return Fact("host or code known", visit.finding not in ("unknown host", "unknown code"), "is", False)


class StrikeOut(VisitLeaf, Action):
    """Take the unknown detail off the form, so that it is asked for again."""

    decision = "find no match"

    def act(self) -> Status:
        claim, finding = self.form.claim, str(self.form.finding)
        spelt = tuple(whose for whose in claim.spelt if whose != "host")
        claim = replace(claim, code="") if claim.code else replace(claim, host="", spelt=spelt)
        self.misunderstood(finding.replace(" ", "_"), claim=claim, finding=None)
        return Status.SUCCESS


class IsInDoubt(VisitLeaf, Condition):
    """The name fits two people, or none well, and has not been spelt."""

    def __init__(self, desk: Desk, whose: Doubt) -> None:
        super().__init__(desk, f"Is the {whose} in doubt")
        self.whose = whose

    def check(self) -> bool:
        return self.holds(
            Fact("look-up", _result(self.form), "is", f"unsure of the {self.whose}"),
            Fact("name spelt", self.whose in self.form.claim.spelt, "is", False),
        )


class IsUnconfirmed(VisitLeaf, Condition):
    """There is one match, and the visitor has not agreed to it."""

    def check(self) -> bool:
        return self.holds(
            Fact("look-up", _result(self.form), "is", "one match"),
            Fact("confirmed", self.form.confirmed, "is", False),
        )


class IsConfirmed(VisitLeaf, Condition):
    """The visitor has agreed to the match, and is not in the log yet."""

    def check(self) -> bool:
        return self.holds(
            Fact("confirmed", self.form.confirmed), Fact("in the log", self.form.host_told is not None, "is", False)
        )


class LogVisit(AskOffice):
    """Have the office log the visit and tell the host."""

    decision = "check in"

    def command(self) -> office.OfficeCommand:
        assert isinstance(self.form.finding, Match)
        return office.CheckIn(self.form.finding)


class IsLogged(VisitLeaf, Condition):
    """The visit and the message to the host are safely on disk."""

    def check(self) -> bool:
        return self.holds(Fact("in the log", self.form.confirmed and self.form.host_told is not None))


class SayCheckedIn(Tell):
    """Tell them that they are checked in, whether they are early or late, and what happens next."""

    decision = "say checked in"

    def begin(self) -> None:
        super().begin()
        self.board.amend(VISIT, question="companion" if self.form.group else "more")

    def words(self) -> str:
        visit, settings, phrase = self.form, self.desk.config.reception, self.desk.phrase
        match = visit.finding
        assert isinstance(match, Match)
        words = [phrase("visit.checked_in")]
        if visit.checked_in and visit.checked_in.host_key == match.host_key:
            return words[0]
        if match.due is None:
            words.append(phrase("visit.walk_in"))
        elif not match.all_day:
            to_go_min = (match.due - self.desk.now).total_seconds() / 60
            if not -settings.late_min < to_go_min < settings.early_min:
                words.append(phrase(f"visit.{'early' if to_go_min > 0 else 'late'}", time=f"{match.due:%-H:%M}"))
        if match.due and match.room:
            words.append(phrase("visit.room", room=match.room))
        return " ".join([*words, phrase(f"visit.host_{'told' if visit.host_told else 'sought'}", host=match.host)])

    def told(self) -> None:
        if self.form.group:
            party = [person.id for person in self.board[PEOPLE] if person.engagement is Engagement.ENGAGED]
            self.board[GREETED] = tuple(dict.fromkeys([*self.board[GREETED], *party]))
        self.done(checked_in=self.form.finding, misunderstandings=0)


class IsGroupIncomplete(VisitLeaf, Condition):
    """One of a party has checked in, and nobody has said that that is all."""

    def check(self) -> bool:
        return self.holds(Fact("serving a group", self.form.group), Fact("checked in", bool(self.form.checked_in)))
