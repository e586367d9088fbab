"""What an answer means at this point of the visit, and what it changes on the form."""

from dataclasses import replace
from typing import Any

from behaviours.config import TreeConfig
from behaviours.receiving.screen import topic_called, vocabulary
from behaviours.receiving.visit import UNCHECKED, Question, Visit
from knowledge.receiving.directory import NEAR, Claim, Doubt, Match
from knowledge.receiving.mentions import Slot
from knowledge.receiving.names import is_same, likeness, respelt, words_of
from knowledge.receiving.understanding import Meaning
from perception.percepts.speech import Heard

OPEN_QUESTIONS = (None, "opening", "more")
SHORT_ANSWER_WORDS = 4
_SLOTS: dict[Question | None, Slot] = {
    "opening": "name",
    "name": "name",
    "spell_visitor": "name",
    "companion": "name",
    "leaver": "name",
    "host": "host",
    "spell_host": "host",
    "recipient": "host",
}


def meaning_of(heard: Heard, visit: Visit | None, config: TreeConfig) -> Meaning:
    understand, text = vocabulary(config).understand, heard.text
    if visit is None:
        return understand(text, "name" if heard.is_typed else None)
    meaning = understand(text, _SLOTS.get(visit.question))
    if visit.question == "confirm" and "no" in meaning.cues and not (meaning.name or meaning.host):
        # "No, Priya Nair" corrects the host, unless it is like their own name.
        other = understand(text, "host").host
        if _is_like(other, visit.claim.name):
            return replace(meaning, name=respelt(visit.claim.name, other))
        if visit.purpose == "leaving":
            return replace(meaning, name=other) if " " in other and other in text else meaning
        return replace(meaning, host=other) if " " in other or other in text else meaning
    if visit.question == "confirm" and visit.purpose == "leaving" and len(words := text.split()) > SHORT_ANSWER_WORDS:
        # "Is it OK if I'm leaving my case here" holds a word for yes, but does not open with one.
        opens_with_yes = "yes" in understand(" ".join(words[:2])).cues
        return meaning if opens_with_yes else replace(meaning, cues=meaning.cues - {"yes"})
    if visit.checked_in and visit.question in ("more", "offer") and not meaning.purpose:
        # Neither "I'm waiting for Tom" nor "I'm thirsty" is a new visit.
        if not meaning.name and _is_like(meaning.host, visit.checked_in.host):
            return Meaning(topic="")
        if not (meaning.host or meaning.name in text or ("name" in meaning.cues and " " in meaning.name)):
            return replace(meaning, name="")
    elif visit.question == "more" and not (meaning.name or meaning.purpose):
        # They began with a question, and now give the name that was first asked for.
        named = understand(text, "name")
        return named if " " in named.name and named.name in text else meaning
    return meaning


def changes_to(visit: Visit, meaning: Meaning, config: TreeConfig) -> dict[str, Any]:
    """By field of the form. Empty if the answer says nothing for it."""
    changes = _question(visit, meaning, config) | _errand(visit, meaning)
    # A new errand has cleared the match, so a yes in the same breath agrees to nothing.
    changed = replace(visit, **changes)
    return changes | (_details(changed, meaning) or _verdict(changed, meaning, bool(changes)))


def _is_like(given: str, known: str) -> bool:
    return likeness(words_of(given), words_of(known)) >= NEAR


def _question(visit: Visit, meaning: Meaning, config: TreeConfig) -> dict[str, Any]:
    if "my_room" in meaning.cues and not (meaning.topic or meaning.name or meaning.host):
        room = visit.checked_in and topic_called(config, visit.checked_in.room)
        return {"topic": room.title if room else ""}
    return {} if meaning.topic is None else {"topic": meaning.topic}


def _errand(visit: Visit, meaning: Meaning) -> dict[str, Any]:
    """What they have come for."""
    changes: dict[str, Any] = {"group": True} if "group" in meaning.cues and meaning.topic is None else {}
    if "cancel" in meaning.cues:
        return {"finished": True}
    if changes and visit.checked_in and visit.purpose == "nothing":
        return changes
    purpose = meaning.purpose
    if purpose == "help" and (meaning.topic or meaning.name or meaning.host):
        purpose = None
    if purpose is None and visit.purpose == "nothing" and (meaning.host or meaning.code or meaning.name):
        purpose = "check_in"
    if purpose is None and "unsure" in meaning.cues and visit.question in ("host", "spell_host", "spell_visitor"):
        purpose = "help"
    if purpose and purpose != visit.purpose:
        changes |= UNCHECKED
    return changes | ({"purpose": purpose} if purpose else {})


def _details(visit: Visit, meaning: Meaning) -> dict[str, Any]:
    """Names and codes. Any change to them has to be looked up and confirmed afresh."""
    claim, name, host = visit.claim, meaning.name, meaning.host
    if not (name or host or meaning.code):
        return {}
    if "yes" in meaning.cues and "no" not in meaning.cues and isinstance(match := visit.finding, Match):
        pairs = ((name, match.visitor), (host, match.host))
        if all(not given or set(words_of(given)) <= set(words_of(known)) for given, known in pairs):
            return {}
    if visit.question == "host" and not name and is_same(host, claim.name):
        # They gave their host's name first, and it was taken for their own.
        claim = Claim()
    spelt: tuple[Doubt, ...] = ()
    if visit.question == "spell_visitor" and name:
        name, spelt = respelt(claim.name, name), ("visitor",)
    if visit.question == "spell_host" and host:
        host, spelt = respelt(claim.host, host), ("host",)
    party_host = visit.checked_in.host if visit.checked_in and visit.question == "companion" else ""
    claim = Claim(name or claim.name, host or claim.host or party_host, meaning.code, (*claim.spelt, *spelt))
    if claim == visit.claim and meaning.cues & {"yes", "no"}:
        return {}
    return {"claim": claim, **UNCHECKED}


def _verdict(visit: Visit, meaning: Meaning, understood: bool) -> dict[str, Any]:
    """Yes and no. An answer that holds both is a no."""
    cues = meaning.cues
    if visit.question == "confirm" and isinstance(visit.finding, Match) and visit.purpose == "leaving":
        if ("no" in cues or {"denial", "leaving"} <= cues) and not visit.confirmed:
            return {"staying": True}
        if "yes" in cues and not cues & {"unsure", "no"}:
            return {"confirmed": True}
    elif visit.question == "confirm" and isinstance(visit.finding, Match):
        if "no" in cues:
            return {"apology": "wrong", "claim": Claim(), **UNCHECKED}
        if "yes" in cues and "unsure" not in cues:
            return {"confirmed": True}
    if understood:
        return {}
    if visit.question == "recipient" and cues & {"unsure", "no", "finished"}:
        return {"confirmed": True}
    if visit.question == "companion" and cues & {"no", "finished"}:
        return {"group": False}
    if "goodbye" in cues or (visit.question in OPEN_QUESTIONS and cues & {"no", "finished"}):
        return {"finished": True}
    return {"purpose": visit.purpose} if visit.question in ("more", "companion") and "yes" in cues else {}
