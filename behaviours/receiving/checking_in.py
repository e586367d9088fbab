"""From a name to a line in the log."""

from abc import abstractmethod
from dataclasses import replace

from py_trees.common import Status

from behaviours.commands import office
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, Facts, condition
from behaviours.perceiving.people import PEOPLE
from behaviours.receiving.details import company_of, further_details, visit_kind
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import VISIT, Tell, Visit, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Doubt, Match, Namesakes
from perception.percepts.people import Engagement

OFFICE_WITHIN_S = 15.0


def _result(visit: Visit) -> str:
    """The look-up's result in words that name nobody."""
    if isinstance(visit.finding, Match):
        return "one match"
    if isinstance(visit.finding, Namesakes):
        return "several colleagues"
    doubts = {None: "not made", "visitor": "unsure of the visitor", "host": "unsure of the host"}
    return (doubts | {"full name": "only part of a name"}).get(visit.finding, str(visit.finding))


@condition
def is_name_missing(desk: Desk) -> Fact:
    """They have given neither a name nor a code."""
    visit = desk.board.present(VISIT)
    return Fact("name or code given", bool(visit.claim.name or visit.claim.code), "is", False)


@condition
def is_code_wanted(desk: Desk) -> Facts:
    """They would rather give a code than a name, and have given neither."""
    visit = desk.board.present(VISIT)
    is_given = bool(visit.claim.name or visit.claim.code)
    return (Fact("code chosen", visit.wants_code), Fact("name or code given", is_given, "is", False))


@condition
def is_form_unchosen(desk: Desk) -> Fact:
    """They have not begun at the kiosk, which asks for one thing at a time."""
    visit = desk.board.present(VISIT)
    return Fact("filling in the form", visit.typing and visit.declared, "is", False)


@condition
def is_host_missing(desk: Desk) -> Fact:
    """They have named no host and given no code, nor anything else that has led to one, and may yet."""
    visit = desk.board.present(VISIT)
    claim = visit.claim
    may_lead = bool(claim.department or (claim.company and claim.time)) and visit.finding != "no host"
    return Fact(
        "host or code given", bool(claim.host or claim.code or may_lead or "host" in claim.unknown), "is", False
    )


@condition
def is_name_partial(desk: Desk) -> Fact:
    """They have given one word of their name, which is not enough to go by."""
    return Fact("only part of a name", desk.board.present(VISIT).needs_full_name)


@condition
def is_disputed(desk: Desk) -> Fact:
    """They have said no to the read-back, and not which part is wrong."""
    return Fact("read-back refused", desk.board.present(VISIT).disputed)


@condition
def is_not_looked_up(desk: Desk) -> Fact:
    """The office has not been asked about these details."""
    return Fact("looked up", desk.board.present(VISIT).finding is not None, "is", False)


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


@condition
def is_unknown(desk: Desk) -> Fact:
    """No host has such a name, or no appointment today has that code."""
    visit = desk.board.present(VISIT)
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


def is_in_doubt(desk: Desk, whose: Doubt) -> Comparison:
    return Comparison(desk, f"Is the {whose} in doubt", _doubt, whose)


def _doubt(desk: Desk, whose: Doubt) -> Facts:
    """The name fits two people, or none well, and has not been spelt."""
    visit = desk.board.present(VISIT)
    return (
        Fact("look-up", _result(visit), "is", f"unsure of the {whose}"),
        Fact("name spelt", whose in visit.claim.spelt, "is", False),
    )


@condition
def is_unconfirmed(desk: Desk) -> Facts:
    """There is one match, and the visitor has not agreed to it."""
    visit = desk.board.present(VISIT)
    return (
        Fact("look-up", _result(visit), "is", "one match"),
        Fact("confirmed", visit.confirmed, "is", False),
    )


@condition
def is_confirmed(desk: Desk) -> Facts:
    """The visitor has agreed to the match, and is not in the log yet."""
    visit = desk.board.present(VISIT)
    return (Fact("confirmed", visit.confirmed), Fact("in the log", visit.host_told is not None, "is", False))


class LogVisit(AskOffice):
    """Have the office log the visit and tell the host."""

    decision = "check in"

    def command(self) -> office.OfficeCommand:
        visit, config = self.form, self.desk.config
        assert isinstance(visit.finding, Match)
        kind, agreement = visit_kind(visit, config), config.reception.agreement
        return office.CheckIn(
            visit.finding,
            kind.name if kind else visit.claim.kind,
            company_of(visit, config),
            further_details(visit, config),
            agreement.version if agreement else "",
            visit.agreed_at,
        )


@condition
def is_logged(desk: Desk) -> Fact:
    """The visit and the message to the host are safely on disk."""
    visit = desk.board.present(VISIT)
    return Fact("in the log", visit.confirmed and visit.host_told is not None)


class SayCheckedIn(Tell):
    """Tell them that they are checked in, whether they are early or late, and what happens next."""

    decision = "say checked in"

    def begin(self) -> None:
        super().begin()
        self.board.amend(VISIT, question="companion" if self.form.group else "more")
        self.wind_up()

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
                words.append(phrase(f"visit.{'early' if to_go_min > 0 else 'late'}", time=match.due.time()))
        if match.due and match.room:
            words.append(phrase("visit.room", room=match.room))
        how = "told" if visit.host_told else "untold" if visit.staff_told is False else "sought"
        host = phrase("visit.your_host") if match.host_withheld else match.host
        return " ".join([*words, phrase(f"visit.host_{how}", host=host)])

    def told(self) -> None:
        if self.form.group:
            party = [person.id for person in self.board[PEOPLE] if person.engagement is Engagement.ENGAGED]
            self.board[GREETED] = tuple(dict.fromkeys([*self.board[GREETED], *party]))
        self.done(checked_in=self.form.finding, misunderstandings=0)


@condition
def is_group_incomplete(desk: Desk) -> Facts:
    """One of a party has checked in, and nobody has said that that is all."""
    visit = desk.board.present(VISIT)
    return (Fact("serving a group", visit.group), Fact("checked in", bool(visit.checked_in)))
