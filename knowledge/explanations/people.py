"""Whom a question names: by name, number, place in the day or errand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rapidfuzz.distance import OSA

from knowledge.explanations.events import Visitor
from knowledge.explanations.times import NUMBERS
from knowledge.explanations.words import FRAME, LISTS, plain, without

PLACES = ("first", "second", "third", "fourth", "fifth")
ME = frozenset(["me", "i", "my", "mine", "myself"])
_NOUNS = frozenset(LISTS["people"].split())
_PRONOUNS = frozenset(["he", "she", "him", "her", "his", "they", "them", "their"])
_BESIDE = frozenset(["see", "visit", "visiting", "meet", "meeting", "for", "with"])
_ROLES: dict[str, Callable[[Visitor], bool]] = {
    **dict.fromkeys(
        (
            *(f"{load} {one}" for load in ("delivery", "parcel", "package") for one in ("driver", *sorted(_NOUNS))),
            *(f"{one} with the {load}" for load in ("delivery", "parcel", "package") for one in sorted(_NOUNS)),
            *("the courier", "the driver", "postman", "postie"),
        ),
        lambda visitor: "delivery" in visitor.errands,
    ),
    **dict.fromkeys(
        ("passer by", "passerby", "who walked past", "who went past", "who walked by", "who passed", "walking past"),
        lambda visitor: not visitor.engaged,
    ),
}
_COMPANIONS = [f"{whose} {one}{s}" for whose in ("my", "our") for one in LISTS["companions"].split() for s in ("", "s")]
_IN_LINE = {"behind": 1, "after": 1, "before": -1, "ahead of": -1, "in front of": -1}
_OTHERS = [f"other {one}" for one in (*sorted(_NOUNS), "one", "people")]


@dataclass
class Mentions:
    words: list[str] = field(default_factory=list)
    """The clause, with "them" or "host" for each person."""
    visitors: list[Visitor] | None = None
    """Those who fit every mention; None if nobody is singled out."""
    hosts: list[str] = field(default_factory=list)
    """The names of hosts whom the decision has to involve."""
    names: list[str] = field(default_factory=list)
    """Of visitors."""
    anyone: bool = False
    """It says "she", "that man" or the like."""
    another: bool = False
    """It says "my colleague", "the other man" or the like, who is never the asker."""
    several: bool = False
    """It names two visitors, so none fits every mention."""

    def narrow(self, fitting: Iterable[Visitor]) -> None:
        found = set(fitting)
        self.visitors = [one for one in self.visitors or () if one in found] if self.visitors is not None else [*found]


@lru_cache(maxsize=16384)
def _words_of(name: str) -> frozenset[str]:
    return frozenset(plain(name))


def is_called(given: Iterable[str], names: Iterable[str]) -> bool:
    """Whether every word that was given is in one of the names."""
    return any(_words_of(name).issuperset(given) for name in names)


class Names:
    """Of these visitors and their hosts."""

    def __init__(self, visitors: Sequence[Visitor]) -> None:
        self.visitors = visitors
        self._names = {name for one in visitors for name in (*one.names, *one.hosts)}
        self.words = frozenset().union(*map(_words_of, self._names)) - {"erased"}

    def _respelt(self, word: str) -> str:
        """A longer name may have one slip, and a name in the possessive its ending."""
        if word in self.words:
            return word
        if word.removesuffix("s") in self.words:
            return word[:-1]
        alike = [one for one in self.words if len(word) > 5 and OSA.distance(word, one, score_cutoff=1) == 1]
        return alike[0] if len(alike) == 1 else word

    def mentions(self, words: Sequence[str], capitals: frozenset[str], is_word: Callable[[str], bool]) -> Mentions:
        """A name that is also an everyday word counts only with its capital, or beside the rest of the name."""
        found, place = Mentions(), 0
        words = self._described(list(words), found)
        spelt = [word if is_word(word) else self._respelt(word) for word in words]
        while place < len(words):
            end = place
            while end < len(words) and spelt[end] in self.words and is_called(spelt[place : end + 1], self._names):
                end += 1
            word = words[place]
            if end > place + 1 or (end > place and (word in capitals or not (is_word(word) or word in FRAME))):
                beside = (place and words[place - 1] in _BESIDE) or words[end : end + 2] in (
                    ["is", noun] for noun in _NOUNS
                )
                if not self._neighbour(spelt[place:end], found):
                    found.words.append(self._note(spelt[place:end], found, beside=bool(beside)))
            else:
                found.anyone |= word in _PRONOUNS or (word in _NOUNS and words[place - 1] in ("the", "that", "this"))
                found.words.append(word)
            place = max(end, place + 1) if found.words[-1] != word else place + 1
        return found

    def _neighbour(self, name: list[str], found: Mentions) -> bool:
        """Whether the words so far end in "the man behind" or the like. If so, that person takes their place."""
        served = [one for one in self.visitors if one.engaged]
        theirs = {place for place, one in enumerate(served) if is_called(name, one.names)}
        for phrase, step in _IN_LINE.items() if theirs else ():
            length = len(phrase.split())
            # As in "the man standing behind".
            noun = length + 1 + "".join(found.words[-length - 1 :][:1]).endswith("ing")
            if found.words[-length:] == phrase.split() and not _NOUNS.isdisjoint(found.words[-noun:][:1]):
                found.narrow(one for place, one in enumerate(served) if place - step in theirs)
                found.words[-noun:], found.another = ["them"], True
                return True
        return False

    def _note(self, name: list[str], found: Mentions, *, beside: bool) -> str:
        theirs = [one for one in self.visitors if is_called(name, one.names)]
        if theirs and not (found.visitors and set(theirs).isdisjoint(found.visitors)):
            found.narrow(theirs)
            found.names.append(" ".join(name))
            return "them"
        found.several |= bool(theirs) and not (found.hosts or any(is_called(name, one.hosts) for one in self.visitors))
        found.narrow(one for one in self.visitors if is_called(name, one.hosts))
        if not beside:
            found.hosts.append(" ".join(name))
        return "them" if beside else "host"

    def _described(self, words: list[str], found: Mentions) -> list[str]:
        for place, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
            is_last = not following and words[place - 2 : place] in (["not", "the"], ["for", "the"], ["of", "the"])
            is_last |= following in ("did", "was") and words[place - 1] == "the"
            if word in ("person", "visitor", "number") and (following.isdigit() or following in NUMBERS):
                number = NUMBERS.get(following) or int(following[:9] if following.isdigit() else 0)
                found.narrow(one for one in self.visitors if one.person == number)
            elif word in (*PLACES, "last", "previous") and (following in _NOUNS or following == "one" or is_last):
                # Of the run at hand, if it has any.
                ordered = [one for one in self.visitors if not one.source] or list(self.visitors)
                served = [one for one in ordered if one.engaged]
                at = PLACES.index(word) if word in PLACES else -1 if word == "last" else -2
                meant = (ordered if at >= 0 else served)[at:][:1]
                found.several |= bool(meant and found.visitors and meant[0] not in found.visitors)
                found.narrow(meant)
            else:
                continue
            return self._described([*words[:place], "them", *words[place + 2 - (following in ("did", "was")) :]], found)
        for phrase, fits in _ROLES.items():
            if (left := without(words, phrase)) is not None:
                found.narrow(filter(fits, self.visitors))
                words = left
        for phrase in () if {"other", "my", "our"}.isdisjoint(words) else (*_OTHERS, *_COMPANIONS):
            if (left := without(words, phrase)) is not None:
                served = [one for one in self.visitors if one.engaged]
                last = ([one for one in served if one.names] or served)[-1:]
                found.narrow(one for one in self.visitors if one not in last)
                words, found.another = left, True
        return words
