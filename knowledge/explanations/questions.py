"""What a question asks, about which decision, and about whom.

The patterns are the turns of phrase that mark each kind of question, in text that `spelling` has made plain.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from knowledge.explanations.spelling import COMMON, Speller, plain, stems, topic_of
from knowledge.explanations.vocabulary import Wording, vocabulary
from knowledge.gestures.ontology import Ontology, definitions
from perception.percepts.speech import LONGEST_UTTERANCE

Form = Literal["why", "why_not", "what_if", "differ", "doing", "did", "saw", "whether", "how_sure", "what_next"]
Who = Literal["me", "other", "another", "passer-by", "first", "second", "third", "fourth"] | int | None
PLACES: tuple[Who, ...] = ("first", "second", "third", "fourth")
_PERSON = "(person|visitor|man|woman|lady|guy|child|kid|girl|boy)"
_THEY = "(i|he|she|they|it|that|the|your|person)"
_COUNTING = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS: dict[str, float] = {word: n for n, word in enumerate(_COUNTING)} | {"half": 0.5, "twenty": 20, "fifty": 50}
_MOVEMENT = ("gesture", "movement", "aggressive", "aggression", "violent", "attack", "threat", "hostile", "dangerous")


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


FORMS: dict[Form, re.Pattern[str]] = {
    "differ": _any(
        r"wh(at|ich)\b.*\b(would|had|needs?|needed|must|should|could)\b(?!.*\bif\b).*"
        r"\b(differ\w*|changed?|take|taken|ha[dsv]e? to|needs? to|needed|stopped|prevented|ma[dk]e you)",
        r"^(what|how) (should|could|can) (i|he|she|they)\b.*\b(have|for you|to (make|get|avoid))",
        r"(when|under what \w+) would you",
    ),
    "what_if": _any(
        r"(what|how|and) (about |happens )?if|^suppos(e|ing)|^imagine|^say (i|he|she|they|it) (had|was|were)",
        rf"would\b.*\bif|if\b.*\bwould|^had {_THEY}|would you\b.*\bhad {_THEY}|^if {_THEY} (\w+ )?(had|was|were)",
    ),
    "how_sure": _any(
        r"how (sure|certain|confident|likely|reliable|positive|accurate)|confidence|certainty|probability",
        r"you (\w+ )?(\d+ (% |percent )?)?(sure|certain|confident|positive)|^(sure|really)$",
        r"(could|might|can) you (be|have been) (wrong|mistaken)|(chances?|odds|possible)\b.*\b(wrong|mistaken?)",
    ),
    "why": _any(
        r"why|how come|how so|reasons?|reasoning|explain|justify|elaborate|what\b(?!.*\bwaiting).* for$|because$",
        r"what (\w+ )?(made|makes|caused|prompted|led|triggered|possessed|motivated|stopped|kept|prevented|set)",
        r"how (did|do|could|can) you (know|tell|decide)",
        r"what (basis|grounds|evidence)|your (thinking|logic)|tell me more",
        r"what (is|was) (the (point|purpose|cause)|behind|with)|how (is|was) it that|wh(at|ich)\b.* that (made|led)",
    ),
    "what_next": _any(
        r"what\b.*\b(next|afterwards|after (this|that))|^what (happens |comes )?(now|then)$|(now|then) what$",
        r"what\b.*\b(will you|you will|you (going|about|planning) to) do|your (next|plan)",
    ),
    "doing": _any(
        r"what\b.*\byou (\w+ )?(doing|up to|working on|busy with|waiting for)",
        r"what is (going on|happening)( here| now| right now)?$",
    ),
    "saw": _any(
        r"(what|who|whom)\b.*\byou (\w+ )?(?<!to )(see|saw|seen|seeing|noticed?|detect|detected|observed?)",
        r"(what|which) (\w+ ){0,2}(gesture|movement)|what did (i|he|she|they|person \d+) (just )?do",
        r"(did|do|can) you (see|notice) (me|any\w+|him|her|them)|how many people\b.*\b(see|saw)",
        r"how (far|close|near|fast)\b.*\b(was|am|were) (i|he|she|they|it|that|person)(?! from the)",
    ),
    "did": _any(
        r"what (did|have) you (\w+ )?(do|done|decide|decided)|what (just |has )?happened|what was that$",
        r"(who|when) did you",
    ),
    "whether": _any(r"^(did|have) you|^(was|is) (that|it|this)|^did (i|he|she|they|someone|anyone|person)"),
}
"""The first that matches wins."""

WHOM: dict[Who, re.Pattern[str]] = {
    **{place: _any(rf"{place} (one|{_PERSON})") for place in PLACES},
    "passer-by": _any(rf"passer\w*|(who|that) (\w+ )?(walk|went|pass)\w* (past|by)|{_PERSON} (walking|passing)"),
    "another": _any(
        rf"(other|another|previous) (one|people|{_PERSON})|(before|behind) me",
        r"my (friend|colleague|wife|husband|son|daughter|child)",
    ),
    "other": _any(rf"her|him|them|he|she|they|his|their|(that|the|this) {_PERSON}"),
    "me": _any("me|i|my|us|we|mine"),
}

COURTESY = _any(
    r"^((hi|hello|hey|sorry|excuse me|please|ok|okay|so|and(?! if)|but|well|um|er|oh|robot|pepper|usher|thanks"
    r"|thank you|good morning|good afternoon) )+",
    r"((can|could|would|will) you (please )?)?((?<!did you )(?<!not you )tell|show|give|let) (me|us)(?! more)( know)?",
    r"excuse me|to me(?= why)|please$|(can|could|may) i ask|would you mind( telling me)?",
    r"i (would like|want|need) to (know|understand)|i (was |am )?(wonder\w*|curious)",
    r"i (do|can) not (understand|get|see|know)",
)
"""What leads up to a question, and would be mistaken for part of it."""
IF = re.compile(rf"\b(?:if|suppose|supposing|imagine|^say|had(?= (?:{_THEY[1:]}\b))")
NEGATION = _any(r"not|no|fail(ed)? to|(stopped|kept|prevented) you|instead of|rather than|rul\w+ out")
IGNORING = _any(r"(ignor|snub|overlook|skip|blank|neglect)\w*")
PERCEIVING = _any(
    r"think|thought|see|saw|take|took|(seem|classif|recogni|label|believe|count)\w*",
    rf"(sure|certain|know) (that )?{_THEY}",
)
FRAMING = _any(
    r"explain\w*|(stopped|kept) you|what (\w+ )?prompted|(?<=  )still|(?<=you )still(?= \w)",
    r"(?<=it )still|the point|wave(?= (good )?bye| goodbye)",
)
"""Parts of a question that could be mistaken for the name of a decision."""
OTHERWISE_WHY = _any(r"^(what|how)\b.*\b(did you|were you|have you|made you|led you|you did)")
"""An open question about something that the robot did, in a form that is not listed."""


@dataclass(frozen=True)
class Question:
    form: Form | None
    words: str
    """Corrected, in lower case."""
    actions: tuple[str, ...] = ()
    """The decisions that fit equally well."""
    who: Who = None
    gestures: tuple[str, ...] = ()
    """The labels of those named, in order."""
    about_gesture: bool = False
    negated: bool = False
    supposition: str = ""
    """The part after "if"."""
    bare: bool = False
    """It names no subject of any kind, as in "why did you do that?"."""
    topic: frozenset[str] = frozenset()
    """The stems of the words that name a subject, as they were given."""
    names: frozenset[str] = frozenset()

    @property
    def amount(self) -> float | None:
        """The number that a what-if supposes; a length is in metres."""
        text = re.sub(r"\b(person|visitor) \w+|\bno one\b", "", self.supposition)
        text = re.sub(r"(?<!half )\ban? (?=met(re|er))", "1 ", text)
        if not (found := re.search(rf"\b(\d+(?:[.,]\d+)?|{'|'.join(_NUMBERS)})\b ?(\w*)", text)):
            return None
        number = _NUMBERS[found[1]] if found[1] in _NUMBERS else float(found[1].replace(",", "."))
        return number * {"cm": 0.01, "ce": 0.01, "fe": 0.3048, "fo": 0.3048, "ft": 0.3048}.get(found[2][:2], 1)


@cache
def _cue(phrase: str) -> str:
    return stems(plain(phrase))


class PhraseIndex:
    """Phrases that stand for things, found whatever their endings and the little words between."""

    def __init__(self, phrases: Iterable[tuple[str, str]]) -> None:
        cues = ((_cue(phrase), thing) for phrase, thing in phrases)
        self._cues = [(cue, thing) for cue, thing in cues if cue.strip()]

    def found(self, words: str) -> list[tuple[str, str]]:
        """Each cue and its thing, from the longest cue and then from the first."""
        text = stems(words.split())
        hits = [(cue, thing) for cue, thing in self._cues if cue in text]
        return sorted(hits, key=lambda hit: (-hit[0].count(" "), text.index(hit[0])))


class QuestionReader:
    def __init__(self, words: Wording, gestures: Ontology) -> None:
        actions = [(cue, d.name) for d in words.decisions.values() for cue in (d.name, *d.synonyms)]
        named = [(cue, g.label) for g in gestures.values() for cue in (g.label, g.name, *g.synonyms)]
        facts = [cue for q in words.facts.values() for cue in (q.name, *q.synonyms, *q.high_words, *q.low_words)]
        self._actions, self._gestures = PhraseIndex(actions), PhraseIndex(named)
        self._movement = PhraseIndex((word, word) for word in _MOVEMENT)
        self._speller = Speller(
            [*(cue for cue, _ in actions + named), *facts, *_MOVEMENT, *_NUMBERS, "ignore", "meters", "passer"],
            spared=(word for form in FORMS.values() for word in re.findall(r"(?<![\\\w])[a-z]+", form.pattern)),
        )

    def read(self, text: str) -> Question:
        words = " ".join(self._speller.corrected(text[:LONGEST_UTTERANCE]))
        words = " ".join(re.sub(r"\blook\w* like\b", "seem", COURTESY.sub("", words)).split())
        form = next((form for form, pattern in FORMS.items() if pattern.search(words)), None)
        main, supposition = _halves(words, form)
        negated = bool(NEGATION.search(main))
        hits = self._actions.found(FRAMING.sub("", main))
        if IGNORING.search(main):
            hits, negated = hits or self._actions.found("greet"), not negated
        named = sorted(self._gestures.found(words), key=lambda hit: stems(words.split()).find(hit[0]))
        if (named and PERCEIVING.search(main)) or not re.search(r"\b(you|your|back|return)\b", main):
            hits = [hit for hit in hits if not any(hit[0] in cue for cue, _ in named)]
        # "Why couldn't you find it?" asks why it did what "not find" stands for.
        negated &= not (hits and " not " in hits[0][0])
        if form is None and (hits or named) and OTHERWISE_WHY.search(words):
            form = "why"
        actions = tuple(dict.fromkeys(action for cue, action in hits if cue == hits[0][0]))
        return Question(
            form="why_not" if form == "why" and negated else form,
            words=words,
            actions=actions,
            who=_who(words),
            gestures=tuple(dict.fromkeys(label for _, label in named)),
            about_gesture=bool(named or self._movement.found(words)) and not actions,
            negated=negated,
            supposition=supposition,
            bare=all(word in COMMON or word.isdigit() for word in main.split()),
            topic=topic_of(text[:LONGEST_UTTERANCE]),
            names=self._speller.names_in(text[:LONGEST_UTTERANCE]),
        )


def _halves(words: str, form: Form | None) -> tuple[str, str]:
    """The part that names the decision, and the part that supposes something."""
    if form != "what_if":
        return re.split(r"(?<=\w) (?:when|after|even though|although|while) (?=\w+ \w)", words)[0], ""
    before, after = [*IF.split(words, maxsplit=1), ""][:2]
    supposed, _, rest = re.sub(r"\b(what )?(would|will) you\b", "|", after).partition("|")
    return f"{before}  {rest.strip()}", supposed.strip()


def _who(words: str) -> Who:
    if found := re.search(rf"\b(?:person|visitor|number|id) (\d{{1,9}}|{'|'.join(_NUMBERS)})\b", words):
        return int(_NUMBERS.get(found[1], found[1]))
    return next((who for who, pattern in WHOM.items() if pattern.search(words)), None)


@cache
def _reader() -> QuestionReader:
    return QuestionReader(vocabulary(), definitions())


@lru_cache(maxsize=16)
def is_about_conduct(text: str) -> bool:
    """Whether this asks about what the robot did, saw or will do, and not about the building or the visit."""
    question = _reader().read(text)
    words, subject = question.words, bool(question.actions) or question.about_gesture
    addressed = bool(re.search(r"\b(you|your|yourself)\b", words))
    match question.form:
        case None:
            return False
        case "whether":
            return question.about_gesture or (subject and words.startswith("did you"))
        case "what_if":
            unreal = re.search(r"\bwould (\w+ )?(have|still)\b", words) or re.search(
                r"\b(had|was|were)\b", question.supposition
            )
            return bool(unreal and (subject or re.search(r"\b(what|suppose|imagine)\b", words)))
        case "differ":
            return (subject and addressed) or bool(re.search(r"\b(differ\w*|changed?)\b", words))
        case "how_sure":
            return addressed or (words.startswith("how") and (subject or question.bare))
        case "why" | "why_not":
            plainly = bool(re.search(r"\b(why|come|made)\b", words))
            passive = subject and bool(re.search(r"\bwhy (was|were|am|no|not)\b", words))
            return question.bare or question.about_gesture or passive or (addressed and (plainly or subject))
        case "what_next" | "did":
            return question.bare or subject or (addressed and not question.who)
    return True
