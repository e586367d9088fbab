"""What a visitor asks for of their own accord, and what that changes on the form. See `answers` for a transition."""

from dataclasses import replace

from behaviours.receiving.answers import READ_BACKS, Changes, Turn, claim_after, is_like, is_part, note_details
from behaviours.receiving.screen import topic_called
from behaviours.receiving.visit import PURPOSES, UNCHECKED, Need
from knowledge.receiving.directory import Claim
from knowledge.receiving.unanswered import without
from perception.percepts.speech import LONGEST_UTTERANCE, Meaning

KINDS = {"check_in": ("interview", "contractor", "first_day"), "delivery": ("signature", "food")}
TAPPED = "button"
"""The kind of a request for a person that was made by the button which says so."""
SENTENCE_WORDS = 3
"""Fewer than these, if not understood, are taken to have been misheard."""
_DESCRIBED = ("check_in", "sign_out", "delivery", "staff", "human")
_NEEDS = {"human.access": "access", "human.waiting": "waiting", "staff.badge": "badge"}
MOST_DOUBTS = 2
_WHO_SPOKE = "sorry.who_spoke"


def _unnamed(turn: Turn) -> str:
    visit, said = turn.visit, turn.meaning
    return without(said.heard.text, (said.name, visit.claim.name, visit.checked_in.visitor if visit.checked_in else ""))


def _unmoved(turn: Turn) -> Changes:
    """A question about a person or about their meaning stays open."""
    return {"need": turn.visit.need, "readings": turn.visit.readings}


def _readings(turn: Turn) -> tuple[Meaning, ...]:
    said, visit = turn.meaning, turn.visit
    if said.rival.startswith("emergency"):
        plain = replace(said, rival="")
        return replace(plain, intent="emergency", kind=said.rival.partition(".")[2]), plain
    if not turn.is_open:
        # Either a change of mind, or an answer that happens to sound like another errand.
        current = next((intent for intent, purpose in PURPOSES.items() if purpose == visit.purpose), "")
        is_torn = turn.has_details and not turn.is_same_errand and visit.question not in READ_BACKS
        said = replace(said, rival=current if is_torn else "")
    intent, _, kind = said.rival.partition(".")
    first = replace(said, rival="", rival_topic="")
    both = first, replace(first, intent=intent, kind=kind, topic=said.rival_topic)
    is_choice = all(one.intent in _DESCRIBED or (one.intent == "topic" and one.topic) for one in both)
    return both if is_choice and (first.intent, first.topic) != (intent, said.rival_topic) else ()


def may_be_urgent(turn: Turn) -> bool:
    return turn.meaning.rival.startswith("emergency") and turn.visit.question != "urgent"


def is_ambiguous(turn: Turn) -> bool:
    return turn.visit.question not in ("which", "urgent") and bool(_readings(turn))


def note_readings(turn: Turn) -> Changes:
    return {"readings": _readings(turn)}


def chosen(turn: Turn) -> Meaning | None:
    """The reading of their earlier words that they have picked, with the details that those gave."""
    readings, said = turn.visit.readings, turn.meaning
    if turn.visit.question == "urgent" and readings:
        is_alarmed = turn.intent in ("yes", "unsure", "human") or said.rival.startswith("emergency")
        return readings[0] if is_alarmed else readings[1] if turn.intent == "no" else None
    if turn.visit.question != "which" or said.kind == TAPPED or turn.has_details:
        return None
    place = 0 if turn.intent == "yes" and turn.place is None else turn.place
    named = (one for one in readings if (one.intent, one.topic) == (said.intent, said.topic))
    return readings[place] if place is not None and place < len(readings) else next(named, None)


def chooses(turn: Turn) -> bool:
    return chosen(turn) is not None


def wants_person(turn: Turn) -> bool:
    return turn.intent == "human" or turn.meaning.label in _NEEDS


def note_need(turn: Turn) -> Changes:
    said = turn.meaning
    if said.kind == TAPPED and said.heard.is_typed:
        return {"need": turn.visit.need or Need("person"), "purpose": "help"}
    return {"need": Need(_NEEDS.get(said.label, "person"), _unnamed(turn)), "declared": True}


def is_done_already(turn: Turn) -> bool:
    """Neither "I'm waiting for Tom" after a check-in nor "I'm off" after a sign-out is a new errand."""
    visit, said, match = turn.visit, turn.meaning, turn.visit.checked_in
    if visit.purpose != "nothing" or said.code:
        return False
    if turn.intent == "sign_out":
        return visit.last_errand in ("leaving", "delivery") and not (said.name or said.heard.is_typed)
    pairs = ((said.name, match.visitor), (said.host, match.host)) if match else ()
    return (
        turn.intent == "check_in" and bool(match) and all(not given or is_like(given, known) for given, known in pairs)
    )


def say_so(turn: Turn) -> Changes:
    return {"finished": True} if turn.intent == "sign_out" else {"remark": "remark.already_in"}


def has_errand(turn: Turn) -> bool:
    return turn.intent in PURPOSES or (turn.is_open and turn.has_details)


def start_errand(turn: Turn) -> Changes:
    visit, said = turn.visit, turn.meaning
    purpose = PURPOSES.get(turn.intent, "check_in")
    changes: Changes = {"declared": True, "group": visit.group or said.group or turn.intent == "group"}
    if visit.purpose == "nothing":
        changes["misunderstandings"] = 0
    if turn.intent == "group" and visit.checked_in and not said.name:
        return changes
    is_checking_in = visit.purpose == "check_in" and visit.claim != Claim()
    if visit.question in READ_BACKS and ((turn.is_same_errand and turn.has_details) or purpose == visit.purpose):
        # They have only said it again, so it is read back again.
        return changes | {"disputed": False}
    if purpose == "returning" and is_checking_in:
        # They are told their room once they are checked in.
        return changes | {"remark": "remark.check_in_first"}
    kept = visit.claim.kind if purpose == visit.purpose else ""
    claim = replace(claim_after(turn, visit.claim), kind=said.kind if said.kind in KINDS.get(purpose, ()) else kept)
    if turn.intent == "group" and visit.checked_in:
        claim = replace(claim, host=claim.host or visit.checked_in.host)
    wants_code = visit.wants_code and purpose == visit.purpose
    return changes | UNCHECKED | {"purpose": purpose, "claim": claim, "question": "opening", "wants_code": wants_code}


def gives_unclear_name(turn: Turn) -> bool:
    """A name that was only heard is neither said aloud nor matched, since it could draw out a near-namesake's."""
    visit, said = turn.visit, turn.meaning
    if said.heard.listed is None or not said.name or said.spelt or visit.question in ("spell_host", "which_host"):
        return False
    known = (*said.heard.listed, visit.claim.name, visit.checked_in.visitor if visit.checked_in else "")
    is_needed = turn.intent in ("check_in", "sign_out", "my_meeting", "group", "no", "hello", "unsure")
    is_courier = visit.purpose == "delivery" and turn.is_same_errand
    return is_needed and not is_courier and not any(is_part(said.name, one) for one in known)


def have_it_spelt(turn: Turn) -> Changes:
    visit, rest = turn.visit, replace(turn, meaning=replace(turn.meaning, name=""))
    changes = start_errand(rest) if turn.is_open or not turn.is_same_errand else note_details(rest)
    if visit.question not in ("full_name", "spell_visitor"):
        changes["claim"] = replace(changes.get("claim", visit.claim), name="")
    if visit.question in READ_BACKS:
        changes["refused_name"] = visit.claim.name
    failures = visit.misunderstandings + (visit.question == "spell_visitor")
    apology = "misheard" if visit.question == "spell_visitor" else None
    return (
        changes
        | UNCHECKED
        | {"name_unclear": True, "misunderstandings": failures, "apology": apology, "question": "name"}
    )


def asks_question(turn: Turn) -> bool:
    """A whole sentence that the desk has no use for is answered as a question that it cannot answer."""
    text = turn.meaning.heard.text
    is_sentence = len(text.split()) >= SENTENCE_WORDS and len(text) <= LONGEST_UTTERANCE and bool(turn.meaning.language)
    return turn.intent == "topic" or (turn.intent == "none" and turn.is_open and is_sentence)


def note_question(turn: Turn) -> Changes:
    visit, said, settings = turn.visit, turn.meaning, turn.desk.config.reception
    if topic := topic_called(turn.desk.config, said.topic):
        return {
            "topic": str(topic.title),
            "need": Need("topic", turn.desk.config.local(topic.title)) if topic.calls_staff else None,
        }
    words, failures = without(_unnamed(turn), [said.host]), visit.misunderstandings + 1
    need = Need("question", words) if failures >= settings.tablet_after else None
    return {"topic": "", "unanswered": words, "misunderstandings": failures, "need": need}


def chats(turn: Turn) -> bool:
    return turn.intent == "small_talk"


def note_chat(turn: Turn) -> Changes:
    """A site's own examples may have a kind that has no answer."""
    kind = turn.meaning.kind
    return _unmoved(turn) | {"chat": kind if f"chat.{kind}" in turn.desk.config.phrases else "abilities"}


def wants_repeat(turn: Turn) -> bool:
    return turn.intent == "repeat"


def repeat(turn: Turn) -> Changes:
    visit = turn.visit
    told = " ".join(line for line in visit.lines if not any(line.endswith(asked) for asked in visit.asked if asked))
    remark = "remark.again" if told else "remark.go_on" if visit.question == "more" else ""
    return _unmoved(turn) | {"remark": remark, "subject": told, "shown": visit.shown, "asked": visit.asked[:-1]}


def may_be_anothers(turn: Turn) -> bool:
    """Not without end, so that a visitor whose lips the camera cannot follow still gets through."""
    may_ask = turn.visit.doubts < MOST_DOUBTS or turn.visit.remark == _WHO_SPOKE
    return turn.meaning.heard.speaker_unsure and may_ask and not turn.visit.group


def ask_again(turn: Turn) -> Changes:
    """Words that come before the robot has finished asking add no doubt."""
    return _unmoved(turn) | {"remark": _WHO_SPOKE, "doubts": turn.visit.doubts + (turn.visit.remark != _WHO_SPOKE)}


def needs_time(turn: Turn) -> bool:
    return turn.intent == "wait"


def give_time(turn: Turn) -> Changes:
    return _unmoved(turn) | {"remark": "sorry.silence"}


def is_finished(turn: Turn) -> bool:
    """A "thank you" for a read-back is not yet a goodbye."""
    visit = turn.visit
    is_too_soon = visit.question in ("confirm", "parcel") and visit.answered != visit.question
    is_no = turn.intent == "no" and turn.is_open and visit.question not in ("which", "urgent")
    return turn.intent == "cancel" or is_no or (turn.intent == "finished" and not is_too_soon)


def finish(_: Turn) -> Changes:
    return {"finished": True}


def goes_on(turn: Turn) -> bool:
    """They have said nothing for the form, and nothing is amiss."""
    question = turn.visit.question
    is_neither = question in ("which", "urgent") and turn.intent == "no"
    return (
        turn.intent in ("hello", "language")
        or is_neither
        or (turn.intent == "yes" and question in ("more", "companion"))
    )


def invite(turn: Turn) -> Changes:
    is_served = turn.visit.purpose == "nothing" and not (turn.visit.group or turn.visit.need)
    remark = {"remark": "remark.go_on"} if is_served else {}
    if turn.intent == "language" and turn.meaning.kind not in turn.desk.config.spoken:
        remark = {"remark": "language.unknown"}
    return remark if turn.intent == "no" else _unmoved(turn) | remark


def misunderstand(turn: Turn) -> Changes:
    return turn.failure("misheard", **_unmoved(turn))
