"""Finding the decision that a question means by the words that the robot said with it."""

from dataclasses import replace
from itertools import islice

from knowledge.explanations.case import EXPLAIN, Case
from knowledge.explanations.questions import Question
from knowledge.explanations.spelling import topic_of
from knowledge.reasons.records import Journal
from perception.text import fold

LATEST_SAYINGS = 30
SAID_WITHIN_S = 1.0
"""Of a decision, for the words to count as its own."""


def visit_naming(journal: Journal, names: frozenset[str]) -> int | None:
    """Whom the robot was serving when it last said these names."""
    spoken = (trace for trace in journal if trace.said and trace.serving is not None)
    return next((trace.serving for trace in spoken if names <= set(fold(" ".join(trace.said)).split())), None)


def quoted(case: Case, question: Question) -> Question:
    """So "why did you slide the badge?" is about the help, and "why did you say to take a seat?" is understood."""
    if question.negated or not question.topic or question.form not in ("why", "how_sure"):
        return question
    spoken = (trace for trace in case.journal if trace.said and not case.is_anothers_visit(trace))
    heard = [(trace, topic_of(" ".join(trace.said)) & question.topic) for trace in islice(spoken, LATEST_SAYINGS)]
    heard = [(trace, shared) for trace, shared in heard if not any(d.action == EXPLAIN for d in trace.decisions)]
    if len(question.deeds) > 1:
        deeds = case.voice.vocabulary.deeds
        names = topic_of(" ".join(word for deed in question.deeds for word in (deed, *deeds[deed].synonyms)))
        fits = [
            (len(shared - names), decision.action)
            for then, decision in islice(case.decisions(question.deeds), LATEST_SAYINGS)
            for trace, shared in heard
            if shared - names and 0 <= trace.t - then.t <= SAID_WITHIN_S
        ]
        return replace(question, deeds=(max(fits, key=lambda fit: fit[0])[1],)) if fits else question
    misspelt = question.about_gesture and not question.topic <= topic_of(question.words)
    if question.deeds or (question.about_gesture and not misspelt):
        return question
    for trace, shared in heard:
        if shared == question.topic and trace.decisions and case.concerns(trace.decisions[-1].person):
            return replace(question, deeds=(trace.decisions[-1].action,), gestures=(), about_gesture=False)
    return question
