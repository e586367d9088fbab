"""Choosing the intent: the model's scores, weighed by the open question, the details found and the site's topics."""

from collections.abc import Sequence
from dataclasses import replace

from knowledge.understanding.fields import FieldFinder
from knowledge.understanding.reader import SentenceScores
from knowledge.understanding.topics import Topics
from knowledge.understanding.words import Lexicon, Phrases, Word
from perception.percepts.speech import Meaning

LEAST, LIKELY, PLAIN = 0.25, 0.4, 0.75
"""Scores: the least for any intent, one that stands on its own, and one beyond doubt."""
CLOSE = 0.06
"""The gap within which a second intent is the first one's rival."""
YES = 0.5
FITS = 0.45
"""How well a topic has to fit."""
FOR_YES_OR_NO = ("confirm", "offer")
_FOR_DETAILS = ("name", "host", "spelling", "code")
_ERRANDS = ("check_in", "sign_out", "delivery", "staff", "human")
_NO_ANSWER = ("unsure", "wait", "repeat")
_NO_RIVALS = ("none", "hello", "small_talk", "yes", "no", "finished", "false_alarm", *_NO_ANSWER)
"""Not worth a question."""
_PLAIN_CHECK_INS = ("check_in.group", "check_in.name")
"""Labels that only serve the learning."""


def labelled(meaning: Meaning, label: str) -> Meaning:
    intent, _, kind = label.partition(".")
    group = meaning.group or "group" in (intent, kind)
    return replace(meaning, intent=intent, kind="" if label in _PLAIN_CHECK_INS else kind, group=group)


class IntentChooser:
    def __init__(self, lexicons: Sequence[Lexicon], topics: Topics, fields: FieldFinder) -> None:
        self._topics, self._fields = topics, fields
        self._negations = Phrases(
            [(phrase, True) for one in lexicons for phrase in one.negations]
            + [(phrase, False) for one in lexicons for phrase in one.not_negations]
        )

    def choose(self, details: Meaning, reading: SentenceScores) -> Meaning:
        """`details` has all but the intent. A no is never taken for a yes."""
        request, scores = self._request(details, reading), reading.intents
        if details.asking not in FOR_YES_OR_NO:
            return request
        yes, no, neither = (reading.answers.get(answer, 0.0) for answer in ("yes", "no", "neither"))
        if max(scores[intent] for intent in _NO_ANSWER) > max(YES, no):
            return request
        if max(scores["finished"], scores["cancel"]) > max(PLAIN, yes, no) and len(reading.plain) > 2:
            return request
        if details.asking == "offer" and details.host and request.intent == "check_in":
            return request
        is_question = next((word.text for word in reading.words if word.is_mark), "") == "?"
        # A word or two that were never a yes, such as a name or a department, can still score like one.
        is_stray = scores["yes"] < {1: 0.62, 2: LEAST}.get(len(reading.plain), -1)
        if (
            yes >= YES
            and not (is_question or is_stray or self._fields.is_bare(reading))
            and not self._is_negated(reading.words)
        ):
            # "Yes, check me in" is no yes to being signed out.
            is_errand = request.intent in _ERRANDS and scores[request.intent] > LIKELY and not reading.spans
            return replace(labelled(details, "yes"), topic=request.topic, rival=request.intent if is_errand else "")
        return labelled(details, reading.label("no")) if no > max(yes, neither) else request

    def _request(self, details: Meaning, reading: SentenceScores) -> Meaning:
        if title := self._topics.named(reading):
            return Meaning(details.heard, "topic", language=details.language, asking=details.asking, topic=title)
        fits = [one for one in self._topics.fits(reading) if one[0] >= FITS]
        scores = self._scores(details, reading, has_topic=bool(fits))
        intent, rival = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        if scores[intent] < LEAST or intent == "none":
            return details
        if intent == "topic" and fits:
            (best, title), (second, other) = [*fits, (0.0, "")][:2]
            is_close = bool(other) and best - second < CLOSE / 2
            return replace(details, intent=intent, topic=title, rival=intent * is_close, rival_topic=other * is_close)
        is_bare = intent == "check_in" and self._fields.is_bare(reading)
        meaning = labelled(details, intent if is_bare else reading.label(intent))
        if scores[intent] - scores[rival] < CLOSE and not {intent, rival}.intersection(_NO_RIVALS):
            if rival != "topic":
                return replace(meaning, rival=labelled(details, reading.label(rival)).label)
            return replace(meaning, rival="topic", rival_topic=fits[0][1]) if fits else meaning
        if meaning.label in ("unsure", "yes", "no") and scores[intent] > PLAIN:
            return replace(meaning, name="", host="")
        return meaning

    def _scores(self, details: Meaning, reading: SentenceScores, *, has_topic: bool) -> dict[str, float]:
        scores, is_negated = reading.intents, self._is_negated(reading.plain or reading.words[-1:])
        has_details = bool(details.name or details.host or details.code or details.department)
        is_asked_for, is_yes_or_no = details.asking in _FOR_DETAILS, details.asking in FOR_YES_OR_NO
        scores["emergency"] = 0.0
        if is_negated or is_yes_or_no:
            scores["yes"] = 0.0
        if has_details and scores["no"] > LEAST and not is_negated and not is_yes_or_no:
            # With nothing read back, there is nothing to correct.
            scores["check_in"] += scores.pop("no")
        for errand in _ERRANDS[1:]:
            # These have far fewer examples than a check-in or idle talk.
            scores[errand] *= 1.15
        if details.name and details.host:
            # Couriers seldom give their own name: "I'm Ana Ruiz, here to see Tom Bell about a delivery".
            scores["delivery"] -= 0.3
        is_spelling = details.spelt and (is_asked_for or len(reading.plain) < 4)
        is_other = any(score >= PLAIN for intent, score in scores.items() if intent not in ("topic", "none"))
        if is_spelling or (has_details and self._fields.is_bare(reading) and not is_other):
            scores["check_in"] += 1
        elif has_details and is_asked_for:
            scores["check_in"] += 0.35
        if any(self._fields.is_listed(name) for name in (details.name, details.host) if name):
            scores["none"] -= 0.3
        # An errand that mentions a topic is still an errand: "I'm here to mend the lift".
        is_errand = max(scores[errand] for errand in _ERRANDS) >= LIKELY and not self._topics.is_place(details.name)
        if not has_topic:
            # The many common topics each draw a little, and a question that names someone is mostly for them.
            scores["topic"] -= 0.35 if details.host else 0.12
        elif not is_errand and self._topics.is_mentioned(reading):
            scores["topic"] += 0.22
        return scores

    def _is_negated(self, words: Sequence[Word]) -> bool:
        return any(negates for _, negates in self._negations.find(words))
