"""The ontology's words as a question may use them: as they stand, misspelt, or through words of like meaning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from knowledge.explanations import meanings
from knowledge.explanations.questions import Form
from knowledge.explanations.times import NUMBERS
from knowledge.explanations.vocabulary import DecisionWording, Wording
from knowledge.explanations.words import (
    AGAIN,
    COLOUR,
    COLOUR_STEMS,
    DETERMINERS,
    FRAME,
    LIGHT,
    LIGHT_STEMS,
    LISTS,
    MARKS,
    ORDINARY_STEMS,
    STANDS_FOR,
    THESAURUS,
    plain,
    stem,
    stems,
    telling,
)
from knowledge.gestures.ontology import Ontology
from knowledge.understanding.encoder import Floats

ALIKE = 0.76
"""The cosine from which one word may stand for another."""
SAME_FORM = 0.6
NOISE = ("en", "de", "nda")
"""The model puts words that it does not know near these, and so near any short word."""
NOT = "not"
WEAK = LIGHT_STEMS | COLOUR_STEMS | {NOT, *map(stem, AGAIN)}
Cue = frozenset[str]
"""The stems of a phrase, which a question may hold in any order."""
AGGRESSION = LISTS["aggression"].split()
_ALSO_DEEDS = frozenset(map(stem, ("keep", "refuse", "fail")))
_ADVERBS = frozenset(["not", "just", "only", "even", "had", "sooner"])
MOVEMENT = ("gesture", "movement", *AGGRESSION)


@dataclass(frozen=True)
class Term:
    """One word of a question that names something."""

    word: str
    stems: frozenset[str]
    """Its own, and those that it may stand for."""
    is_light: bool = False
    """It need not be accounted for."""
    is_thing: bool = False
    """The ontology lists it as one, so only an event that involves it accounts for it."""
    is_noun: bool = False
    """It follows "the" or the like."""
    is_verb: bool = False
    """It follows "you"."""
    is_ordinary: bool = False
    """It counts for a decision that has it, and against none."""
    is_guessed: bool = False
    """Only the sentence model says what it stands for."""

    @property
    def is_needed(self) -> bool:
        """Whether it names a deed, a thing or a person, which an answer has to account for."""
        return not (self.is_light or self.is_ordinary)

    def occurs(self, text: str) -> bool:
        return any(f" {one} " in text for one in self.stems)


@cache
def cue(phrase: str) -> Cue:
    return stems(phrase) | ({NOT} if re.search(r"\b(not|no|nobody)\b", phrase) else set())


@cache
def _in_order(phrase: str) -> tuple[str, ...]:
    """ "Ask which" would otherwise be met by any question about asking."""
    if NOT in cue(phrase) and not cue(phrase).isdisjoint(("say", "tell")):
        # Not to tell is one thing, and to tell not to is another.
        return tuple(one for one in plain(phrase) if one in (NOT, "say", "tell"))
    words = (word for word in plain(phrase) if word not in ("me", "i", "a", "the", "no", "not"))
    return () if cue(phrase) - WEAK and "thing" not in phrase else tuple(map(stem, words))


def _is_robots_verb(before: Sequence[str]) -> bool:
    """Whether the next word is what "you" did, also in "you decided to"."""
    words = [word for word in before if word not in _ADVERBS and not word.endswith("ly")]
    if words[-1:] == ["to"] and words[-3:-2] == ["you"] and stem(words[-2]) not in ("say", "tell", "ask"):
        return True
    return words[-1:] == ["you"] and words[-2:-1] not in (["of"], ["at"], ["from"], ["with"])


def _is_a_slip(given: str, right: str) -> bool:
    """Letters may be swapped or doubled. One too few, too many or wrong makes another word of a short one."""
    shortest = {1: 4, -1: 6, 0: 8}[len(right) - len(given)]
    return set(right) == set(given) or (right[0] == given[0] and len(given) >= shortest)


def phrases_of(wording: DecisionWording) -> list[str]:
    does = " ".join(re.sub(r"\{\w+\}", "", re.sub(r"\{the\w+\}", "me", wording.does)).replace('"', "").split())
    return [does, *wording.synonyms, *([] if wording.synonyms and not wording.in_tree else [wording.name])]


class Lexicon:
    def __init__(self, words: Wording, gestures: Ontology) -> None:
        self._phrases = {name: phrases_of(wording) for name, wording in words.decisions.items()}
        self.cues = {
            name: [(cue(phrase), _in_order(phrase)) for phrase in phrases if cue(phrase) - {NOT}]
            for name, phrases in self._phrases.items()
        }
        """Each with the stems that have to occur in order, if its others say too little."""
        self.own = {name: frozenset().union(*(found for found, _ in cues)) for name, cues in self.cues.items()}
        self.deeds = frozenset(stem(one.does.split()[0]) for one in words.decisions.values()) - LIGHT_STEMS
        """The verb of each decision."""
        self.related = {name: stems(f"{one.purpose} {one.reason} {one.again}") for name, one in words.decisions.items()}
        self.gestures = {
            stems(word): one.label for one in gestures.values() for word in (one.label, one.name, *one.synonyms)
        }
        self._things = [
            (stem(name), {" ".join(map(stem, plain(x))) for x in alike}) for name, alike in words.things.items()
        ]
        sources = [
            *(phrase for phrases in self._phrases.values() for phrase in phrases),
            *(word for one in words.facts.values() for word in (*one.synonyms, *one.high_words, *one.low_words)),
            *(word for one in gestures.values() for word in (one.label, *one.synonyms)),
            *MOVEMENT,
        ]
        named = {word for source in sources for word in telling(plain(source)) if word.isalpha()}
        things = {word for name, alike in words.things.items() for one in (name, *alike) for word in plain(one)}
        self._stand_ins = sorted(
            word for word in (named | LIGHT) - set(words.things) if len(word) > 3 or word in ("ask", "say", "bow")
        )
        self._stand_ins += NOISE
        marks = {word for phrases in LISTS["forms"].values() for one in phrases for word in re.findall(r"\w+", one)}
        closed = FRAME | LIGHT | COLOUR | AGAIN | marks | set(NUMBERS) | {"yesterday", "afternoon", "metres"}
        everyday = " ".join([THESAURUS["ordinary"], *THESAURUS["alike"].values()]).split()
        self._spellings = sorted(named | things | closed)
        self._named = frozenset(map(stem, named))
        self._known = frozenset(map(stem, (*self._spellings, *everyday)))

    def knows(self, word: str) -> bool:
        return stem(word) in self._known

    def prepare(self) -> None:
        """Load the model and encode the ontology now, so that the first question need not wait for that."""
        self.likeness("greet me")

    @cached_property
    def _vectors(self) -> tuple[Floats, Floats, Floats]:
        phrases = [phrase for phrases in self._phrases.values() for phrase in phrases]
        examples = [example for examples in LISTS["examples"].values() for example in examples]
        vectors = meanings.of_wording((*phrases, *self._stand_ins, *examples))
        first, second, third = np.split(vectors, [len(phrases), len(phrases) + len(self._stand_ins)])
        return first, second, third

    def likeness(self, text: str) -> dict[str, float]:
        """For each decision, the cosine between this and the nearest of its phrases."""
        scores = self._vectors[0] @ meanings.encoded((text or "that",))[0][0]
        starts = np.cumsum([0, *map(len, self._phrases.values())])[:-1]
        return dict(zip(self._phrases, np.maximum.reduceat(scores, starts).tolist(), strict=True))

    def form(self, text: str) -> Form | None:
        if not (words := " ".join(re.findall(r"\w+", text.lower()))):
            return None
        scores = self._vectors[2] @ meanings.encoded((words,))[0][0]
        forms: list[Form] = [form for form, examples in LISTS["examples"].items() for _ in examples]
        return forms[int(scores.argmax())] if scores.max() >= SAME_FORM else None

    def corrected(self, words: Sequence[str], spared: Iterable[str]) -> list[str]:
        """A word is taken for a slip only if the sentence model does not know it as it stands."""
        kept = set(spared)
        slips = {word: right for word in words if word not in kept and (right := self._respelt(word))}
        if slips:
            pieces = dict(zip(slips, meanings.encoded(tuple(slips))[1], strict=True))
            slips = {word: right for word, right in slips.items() if pieces[word] > 1}
        return [slips.get(word, word) for word in words]

    def _respelt(self, word: str) -> str | None:
        if len(word) < 3 or not word.isalpha() or self.knows(word):
            return None
        endings = (("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))
        roots = [(word.removesuffix(one) + last, one) for one, last in endings if word.endswith(one)]
        for root, ending in ((word, ""), *roots):
            found = process.extract(root, self._spellings, scorer=OSA.distance, score_cutoff=1, limit=None)
            if likely := [right for right, _, _ in found if _is_a_slip(root, right)]:
                right = min(likely, key=lambda right: set(right) != set(root))
                return next((one for one in (right + ending, right) if stem(one) == stem(right)), right)
        return None

    def terms(self, words: Sequence[str], names: Iterable[str] = ()) -> list[Term]:
        """`names` were written as such, and so stand for nothing but themselves."""
        exact = set(names)
        strange = tuple(
            word for word in dict.fromkeys(telling(words)) if len(word) > 3 and word.isalpha() and not self.knows(word)
        )
        alike = dict(zip(strange, meanings.encoded(strange)[0] @ self._vectors[1].T, strict=True)) if strange else {}
        terms: list[Term] = []
        place = 0
        while place < len(words):
            word, is_noun = words[place], not DETERMINERS.isdisjoint(words[max(0, place - 1) : place])
            thing, length = self._thing(words[place : place + 2], is_noun=is_noun)
            # In "you said you had sent it", the deed is the saying.
            is_reported = any(term.is_verb and stem(term.word) in ("say", "tell") for term in terms)
            is_adverb = word in _ADVERBS or (word.endswith("ly") and word != "reply")
            is_verb = not is_adverb and _is_robots_verb(words[:place]) and not is_reported
            place += length
            if (word in FRAME and not (length > 1 or (word in exact and word in ("will", "may")))) or word in MARKS:
                continue
            heads = frozenset() if word in exact else STANDS_FOR.get(stem(word), frozenset())
            own = {stem(word), *heads, *[f"{NUMBERS.get(word, word)}:00"] * (word.isdigit() or word in NUMBERS)}
            if word in alike and word not in exact and not thing:
                nearest = [one for one in np.argsort(-alike[word])[:3] if alike[word][one] >= ALIKE]
                words_like = [self._stand_ins[one] for one in nearest]
                is_noise = any(one in NOISE for one in words_like)
                own |= set() if is_noise else set(map(stem, words_like))
                is_verb &= not is_noise
            is_light = word in AGAIN or stem(word) in LIGHT_STEMS | COLOUR_STEMS
            # "Keep" only leads up to a deed, unless it is a thing that was kept.
            is_light &= not (is_verb and stem(word) in _ALSO_DEEDS and not DETERMINERS.isdisjoint(words[place:][:1]))
            is_light |= bool(heads) and heads <= LIGHT_STEMS and stem(word) not in self._named
            is_light &= stem(word) != "point" or is_noun
            # In "you said that the fire was out", the last word is the claim.
            is_light &= not (is_reported and place == len(words) and words[place - 2] in ("was", "were", "is"))
            # In "the back door", it says which.
            is_light &= not (is_noun and word in ("back", "front") and bool(telling(words[place:][:1])))
            is_plain = not thing and word not in exact
            is_ordinary = stem(word) in ORDINARY_STEMS or (word.endswith("ly") and len(word) > 5 and not is_noun)
            is_light, is_ordinary = is_plain and (is_light or word in NUMBERS), is_plain and is_ordinary and not is_verb
            terms.append(
                Term(word, frozenset(thing or own), is_light, bool(thing), is_noun, is_verb, is_ordinary, word in alike)
            )
        return terms

    def _thing(self, words: Sequence[str], *, is_noun: bool) -> tuple[set[str], int]:
        """The stems of the thing that these words begin with, and how many words it takes. "Pass" may be a verb."""
        first, pair = stem(words[0]), " ".join(map(stem, words))
        for name, alike in self._things:
            single = {name, *(one for one in alike if " " not in one)}
            if len(words) > 1 and pair in alike:
                return single, 2
            if first in single and (is_noun or not any(first in own for own in self._verbs)):
                return single, 1
        return set(), 1

    @cached_property
    def _verbs(self) -> list[Cue]:
        things = {name for name, _ in self._things} - {"book"}
        return [own - things for own in self.own.values()]
