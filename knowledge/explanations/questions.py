"""A question taken apart: its kind, its clauses, what it supposes, and the time that it names.

Only the closed classes of words in words.toml are read here. What the rest refer to is for `grounding` to find.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, pairwise, takewhile
from typing import Literal

from knowledge.explanations.times import Period, period_in
from knowledge.explanations.words import AGAIN, FRAME, LIGHT_STEMS, LISTS, MARKS, plain, stem, telling, without

Form = Literal[
    "why", "why_not", "what_if", "differ", "doing", "did", "saw", "whether", "how_often", "how_sure", "what_next"
]
_SUBJECTS = frozenset(LISTS["subjects"].split())
_JOINTS = frozenset(LISTS["joints"].split())
_PEOPLE = frozenset(["someone", *LISTS["people"].split()])
_CROWD = ("people", "visitors", "guests")
_ASKING = frozenset(["what", "why", "how", "who", "where", "which"])
NEGATIONS = frozenset(["not", "no", "nobody", "neither", "nor", "nothing", "none"])
_REFUSALS = ("fail to", "failed to", "refuse to", "refused to", "forget to", "rule out", "ruled out")
_ANSWERING = frozenset(map(stem, ["say", "answer", "press", "tap", "type"]))
_INDIRECT = frozenset(["ask", "check", "wonder", "know", "see"])
_REPORTING = frozenset(["say", "tell", "know", "think"])
_PRESENT = frozenset(["are", "is", "am", "do", "does", "will", "can"])


@dataclass(frozen=True)
class Clause:
    words: tuple[str, ...]

    @property
    def negated(self) -> bool:
        """The "no" of "said no" is an answer, and what follows an "and" is another matter."""
        words = tuple(takewhile(lambda word: word != "and", self.words))
        count = sum(
            word in NEGATIONS and not (word == "no" and stem(last) in _ANSWERING and word == words[-1])
            for last, word in pairwise(("", *words))
        )
        return bool(count) != any(without(self.words, phrase) is not None for phrase in _REFUSALS)

    @property
    def denies_the_deed(self) -> bool:
        """It does not in "why did you say that Tom can't come?", where the negation belongs to what was said."""
        told = takewhile(lambda word: stem(word) not in _REPORTING, self.words)
        return Clause((*told, "")).negated

    @property
    def is_exclamation(self) -> bool:
        """Such as "aw" or "that was sweet", which claims nothing that a record could hold."""
        return len(self.words) == 1 or (self.words[0] in ("that", "what", "how") and len(telling(self.words)) == 1)

    @property
    def names_something(self) -> bool:
        return any(stem(word) not in LIGHT_STEMS and word not in AGAIN for word in telling(self.words))

    def __str__(self) -> str:
        return " ".join("I" if word == "i" else word for word in self.words)


@dataclass(frozen=True)
class Question:
    form: Form | None
    main: Clause
    """What is asked about, less the words that mark the form."""
    asides: tuple[Clause, ...] = ()
    """What the asker says beside it."""
    others: tuple["Question", ...] = ()
    """Further questions in the same breath."""
    supposed: tuple[Clause, ...] = ()
    period: Period | None = None
    quote: str = ""
    capitals: frozenset[str] = frozenset()
    """The words that were written as names."""
    is_dated_aside: bool = False
    """Its period is that of other people's doings, as in "I booked it last week"."""

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for clause in (self.main, *self.asides, *self.supposed) for word in clause.words)

    @property
    def is_present(self) -> bool:
        return not _PRESENT.isdisjoint(self.main.words[:1])

    @property
    def asks_when(self) -> bool:
        return self.main.words[:1] == ("when",) or self.main.words[:2] == ("what", "time")

    @property
    def asks_who(self) -> bool:
        """Or how many people."""
        opening = ("who", "whom") if self.form == "whether" else _CROWD if self.form == "how_often" else ()
        return any(word in opening for word in self.main.words[:1])

    @property
    def again(self) -> bool:
        words = self.main.words
        pairs = pairwise(word for word in words if word != "on")
        keeps_on = any(stem(one) == "keep" and two.endswith("ing") and two not in FRAME for one, two in pairs)
        keeps_on &= "waiting" not in words and not self.main.negated
        return keeps_on or not AGAIN.isdisjoint(words) or any(without(words, one) is not None for one in LISTS["anew"])


def read(text: str, words: list[str], now: datetime, t: float, guess: Callable[[str], Form | None]) -> Question:
    """`words` are the text's, made plain. `guess` gives the form of a question that has none of the usual marks."""
    quote = (
        found[1]
        if (found := re.search('["\u201c\u201e\u00ab]([^"\u201c\u201d\u00bb]+)["\u201d\u201c\u00bb]', text))
        else ""
    )
    runs = ([*run] for is_mark, run in groupby(words, MARKS.__contains__) if not is_mark)
    is_dated_aside = any("you" not in run and _form(run)[0] is None and period_in(run, now, t)[0] for run in runs)
    period, words = period_in(words, now, t)
    clauses = [left for is_mark, run in groupby(words, MARKS.__contains__) if not is_mark and (left := _bared([*run]))]
    question = _what_if(clauses) or _plain_question(clauses)
    if question.form is None and words:
        # The little words of a language that has no gloss cannot be told from the rest, except by their length.
        main = Clause(tuple(word for word in question.main.words if len(word) > 3 or word in FRAME))
        question = replace(question, form=guess(text), main=main)
    unquoted = Clause(tuple(word for word in question.main.words if word not in NEGATIONS.intersection(plain(quote))))
    if question.form == "why" and unquoted.denies_the_deed:
        question = replace(question, form="why_not")
    shared = {"period": period, "is_dated_aside": is_dated_aside, "capitals": capitals_in(text)}
    others = tuple(replace(other, **shared) for other in question.others)  # type: ignore[arg-type]
    return replace(question, quote=quote, others=others, **shared)  # type: ignore[arg-type]


def capitals_in(text: str) -> frozenset[str]:
    words = re.findall(r"(?<=[\w,] )[^\W\d_]{2,}", text)
    written = [word for word in words if word.istitle()]
    return frozenset() if len(written) == len(words) > 3 else frozenset(plain(" ".join(written)))


def _bared(words: list[str]) -> list[str]:
    for phrase in LISTS["courtesy"]:
        words = words if (left := without(words, phrase)) is None else left
    while words[:1] in (["and"], ["but"], ["so"], ["well"], ["ok"], ["then"], ["robot"]) and words[1:] != ["what"]:
        words = words[1:]
    return words


def _form(words: Sequence[str]) -> tuple[Form | None, list[str]]:
    if words[0] == "what" and words[-1] == "for" and "waiting" not in words:
        return "why", [*words[1:-1]]
    for form, phrases in LISTS["forms"].items():
        for phrase in phrases:
            if (left := without(words, phrase)) is not None:
                if form == "how_sure" and "not" in words and not {"why", "come"}.isdisjoint(words):
                    # It asks for the reason of a doubt, and not for the odds of a decision.
                    continue
                if form == "why_not":
                    return "why", ["you", "not", *left]
                return form, [*words] if form == "whether" else left
    return None, [*words]


def _parts(words: Sequence[str]) -> list[list[str]]:
    """Cut before each word that opens a clause of its own."""
    parts: list[list[str]] = [[]]
    for place, word in enumerate(words):
        following = words[place + 1 : place + 3]
        opens = (
            (word == "if" and "why" in words[:place] and not _INDIRECT & {*map(stem, words[:place])})
            or (word in _JOINTS and len(following) > 1 and words[place - 1] not in ("know", "tell", "ask"))
            or (word == "and" and bool(following) and following[0] in _ASKING | {"you", "i"})
            or (word in ("instead", "rather") and bool(following) and following[0] in ("of", "than"))
            or (word == "as" and following[:1] in (["if"], ["though"]))
            or (word in ("and", "but") and len(following) > 1 and following[0] == "not")
            or (word == "and" and len(following) > 1 and words[-1] == "not")
            or (word == "so" and bool(following) and following[0] in _ASKING)
            or (word == "or" and following[:1] in (["was"], ["is"], ["did"], ["were"]))
            or (word == "who" and words[place - 1] in _PEOPLE)
            or (word == "with" and bool(following) and following[0] in NEGATIONS)
        )
        if opens and parts[-1]:
            parts.append([])
        parts[-1].append(word)
    return parts


def _undelayed(words: list[str]) -> list[str]:
    """To ask why the robot waited before doing something is to ask why it did not do it sooner."""
    text = re.sub(r"\bnot you wait \w+ (?:before|to)\b", "you", " ".join(words))
    text = re.sub(
        r"\b(?:you (?:wait\w*|take so long)|it take (?:you )?so long)\b.*\b(?:to|before) (?!for)",
        "you not sooner ",
        text,
    )
    return re.sub(r"\b(did|made) you wait\b", r"\1 you delay", text).split()


def _plain_question(clauses: list[list[str]]) -> Question:
    asked: list[Question] = []
    asides: list[Clause] = []
    for part in (part for clause in clauses for part in _parts(_undelayed(clause))):
        form, left = (
            (None, part)
            if part[0] in (*_JOINTS, "or", "who") and (asked or part[0] not in ("when", "who"))
            else _form(_bared(part) or part)
        )
        if form is None:
            asides.append(Clause(tuple(left)))
        else:
            asked.append(Question(form, Clause(tuple(left))))
    if not asked:
        return Question(None, asides[0] if asides else Clause(()), tuple(asides[1:]))
    named = [one for one in asked if one.main.names_something] or asked[:1]
    if any(one.form != "whether" for one in named):
        # As in "Did I break you? Why did you stop?", where the first only leads up to the second.
        leading = [one for one in named if one.form == "whether" and one.main.words[0] not in ("when", "who", "where")]
        asides += [one.main for one in leading]
        named = [one for one in named if one not in leading]
    first = named[0]
    if first.form == "whether" and "still" in first.main.words and asides and len(asked) == 1:
        changes = _suppositions([word for clause in asides for word in (*clause.words, ",")])
        return Question("what_if", first.main, supposed=changes)
    if first.form == "whether" and any(one.form == "why" for one in asked):
        first = replace(first, form="why")
    others = tuple(
        replace(one, form="why_not") if one.form == "why" and one.main.denies_the_deed else one for one in named[1:]
    )
    return replace(first, asides=tuple(asides), others=others)


def _what_if(clauses: list[list[str]]) -> Question | None:
    words = [word for clause in clauses for word in (*clause, ",")]
    start = next((place for place in range(len(words)) if _opens_supposition(words, place)), None)
    if start is None or "why" in words[:start] or (words[0] == "how" and "would" not in words and words[1] != "about"):
        return None
    end = next((place for place in range(start + 2, len(words)) if _opens_outcome(words, place)), len(words))
    # Whole sentences before the "if" only lead up to it.
    is_led_up_to = start > 0 and words[start - 1] == "," and end < len(words) and "would" not in words[:start]
    outcome = [word for word in (*words[: start * (not is_led_up_to)], *words[end:]) if word != ","]
    if outcome[:1] == ["why"] and "would" not in outcome:
        return None
    if outcome and outcome[0] not in (*_ASKING, "and", "you") and "would" not in outcome and "will" not in outcome:
        return None
    return Question("what_if", Clause(tuple(outcome)), supposed=_suppositions(words[start + 1 : end]))


def _opens_supposition(words: list[str], place: int) -> bool:
    word, first = words[place], place == 0 or words[place - 1] == ","
    if word == "if":
        is_indirect = any(stem(one) in _INDIRECT for one in words[max(0, place - 2) : place])
        return not is_indirect and words[place - 1] != "as"
    if word in ("at", "with") and words[0] == "would":
        return words[place + 1][0].isdigit() and words[place + 2] == "percent"
    if word == "had":
        return (first or "would" in words[:place]) and words[place - 1] not in (*_SUBJECTS, "have") and "would" in words
    return (first and word in ("suppose", "supposing", "imagine", "assuming", "say")) or (
        word == "without" and "would" in words
    )


def _opens_outcome(words: list[str], place: int) -> bool:
    word, following = words[place], words[place + 1 : place + 3]
    if word in _ASKING:
        return words[place - 1] == "," or "would" in following or following[:1] == ["then"]
    if words[place - 1] != ",":
        return word in ("would", "will")
    # A learner of English asks "if I say no, you still check me in?".
    clause = list(takewhile(lambda one: one != ",", words[place:]))
    is_last = place + len(clause) == len(words) - 1 and words[:2] != ["what", "if"]
    return not {"would", "will"}.isdisjoint(clause[:3]) or (word == "you" and is_last)


def _suppositions(words: list[str]) -> tuple[Clause, ...]:
    """One for each change. In "not smiled or nodded", the negation covers both."""
    found: list[list[str]] = [[]]
    for word in words:
        if word in (",", "and", "but", "or", "nor", "while"):
            found.append(["not"] if word == "nor" or (word == "or" and Clause(tuple(found[-1])).negated) else [])
        else:
            found[-1].append(word)
    return tuple(Clause(tuple(part)) for part in found if telling(part))
