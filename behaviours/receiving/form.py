"""What the kiosk's fields and buttons change on the form, and the answers to a site's own questions.

See `answers` for a transition.
"""

from dataclasses import replace

from behaviours.languages.texts import versions_of
from behaviours.receiving.answers import Changes, Turn, do_without, lacking
from behaviours.receiving.details import COMPANY, implied_kind, next_field
from behaviours.receiving.settings import VisitKind
from behaviours.receiving.visit import BLANK, UNCHECKED, Need
from knowledge.receiving.directory import Claim, Doubt
from knowledge.receiving.names import is_partial
from perception.percepts.objects import is_badge_code
from perception.percepts.speech import LONGEST_FIELD, Asking, Heard, Meaning
from perception.text import fold

_SITES_OWN = ("kind", "detail", "agreement")
_NO_ANSWER = ("cancel", "human", "repeat", "wait", "language", "topic", "why", "code", "yes", "finished", "hello")
"""Intents that fill no field, though any other words would."""
_AFRESH: Changes = {"asked": (), "misunderstandings": 0, "warned": False}
"""What is typed or tapped is not misheard, however often it is changed."""
_NEWCOMER: Changes = BLANK | _AFRESH | {"checked_in": None, "logged": (), "group": False, "topic": None}


def as_typed(heard: Heard, asking: Asking = "opening") -> Meaning:
    """The meaning of a field's text, which is that text and nothing else."""
    name, host, code = (heard.text if heard.field == field else "" for field in ("name", "host", "code"))
    intent = "sign_out" if is_badge_code(code) else "check_in"
    return Meaning(heard, intent, asking=asking, name=name, host=host, code=code)


def _is_tapped(turn: Turn, button: str) -> bool:
    heard = turn.meaning.heard
    return heard.source == "kiosk" and heard.text == turn.desk.phrase(f"choice.{button}")


def _entered(turn: Turn, claim: Claim) -> Changes:
    heard = turn.meaning.heard
    return UNCHECKED | _AFRESH | {"claim": claim, "drafts": turn.visit.drafts | {heard.field: heard.text}}


def _marked(marks: tuple[Doubt, ...], whose: Doubt, *, is_marked: bool) -> tuple[Doubt, ...]:
    return (*(one for one in marks if one != whose), *([whose] if is_marked else []))


def starts_check_in(turn: Turn) -> bool:
    return turn.is_open and (_is_tapped(turn, "check_in") or turn.intent == "code")


def start_check_in(turn: Turn) -> Changes:
    """Whoever presses it may not be the last visitor, so nothing of theirs is kept."""
    return _NEWCOMER | {"purpose": "check_in", "declared": True, "wants_code": turn.intent == "code"}


def has_a_code(turn: Turn) -> bool:
    return turn.intent == "code"


def ask_for_code(turn: Turn) -> Changes:
    return UNCHECKED | _AFRESH | {"claim": Claim(), "wants_code": True, "name_unclear": False}


def fills_code(turn: Turn) -> bool:
    return turn.meaning.heard.field == "code"


def take_code(turn: Turn) -> Changes:
    """A badge's signs out. An invitation's serves the errand under way, or else checks in."""
    visit, code = turn.visit, turn.meaning.heard.text
    purpose = "leaving" if is_badge_code(code) else visit.purpose
    purpose = purpose if purpose in ("leaving", "returning") else "check_in"
    party = {"checked_in": visit.checked_in, "logged": visit.logged, "group": True} if visit.group else {}
    errand = {"purpose": purpose, "declared": True, "wants_code": True, "question": "code"}
    return _NEWCOMER | party | errand | {"claim": Claim(code=code), "drafts": {"code": code}}


def fills_name(turn: Turn) -> bool:
    return turn.meaning.heard.field == "name"


def take_name(turn: Turn) -> Changes:
    """One word is taken for the whole name when they insist on it, or where their script has no capitals."""
    visit, name = turn.visit, turn.meaning.heard.text
    is_caseless = name.lower() == name.upper()
    claim = replace(
        visit.claim,
        name=name,
        code="",
        spelt=_marked(visit.claim.spelt, "visitor", is_marked=is_caseless or not is_partial(name)),
        unknown=_marked(visit.claim.unknown, "visitor", is_marked=False),
        refused=visit.refused_name or visit.claim.refused,
    )
    if is_partial(name) and (is_caseless or visit.question in ("full_name", "spell_visitor")):
        claim = lacking(claim, "visitor")
    if visit.purpose == "nothing" and visit.group and visit.checked_in:
        return _entered(turn, replace(claim, host=visit.checked_in.host)) | {"purpose": "check_in"}
    return _entered(turn, claim) | {"name_unclear": False, "wants_code": False, "question": "name"}


def fills_host(turn: Turn) -> bool:
    return turn.meaning.heard.field == "host"


def take_host(turn: Turn) -> Changes:
    """A suggestion has the department in brackets, which tells namesakes apart."""
    visit, text = turn.visit, turn.meaning.heard.text
    host, _, department = text.removesuffix(")").partition(" (") if text.endswith(")") else (text, "", "")
    claim = replace(
        visit.claim,
        host=host,
        department=department,
        spelt=_marked(visit.claim.spelt, "host", is_marked=visit.question == "spell_host"),
        unknown=_marked(visit.claim.unknown, "host", is_marked=False),
    )
    return _entered(turn, claim) | {"question": "recipient" if visit.purpose == "delivery" else "host"}


def _kind_named(turn: Turn) -> VisitKind | None:
    settings, said = turn.desk.config.reception, turn.meaning
    if exact := settings.kind(said.heard.text):
        return exact
    words = f" {fold(said.heard.text)} "
    titles = ((kind, title) for kind in settings.kinds for title in (kind.title, *versions_of(kind.title).values()))
    named = list(dict.fromkeys(kind.name for kind, title in titles if f" {fold(title)} " in words))
    by_place = settings.kinds[turn.place : turn.place + 1] if turn.place is not None else ()
    return settings.kind(named[0] if len(named) == 1 else said.kind) or next(iter(by_place), None)


def names_kind(turn: Turn) -> bool:
    return turn.visit.question == "kind" and _kind_named(turn) is not None


def take_kind(turn: Turn) -> Changes:
    kind = _kind_named(turn)
    assert kind
    return _AFRESH | {"claim": replace(turn.visit.claim, kind=kind.name), "question": "confirm"}


def skips_detail(turn: Turn) -> bool:
    is_none = turn.intent in ("skip", "no", "unsure") and not turn.meaning.heard.field
    return turn.visit.question == "detail" and is_none


def skip_detail(turn: Turn) -> Changes:
    field = next_field(turn.visit, turn.desk.config)
    if field and field.required:
        return turn.correction("required") | {"apology": "required"}
    return {"details": turn.visit.details | ({field.name: ""} if field else {})}


def fills_detail(turn: Turn) -> bool:
    heard, field = turn.meaning.heard, next_field(turn.visit, turn.desk.config)
    if heard.field or field is None:
        return field is not None and heard.field == f"detail.{field.name}"
    return turn.visit.question == "detail" and bool(fold(heard.text)) and turn.intent not in _NO_ANSWER


def take_detail(turn: Turn) -> Changes:
    visit, said, field = turn.visit, turn.meaning, next_field(turn.visit, turn.desk.config)
    assert field
    text = said.heard.text
    if not said.heard.field:
        # The interpreter knows where a company's name begins better than where it ends.
        text = text[max(0, text.find(said.company)) if field.name == COMPANY else 0 :].rstrip(".")[:LONGEST_FIELD]
    drafts = visit.drafts | {f"detail.{field.name}": text}
    return _AFRESH | {"details": visit.details | {field.name: text}, "drafts": drafts, "question": "detail"}


def accepts_agreement(turn: Turn) -> bool:
    """A second yes to the read-back was an answer to another question, and accepts nothing."""
    return turn.visit.question == "agreement" and turn.intent == "yes" and turn.meaning.asking == "offer"


def accept_agreement(turn: Turn) -> Changes:
    return {"agreed_at": turn.desk.now, "question": "confirm"}


def declines_agreement(turn: Turn) -> bool:
    return turn.visit.question == "agreement" and turn.intent == "no" and turn.meaning.asking == "offer"


def decline_agreement(_: Turn) -> Changes:
    return BLANK | {"remark": "remark.not_agreed", "need": Need("agreement"), "question": "more"}


def is_beside_the_point(turn: Turn) -> bool:
    """It answers none of the site's own questions, and must not be taken for a new errand or a goodbye."""
    is_stray = turn.intent in ("check_in", "yes", "no", "finished") and not turn.meaning.code
    return turn.visit.question in _SITES_OWN and (is_stray or bool(turn.meaning.heard.field))


def ask_once_more(turn: Turn) -> Changes:
    return turn.correction("misheard")


def goes_back(turn: Turn) -> bool:
    return turn.intent == "back"


def go_back(turn: Turn) -> Changes:
    """Take the last answer off the form, so that it is asked for again. Its field shows it."""
    visit, config = turn.visit, turn.desk.config
    if visit.question == "call":
        return do_without(turn)
    if visit.question == "companion":
        return {"group": False}
    if turn.is_open:
        return {}
    if visit.question == "mistake":
        return _AFRESH | {"disputed": False}
    if visit.question not in _SITES_OWN:
        return _AFRESH | UNCHECKED | _before_the_read_back(turn)
    if visit.details:
        return _AFRESH | {"details": dict(list(visit.details.items())[:-1])}
    if visit.question != "kind" and config.reception.kinds and not implied_kind(visit, config):
        return _AFRESH | {"claim": replace(visit.claim, kind="")}
    return _AFRESH | {"confirmed": False}


def _before_the_read_back(turn: Turn) -> Changes:
    visit, claim = turn.visit, turn.visit.claim
    given = {"name": claim.name, "host": claim.host, "code": claim.code}
    changes = {"drafts": {field: text for field, text in given.items() if text} | visit.drafts, "question": "name"}
    is_past_host = visit.question in ("confirm", "parcel", "which_host", "spell_host")
    if claim.code:
        return changes | {"claim": Claim(), "wants_code": True}
    if is_past_host and (claim.host or claim.department or "host" in claim.unknown):
        spelt, unknown = (_marked(marks, "host", is_marked=False) for marks in (claim.spelt, claim.unknown))
        return changes | {"claim": replace(claim, host="", department="", time="", spelt=spelt, unknown=unknown)}
    if claim.name and visit.purpose != "delivery":
        return changes | {"claim": replace(claim, name="", spelt=(), unknown=()), "name_unclear": False}
    return BLANK | {"purpose": "check_in", "question": "opening"}
