"""One question, set beside the events that it may be about: its people, its terms and its readings."""

from dataclasses import replace
from itertools import pairwise

from knowledge.explanations import movements
from knowledge.explanations.events import Event, Visitor
from knowledge.explanations.grounding import Grounder, Query, Reading
from knowledge.explanations.lexicon import Lexicon
from knowledge.explanations.people import Mentions, Names
from knowledge.explanations.questions import Clause, Question
from knowledge.explanations.scope import Scope
from knowledge.explanations.words import DETERMINERS, FRAME, LISTS, stem, stems, telling, without

MOST_WEIGHED = 80
"""The latest events that a what-if may change, or a remark beside the question refer to."""
_ADDRESSING = frozenset(map(stem, LISTS["addressing"].split()))
_PEOPLE = frozenset(["one", *LISTS["people"].split()])
_OTHERS = frozenset(["them", "host", "he", "she", "they", "i", "anyone", *LISTS["people"].split()])
_AUXILIARIES = ("was", "is", "would", "will", "had", "has", "could")


class Inquiry:
    def __init__(self, question: Question, scope: Scope, lexicon: Lexicon, *, from_staff: bool = False) -> None:
        """With `from_staff`, "me" is a member of staff."""
        self.lexicon, self.from_staff, self.everyone = lexicon, from_staff, scope
        self.offered: list[Event] = []
        """Other events that the asker may have meant."""
        self.gestures: movements.Query | None = None
        self._names, self._loose = Names(scope.visitors), False
        self._capitals = question.capitals
        self.question = question = self._with_subject(question)
        self.mentions = self._mentioned(question.main)
        self.asides = [self._mentioned(clause) for clause in question.asides]
        self.supposed = [self._mentioned(clause) for clause in question.supposed]
        visitors = self._whom()
        self.finds_nobody = visitors == []
        self.scope = scope.about(visitors) if visitors and not scope.voice.asker else scope
        if visitors is None and not scope.voice.asker and (present := self._during_whom()):
            self.scope = scope.beside(present)
        # A host who is named is accounted for by the event, and not by the word that stands for them.
        self.terms = [
            replace(term, is_light=True) if term.word == "host" and self.mentions.hosts else term
            for term in lexicon.terms(self.mentions.words, question.capitals)
        ]
        self.aside_terms = [lexicon.terms(one.words, question.capitals) for one in self.asides]

    def _with_subject(self, question: Question) -> Question:
        """In "You didn't greet her. Why not?", the subject is in the other clause."""
        if question.form != "what_if" and (thing := self._displaced(question)):
            return replace(question, form="why", main=Clause(("you", "move", "the", thing)), asides=(), others=())
        own = self._mentioned(question.main)
        is_whole = (question.main.names_something and bool(telling(own.words))) or len(telling(own.words)) > 2
        is_whole |= any(stem(x) == "ask" and y in ("who", "what", "where") for x, y in pairwise(own.words))
        if question.form == "what_if" or is_whole or question.again or not question.asides:
            return question
        # What only says when is no subject for a question that has a verb of its own.
        asides = [x for x in question.asides if not (x.words[0] in ("before", "after") and telling(own.words))]
        asides = [x for x in asides if x.words[0] not in ("while", "when")] or asides
        telling_ones = [one for one in asides if one.names_something and one.words[0] not in ("instead", "rather")]
        yours = [one for one in asides if "you" in one.words[:2]]
        if not (best := [one for one in yours if one.names_something] or telling_ones):
            return question
        main, chosen = question.main, best[0]
        rest = [one for one in question.asides if one is not chosen]
        sequel = next((one for one in rest if one.words[0] == "not" and one.names_something), None)
        subject = chosen
        if chosen in yours:
            subject = self._its_denial(Clause((*chosen.words, "and", *sequel.words)) if sequel else chosen)
            rest = [one for one in rest if one is not sequel]
        denies = main.negated or (chosen in yours and subject.negated) or any(one.negated for one in yours)
        is_of_a_visitor = own.visitors is None and bool(self._mentioned(subject).visitors)
        # In "Ben got a leaflet, so why didn't Ana?", only the deed carries over.
        deed = self._mentioned(subject).words if own.names else subject.words
        words = [*telling(main.words), *(word for word in deed if word not in ("not", "no"))]
        if own.names and chosen not in yours:
            words = [*main.words, *telling(deed)]
        elif chosen not in yours and not telling(main.words) and "me" not in main.words and is_of_a_visitor:
            # In "The first man got no help. Why?", the person and any denial are in the other clause too.
            words = [*main.words, "so", *(word for word in deed if word not in FRAME or word in _PEOPLE)]
            denies, self._loose = denies or subject.negated, True
        elif chosen not in yours:
            # It tells of someone else's doings, so the people are those of the question itself.
            words = [*main.words, "so", *telling(deed)]
            self._loose = True
        if question.form == "why" and denies:
            question = replace(question, form="why_not")
        words += ["not"] * (denies and not Clause(tuple(words)).negated)
        return replace(question, main=Clause(tuple(words)), asides=tuple(rest))

    def _its_denial(self, clause: Clause) -> Clause:
        """Of "you mentioned a map and never gave me one", the second half, with the thing of the first."""
        at = max((place for place, word in enumerate(clause.words) if word == "and"), default=None)
        if at is None or "not" not in (denial := Clause(clause.words[at + 1 :])).words:
            return clause
        things = (term.word for term in self.lexicon.terms(clause.words[:at]) if term.is_thing)
        return Clause(("you", *denial.words, *things))

    def _displaced(self, question: Question) -> str:
        """The thing in "the pen is not where I left it. Was that you?"."""
        if all(without(question.main.words, phrase) is None for phrase in LISTS["blaming"]):
            return ""
        things = [term.word for term in self.lexicon.terms(question.words) if term.is_thing]
        return things[0] if len(things) == 1 and not question.main.names_something else ""

    def _told(self) -> frozenset[str]:
        """Whom the robot is said to have told. "Him" may be a visitor or a host."""
        words = [*(word for word in self.mentions.words if word not in ("the", "that", "my", "our")), "", ""]
        for place, word in enumerate(words[:-2]):
            whom, is_subject = words[place + 1], words[place + 2] in _AUXILIARIES
            if word in ("them", "host") and whom == "was" and stem(words[place + 2]) in _ADDRESSING:
                return frozenset({"host" if word == "host" else "visitor"})
            if whom == "host" and is_subject and stem(word) in ("say", "announce"):
                return frozenset({"visitor"})
            if stem(word) not in _ADDRESSING or "you" not in words[:place] or is_subject or "could" in words[:place]:
                continue
            if whom in ("host", "staff"):
                return frozenset({whom})
            if whom in ("anyone", "someone") and words[place + 2] in ("", "about", "i"):
                return frozenset({"host", "staff"})
            if whom == "me":
                return frozenset({"staff" if self.from_staff else "visitor"})
            if words[place + 2 : place + 4] == ["about", "host"]:
                return frozenset({"visitor"})
            if whom in ("them", "him", "her"):
                return frozenset({"visitor"} if whom == "them" and self.mentions.names else {"visitor", "host"})
        return frozenset()

    def _mentioned(self, clause: Clause) -> Mentions:
        found = self._names.mentions(clause.words, self._capitals, self.lexicon.knows)
        return replace(found, visitors=[]) if found.another and self.everyone.voice.asker else found

    def _whom(self) -> list[Visitor] | None:
        """The main clause decides. A "she" in it may be someone whom another clause names."""
        if self.mentions.visitors is not None:
            return self.mentions.visitors
        if self.question.form == "what_if" or self.mentions.anyone or "you" not in self.mentions.words:
            others = (one.visitors for one in (*self.supposed, *self.asides) if not one.several)
            return next((visitors for visitors in others if visitors is not None), None)
        return None

    def _during_whom(self) -> list[Visitor]:
        """In "why did you move while Ana was here?", she says when, and not for whom."""
        if sum(one.engaged for one in self.everyone.visitors) < 2:
            return []
        times = (one for one in self.asides if one.words[:1] in (["when"], ["while"]) and not one.several)
        return next((one.visitors for one in times if one.visitors), [])

    @property
    def is_anothers_deed(self) -> bool:
        """As in "when did Ana leave?", but not in "why did Ana get a leaflet?"."""
        words = [word for word in self.mentions.words if word != "not"]
        at = next((place for place, word in enumerate(words) if word in ("did", "does")), len(words))
        following = [word for word in words[at + 1 :] if word not in (*DETERMINERS, "ever", "actually", "really")]
        subject, verb = [*following, "", ""][:2]
        return subject in _OTHERS and stem(verb) not in ("get", "have", "receiv", "need", "check", "sign", "no")

    def visitor(self, action: str = "") -> Visitor | None:
        """Whom a decision that was not taken would have been for."""
        scope = self.scope
        if scope.singled_out:
            served = [one for one in scope.visitors if one.hosts] if len(scope.visitors) > 1 else []
            return next(reversed(served or scope.visitors), None)
        if action and not (self.mentions.anyone or scope.voice.vocabulary.decision(action).personal):
            return None
        return next(reversed([one for one in scope.visitors if one.engaged] or scope.visitors), None)

    def classes(self, action: str) -> frozenset[str]:
        return self.scope.voice.vocabulary.decision(action).classes

    def likeness(self) -> dict[str, float]:
        words = self.mentions.words
        start = next((place for place, word in enumerate(words) if word not in FRAME), 0)
        return self.lexicon.likeness(" ".join(words[start:]))

    def readings(self) -> list[Reading]:
        words = self.mentions.words
        asides = [term for terms in self.aside_terms for term in terms if not term.is_light]
        # To be sure of something is to think it.
        thinking = self.lexicon.terms(["think"]) if self.question.form == "how_sure" and self.terms else []
        query = Query(
            [*self.terms, *thinking],
            self.likeness(),
            # A deed that came late is not one that was withheld.
            self.question.main.negated and "sooner" not in words,
            self.mentions.hosts,
            asides,
            [*map(stem, words)],
            self._told(),
        )
        found = Grounder(self.scope.voice.vocabulary, self.lexicon).readings(
            query, self.scope.events, self.scope.is_open
        )
        if self._loose:
            # The asker has not said that the robot did it, so there is nothing to deny.
            found = [one for one in found if one.events or self.question.form == "why_not"]
            for reading in found:
                reading.stray = [
                    x for x in reading.stray if x.is_thing or x.is_noun or x.word in self.question.capitals
                ]
        return found

    def only_repeats(self, event: Event) -> bool:
        """As "and why did you raise it?" does, after a question about an alert."""
        own = self.lexicon.own.get(event.action, frozenset()) | stems(self.scope.voice.action(event.action, "does"))
        refers_back = self.question.form == "why" and not {"it", "that", "this"}.isdisjoint(self.mentions.words)
        return refers_back and all(term.stems & own for term in self.terms if term.is_needed or term.is_verb)

    def strays(self, meant: Event, found: Event) -> bool:
        """A further "and how many times was it?" is about the same decision, whichever its few words suggest."""
        is_slight = sum(term.is_needed for term in self.terms) < 2 and self.question.form == "how_often"
        return is_slight and meant.action != found.action

    def known(self) -> str:
        events = self.scope.events[-MOST_WEIGHED:]
        return "".join(event.words + event.context * self.scope.is_open(event) for event in events) + " host "

    def wordings(self) -> frozenset[str]:
        """The stems by which the same events can be named."""
        actions = {event.action for event in self.scope.events[-MOST_WEIGHED:]}
        return frozenset().union(*(self.lexicon.own.get(action, ()) for action in actions))
