"""Takes a question to the records that can answer it, and keeps the thread for a further "why?"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from knowledge.explanations import causes, movements, situation
from knowledge.explanations.answers import NO_FORK, PRIVATE, UNKNOWN, Answer, Asker, Kind, Voice
from knowledge.explanations.case import EXPLAIN, Case, ForkError, WhatIf
from knowledge.explanations.questions import PLACES, Form, Question, QuestionReader
from knowledge.explanations.spelling import topic_of
from knowledge.explanations.vocabulary import Wording, vocabulary
from knowledge.explanations.what_if import UNMEASURED, answer_what_if, supposed, to_bring_about, to_prevent
from knowledge.gestures.ontology import Ontology, definitions
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Journal, Trace, TreeSpec
from perception.percepts.people import Engagement
from perception.text import fold

KINDS: dict[Form | None, Kind] = {
    **dict.fromkeys(("doing", "did", "saw", "whether"), "what"),
    **dict.fromkeys(("what_if", "differ"), "what_if"),
    "why": "why",
    "why_not": "why_not",
    "how_sure": "how_sure",
    "what_next": "what_next",
}
THREAD_S = 45.0
UNSEEN_VISIT_S = 300.0
"""How long someone who asks from out of view is taken to have been there."""
LATEST_SAYINGS = 30
SAID_WITHIN_S = 1.0
"""Of a decision, for the words to count as its own."""


@dataclass(frozen=True)
class Thread:
    """The last exchange, which "why?" and "are you sure?" refer to."""

    asker: Asker | None
    t: float
    question: Question
    further: tuple[Answer, ...]

    def is_open(self, case: Case, question: Question) -> bool:
        """It outlasts a step of the visit, unless the question is "why did you ...", but not a new gesture."""
        if "did you do" in question.words:
            return False
        if self.asker != case.voice.asker or not 0 <= next(iter(case.journal)).t - self.t < THREAD_S:
            return False
        since = Case(case.shape, case.journal.since(self.t), case.what_if, case.voice)
        return not any(since.gestures()) and not (question.words.startswith("why did you") and any(since.decisions()))


class Explainer:
    def __init__(
        self,
        spec: TreeSpec,
        what_if: WhatIf,
        traces: Iterable[Trace] = (),
        words: Wording | None = None,
        gestures: Ontology | None = None,
    ) -> None:
        self.spec = spec
        self._shape, self._what_if, self._journal = Shape(spec), what_if, Journal(traces)
        self._voice = Voice((words or vocabulary()).of_tree(spec), gestures or definitions())
        self._reader = QuestionReader(self._voice.vocabulary, self._voice.gestures)
        self._thread: Thread | None = None

    def note(self, trace: Trace) -> None:
        self._journal.note(trace)

    def forget_thread(self) -> None:
        """Have the next question stand alone."""
        self._thread = None

    def why_node(self, index: int, trace: Trace) -> str:
        """Why this node is in its state at that tick, or why it did not run."""
        return causes.why_node(Case(self._shape, self._journal, self._what_if, self._voice), index, trace)

    def answer(self, text: str, asker: Asker | None = None, until: float | None = None) -> Answer:
        """Without an `asker` it is staff who ask, and "me" is the visitor last served. `until` asks at a past time."""
        journal = self._journal if until is None else self._journal.until(until)
        question = self._reader.read(text)
        if question.form is None:
            return UNKNOWN
        if not journal:
            return Answer(KINDS[question.form], "Nothing has happened yet.")
        everything = Case(self._shape, journal, self._what_if, replace(self._voice, asker=asker))
        thread = self._thread if self._thread and self._thread.is_open(everything, question) else None
        if (
            thread
            and question.bare
            and not question.actions
            and question.form in ("why", "why_not", "differ", "how_sure")
        ):
            if question.form == "why" or (question.form == "why_not" and thread.question.form == "why_not"):
                self._thread = replace(thread, t=next(iter(journal)).t, further=thread.further[1:])
                return thread.further[0] if thread.further else causes.BEDROCK
            last = thread.question
            named = () if question.form == "how_sure" else last.gestures
            question = replace(question, actions=last.actions, who=question.who or last.who)
            question = replace(question, gestures=named, about_gesture=last.about_gesture)
        case = _narrowed(everything, question)
        answer = Answer("why", case) if isinstance(case, str) else _best_answer(case, _quoted(case, question))
        if answer is UNKNOWN:
            return answer
        self._thread = Thread(asker, next(iter(journal)).t, question, answer.further)
        return replace(answer, kind=KINDS[question.form])


def _narrowed(case: Case, question: Question) -> Case | str:
    """To the person asked about, or the reason why it cannot be."""
    journal, who, asker = case.journal, question.who, case.voice.asker
    people, served = journal.people(), journal.last_served()
    if who is None and question.names and (question.actions or question.about_gesture):
        who = _visit_naming(journal, question.names)
        if who is None:
            return PRIVATE if asker else 'I have no record of saying that name. Ask by number, as in "person 2".'
    if asker is None and who == "me":
        if not people:
            return case
        asker = Asker(people[0] if served is None else served)
    if asker:
        if who not in (None, "me", asker.person):
            return PRIVATE
        traces = list(journal)
        arrival = max((n for n, t in enumerate(traces) if any(p.id == asker.person for p in t.people)), default=0)
        if asker.person is None and (question.about_gesture or any(map(case.is_personal, question.actions))):
            return f"I can't tell who is asking, and {PRIVATE}"
        visit = Journal(reversed(traces[: arrival + 1]))
        if asker.person is None:
            visit = journal.since(traces[0].t - UNSEEN_VISIT_S)
        return replace(case, journal=visit, voice=replace(case.voice, asker=asker), person=asker.person)
    if who is None or who == "other":
        done = {decision.person for _, decision in case.decisions(question.actions)}
        missed = (
            [person for person in people if person not in done]
            if who and question.negated != (question.form == "differ")
            else []
        )
        return replace(case, person=missed[0] if missed and question.actions else None)
    engaged = {seen.id for trace in journal for seen in trace.people if seen.engagement is Engagement.ENGAGED}
    candidates = {
        "passer-by": [person for person in people if person not in engaged],
        "another": [person for person in people if person != served],
        **{str(place): sorted(people)[number : number + 1] for number, place in enumerate(PLACES)},
    }.get(str(who), [person for person in people if person == who])
    return replace(case, person=candidates[0]) if candidates else "I have no record of seeing that person."


def _best_answer(case: Case, question: Question) -> Answer:
    """Where the question needs a fork and there can be none, that is said, with what the records do tell."""
    try:
        return _answer(case, question)
    except ForkError:
        if question.actions:
            recorded = _about_a_decision(case, replace(question, form="whether"))
        elif question.form == "what_next":
            recorded = situation.doing(case)
        else:
            return Answer("what_if", NO_FORK)
        return replace(recorded, text=f"{NO_FORK} {recorded.text}")


def _answer(case: Case, question: Question) -> Answer:
    form = question.form
    if form in ("doing", "what_next"):
        return situation.doing(case) if form == "doing" else situation.next_step(case)
    if question.about_gesture:
        if re.search(r"\b(why|come) (did |do )?you (not )?(punch|slap|kick|hit|clap)", question.words):
            return Answer("why", "That is not something I do.")
        return movements.answer(case, question)
    if form == "saw":
        return situation.saw(case)
    if form == "what_if":
        told = answer_what_if(case, question)
        if not question.actions and (seen := next(case.gestures(), None)):
            named = supposed(question, movements.measured(case, seen[1]), case.voice.vocabulary)
            if named and (told is UNMEASURED or named[0].name == told.evidence[0].fact.name):
                return movements.answer(case, question)
        return told
    if not question.actions and not question.bare:
        return UNKNOWN
    if form == "did" and not question.actions:
        return situation.did(case)
    return _about_a_decision(case, question)


def _about_a_decision(case: Case, question: Question) -> Answer:
    form, taken = question.form, next(case.decisions(question.actions), None)
    if not question.actions:
        if form in ("how_sure", "differ"):
            # Doubt belongs to what was measured, and not to a step of the dialogue.
            measured = (item for item in case.decisions() if any(fact.unit for fact in case.grounds(item[1])))
            taken = next(measured, taken)
        seen = next(case.gestures(), None)
        if seen and case.voice.asker and case.voice.accuses(movements.label_of(seen[1])):
            seen = None
        perceived = form == "how_sure" or re.search(r"\b(think|thought)\b", question.words)
        if seen and (taken is None or (perceived and seen[0].t >= taken[0].t - THREAD_S)):
            return movements.answer(case, question)
        if taken is None or form in ("why_not", "whether"):
            return situation.did(case) if taken is None and form == "why" else UNKNOWN
    if taken is None:
        if form == "differ":
            return to_bring_about(case, question.actions[0])
        answers = (causes.why_not(case, one, correcting=form in ("why", "how_sure")) for one in question.actions)
        # Of two decisions that go by the same words, the one that was weighed for somebody came nearer.
        return max(answers, key=lambda answer: any(one.fact.person is not None for one in answer.evidence))
    if form == "differ":
        return to_prevent(case, *taken)
    if form == "how_sure":
        return causes.how_sure(case, *taken)
    return causes.why(case, *taken, correcting=form == "why_not")


def _visit_naming(journal: Journal, names: frozenset[str]) -> int | None:
    """Whom the robot was serving when it last said these names."""
    spoken = (trace for trace in journal if trace.said and trace.serving is not None)
    return next((trace.serving for trace in spoken if names <= set(fold(" ".join(trace.said)).split())), None)


def _quoted(case: Case, question: Question) -> Question:
    """Finds the decision that is meant by the words that the robot said with it.

    So "why did you slide the badge?" is about the help, and "why did you say to take a seat?" is understood.
    """
    if question.negated or not question.topic or question.form not in ("why", "how_sure"):
        return question
    spoken = (trace for trace in case.journal if trace.said and not case.is_anothers_visit(trace))
    heard = [(trace, topic_of(" ".join(trace.said)) & question.topic) for trace in islice(spoken, LATEST_SAYINGS)]
    heard = [(trace, shared) for trace, shared in heard if not any(d.action == EXPLAIN for d in trace.decisions)]
    if len(question.actions) > 1:
        wordings = case.voice.vocabulary.decisions
        names = topic_of(" ".join(word for action in question.actions for word in (action, *wordings[action].synonyms)))
        fits = [
            (len(shared - names), decision.action)
            for then, decision in islice(case.decisions(question.actions), LATEST_SAYINGS)
            for trace, shared in heard
            if shared - names and 0 <= trace.t - then.t <= SAID_WITHIN_S
        ]
        return replace(question, actions=(max(fits, key=lambda fit: fit[0])[1],)) if fits else question
    misspelt = question.about_gesture and not question.topic <= topic_of(question.words)
    if question.actions or (question.about_gesture and not misspelt):
        return question
    for trace, shared in heard:
        if shared == question.topic and trace.decisions and case.concerns(trace.decisions[-1].person):
            return replace(question, actions=(trace.decisions[-1].action,), gestures=(), about_gesture=False)
    return question
