"""What an answer to the open question changes on the form.

Each transition is a test and a change, both plain functions of one turn. `trees/receiving.py` lists them in order.
"""

from dataclasses import dataclass, replace
from typing import Any

from behaviours.config import listed
from behaviours.desk import Desk
from behaviours.receiving.visit import BLANK, PURPOSES, QUESTIONS, UNCHECKED, Visit
from knowledge.receiving.directory import NEAR, Claim, Doubt, Match, Namesakes
from knowledge.receiving.names import is_partial, is_same, likeness, respelt, words_of
from perception.percepts.speech import Meaning
from perception.text import fold

Changes = dict[str, Any]
READ_BACKS = ("confirm", "parcel", "mistake")
_OF_THE_HOST = ("host", "spell_host", "which_host", "recipient")
_NARROWING = ("name", "full_name", "spell_visitor", "spell_host", "which_host")
"""Having to answer one of these twice running counts as a misunderstanding, as does a repeat that adds nothing."""
_STEM = 5
"""Letters."""
_WITH_DETAILS = (*PURPOSES, "yes", "no", "unsure", "hello")


@dataclass(frozen=True)
class Turn:
    desk: Desk
    visit: Visit
    meaning: Meaning

    @property
    def intent(self) -> str:
        return self.meaning.intent

    @property
    def is_open(self) -> bool:
        """No particular answer is awaited."""
        return self.visit.question in (None, "opening", "more", "offer", "which", "urgent")

    @property
    def has_details(self) -> bool:
        said = self.meaning
        return self.intent in _WITH_DETAILS and any((said.name, said.host, said.code, said.department, said.company))

    @property
    def is_same_errand(self) -> bool:
        """A bare name is a check-in to the interpreter, whichever errand it belongs to."""
        return self.intent == "check_in" or PURPOSES.get(self.intent, self.visit.purpose) == self.visit.purpose

    @property
    def place(self) -> int | None:
        """Which of the choices they mean by "the first" or "the second"."""
        words = fold(self.meaning.heard.text).split()
        ordinals = enumerate(listed(self.desk.phrase("news.ordinals")))
        return None if self.has_details else next((place for place, one in ordinals if fold(one) in words), None)

    def failure(self, apology: str, **changes: Any) -> Changes:
        return {"apology": apology, "misunderstandings": self.visit.misunderstandings + 1, **changes}

    def correction(self, apology: str, **changes: Any) -> Changes:
        """Spoken, it shows that the robot misheard. At the kiosk it is only a change of mind."""
        return changes if self.meaning.heard.is_typed else self.failure(apology, **changes)


def is_like(given: str, known: str) -> bool:
    return likeness(words_of(given), words_of(known)) >= NEAR


def is_part(given: str, known: str) -> bool:
    return set(words_of(given)) <= set(words_of(known))


def _is_yes(turn: Turn) -> bool:
    """One that was said before the read-back began agrees to nothing, and nor does "yes, check me in" to a sign-out."""
    errand = PURPOSES.get(turn.meaning.rival.partition(".")[0], turn.visit.purpose)
    is_elsewhere = turn.visit.question in READ_BACKS and errand != turn.visit.purpose
    return turn.intent == "yes" and turn.meaning.asking == "confirm" and not is_elsewhere


def accepts_call(turn: Turn) -> bool:
    asks_again = turn.intent == "human" or turn.meaning.label == "staff.badge"
    return turn.visit.question == "call" and turn.visit.need is not None and (_is_yes(turn) or asks_again)


def call(turn: Turn) -> Changes:
    return {"purpose": "help", "need": turn.visit.need}


def declines_call(turn: Turn) -> bool:
    return turn.visit.question == "call" and turn.intent in ("no", "cancel", "finished")


def do_without(turn: Turn) -> Changes:
    visit = turn.visit
    purpose = "nothing" if visit.claim == Claim() else visit.purpose
    return {"purpose": purpose, "misunderstandings": 0, "remark": "remark.all_right"}


def _read_back(visit: Visit) -> Claim:
    """The claim, with the names as they were read out."""
    if not isinstance(match := visit.finding, Match):
        return visit.claim
    host = "" if match.host_withheld or visit.purpose == "leaving" else match.host
    return replace(visit.claim, name=match.called or match.visitor, host=host, code="")


def _correction(turn: Turn) -> Changes:
    """By field of the claim: what they have said that differs from the read-back."""
    said, read, purpose = turn.meaning, _read_back(turn.visit), turn.visit.purpose
    name, host = said.name, said.host
    if bool(name) != bool(host):
        given = name or host
        if purpose == "delivery":
            name, host = "", given if turn.intent != "yes" else host
        elif is_like(given, read.name) != is_like(given, read.host):
            name, host = (given, "") if is_like(given, read.name) else ("", given)
        elif purpose == "leaving" and turn.intent != "yes":
            name, host = given, ""
    changes: Changes = {"code": said.code} if said.code and said.code != turn.visit.claim.code else {}
    # One strange word with no "no" is more likely a murmur than their name.
    is_meant = turn.intent == "no" or turn.visit.disputed or not is_partial(name) or is_like(name, read.name)
    if name and is_meant and purpose != "delivery" and not is_part(name, read.name):
        changes["refused"] = read.name if set(words_of(read.name)) - set(words_of(name)) else ""
        changes["name"] = respelt(read.name, name) if said.spelt or is_like(name, read.name) else name
    if host and purpose != "leaving" and not is_part(host, read.host):
        changes |= {"host": respelt(read.host, host) if said.spelt else host, "department": said.department}
    elif turn.intent == "no" and said.department and said.department != read.department:
        changes |= {"host": turn.visit.claim.host, "department": said.department}
    return changes


def corrects(turn: Turn) -> bool:
    if turn.intent == "yes" and turn.meaning.group:
        return False
    return turn.visit.question in READ_BACKS and turn.has_details and turn.is_same_errand and bool(_correction(turn))


def correct(turn: Turn) -> Changes:
    """The other fields stay."""
    visit = turn.visit
    claim = _read_back(visit) if visit.claim.code else visit.claim
    return {"claim": replace(claim, spelt=(), unknown=(), **_correction(turn)), **UNCHECKED, "question": "name"}


def agrees(turn: Turn) -> bool:
    visit = turn.visit
    is_read = isinstance(visit.finding, Match) or (visit.question == "parcel" and visit.finding is not None)
    return visit.question in READ_BACKS and is_read and _is_yes(turn)


def agree(turn: Turn) -> Changes:
    """After a no, perhaps a bystander's, it is read back once more."""
    return (
        {"disputed": False, "question": "name"}
        if turn.visit.disputed
        else {"confirmed": True, "topic": turn.meaning.topic or None, "group": turn.visit.group or turn.meaning.group}
    )


def refuses(turn: Turn) -> bool:
    return turn.visit.question in READ_BACKS and turn.intent == "no" and not turn.visit.confirmed


def refuse(turn: Turn) -> Changes:
    visit, wrong, claim = turn.visit, turn.meaning.kind, turn.visit.claim
    if visit.purpose == "leaving":
        return {"staying": True, "question": "name"}
    if visit.purpose == "delivery":
        if not (claim.host or claim.department):
            return BLANK | {"remark": "remark.all_right"}
        claim = Claim(kind=claim.kind)
    elif wrong == "name":
        claim = replace(
            _read_back(visit) if claim.code else claim, name="", refused=_read_back(visit).name, spelt=(), unknown=()
        )
    elif wrong == "host":
        claim = replace(
            _read_back(visit) if claim.code else claim, host="", department="", time="", spelt=(), unknown=()
        )
    elif not visit.disputed:
        return turn.correction("wrong", disputed=True, question="mistake")
    else:
        claim = Claim(kind=claim.kind)
    changes = {"claim": claim, **UNCHECKED, "question": "name", "wants_code": False}
    changes |= {"refused_name": _read_back(visit).name} if wrong == "name" else {}
    return changes if visit.disputed else turn.correction("wrong", **changes)


def _department(turn: Turn) -> str:
    """The one that they name, or choose from those that were read out."""
    finding, text = turn.visit.finding, fold(turn.meaning.heard.text)
    offered = finding.departments if isinstance(finding, Namesakes) and turn.visit.question == "which_host" else ()
    if chosen := [one for place, one in enumerate(offered) if fold(one) == text or place == turn.place]:
        return chosen[0]
    # "An engineer" picks Engineering.
    alike = [one for one in offered if any(len(word) >= _STEM and fold(one).startswith(word) for word in text.split())]
    return turn.meaning.department or (alike[0] if len(alike) == 1 and turn.intent != "no" else "")


def _names(turn: Turn) -> tuple[str, str]:
    """The visitor's and the host's, as this turn gives them."""
    question, claim, said = turn.visit.question, turn.visit.claim, turn.meaning
    name, host = said.name, said.host
    if question == "which_host" and fold(_department(turn)) == fold(name or host):
        return "", ""
    if question == "companion":
        # Of two names, the second is the next companion and not a host.
        return name or host, ""
    if question in ("spell_host", "which_host") and not host and not is_same(name, claim.name):
        name, host = "", name
    if question in ("spell_visitor", "full_name") and not name and not is_part(host, claim.host):
        name, host = host, ""
    return name, host


def _merged(known: str, given: str, *, adds: bool) -> str:
    if not given or (known and is_part(given, known)):
        return known
    return respelt(known, given) if adds else given


def claim_after(turn: Turn, claim: Claim) -> Claim:
    """With every detail that the turn gives."""
    visit, said = turn.visit, turn.meaning
    question, (name, host) = visit.question, _names(turn)
    if question == "host" and not name and is_same(host, claim.name):
        # They gave their host's name first, and it was taken for their own.
        claim = replace(claim, name="")
    if visit.name_unclear and question == "spell_visitor" and name:
        # The surname is spelt first, and what is spelt is taken as it stands.
        is_first_name = claim.is_name_partial and len(name.split()) == 1 and not is_part(name, claim.name)
        whole = f"{name} {claim.name}" if is_first_name else name
        spelt = replace(claim, name=whole, spelt=claim.spelt if is_partial(whole) else (*claim.spelt, "visitor"))
        return lacking(spelt, "visitor") if claim.name else spelt
    if question == "name" and is_partial(name) and (said.spelt or is_like(name, visit.refused_name)):
        name = respelt(visit.refused_name, name)
    is_spelt: dict[Doubt, bool] = {
        "visitor": bool(name) and (question == "spell_visitor" or (said.spelt and bool(claim.name))),
        "host": bool(host) and (question == "spell_host" or (said.spelt and not name)),
    }
    party_host = visit.checked_in.host if visit.checked_in and question == "companion" else ""
    after = replace(
        claim,
        name=_merged(claim.name, name, adds=is_spelt["visitor"] or question == "full_name"),
        host=_merged(claim.host, host, adds=is_spelt["host"] or question == "which_host") or party_host,
        code=said.code,
        spelt=tuple(whose for whose, spelt in is_spelt.items() if spelt or whose in claim.spelt),
        company=said.company or claim.company,
        department=_department(turn) or claim.department,
        time=said.time or claim.time,
    )
    if question == "full_name" and after.is_name_partial:
        return lacking(after, "visitor")
    # Someone who has only now named a department may still know a name in it.
    has_no_more = question == "recipient" or (question == "host" and after.department == claim.department)
    return lacking(after, "host") if has_no_more and not (after.host or name) else after


def lacking(claim: Claim, whose: Doubt) -> Claim:
    return replace(claim, unknown=tuple(dict.fromkeys((*claim.unknown, whose))))


def gives_details(turn: Turn) -> bool:
    question = turn.visit.question
    is_asked = QUESTIONS[question].field in ("name", "host", "code")
    if question in _OF_THE_HOST and _department(turn) and not turn.meaning.name:
        # "Someone in Personnel" answers the question, though it sounds like a request for a person.
        return question == "which_host" or turn.intent not in ("topic", "sign_out")
    return (
        is_asked
        and turn.has_details
        and (question == "which_host" or turn.is_same_errand or turn.intent in ("group", "staff", "my_meeting"))
    )


def note_details(turn: Turn) -> Changes:
    """Any change to them has to be looked up and confirmed afresh."""
    visit = turn.visit
    changes = {"claim": claim_after(turn, visit.claim), **UNCHECKED}
    if visit.question == "companion":
        return changes | {"purpose": "check_in"}
    is_stuck = visit.answered == visit.question and (visit.question in _NARROWING or changes["claim"] == visit.claim)
    return changes | {"misunderstandings": visit.misunderstandings + (is_stuck and not turn.meaning.heard.is_typed)}


def cannot_say(turn: Turn) -> bool:
    question = turn.visit.question
    is_nobody = turn.intent == "finished" and question == "recipient"
    return question in (*_OF_THE_HOST, "spell_visitor", "full_name") and (turn.intent in ("unsure", "no") or is_nobody)


def go_by_the_rest(turn: Turn) -> Changes:
    """The other details may be enough. If they are known not to be, a person is offered."""
    visit = turn.visit
    if visit.question == "full_name":
        return {"claim": lacking(visit.claim, "visitor"), **UNCHECKED}
    if visit.purpose == "delivery" or (visit.purpose, visit.question) == ("check_in", "host"):
        return {"claim": lacking(visit.claim, "host"), **UNCHECKED}
    return BLANK | {"need": visit.need_when_stuck}


def ends_party(turn: Turn) -> bool:
    return turn.visit.question == "companion" and turn.intent in ("no", "finished")


def close_party(_: Turn) -> Changes:
    return {"group": False}
