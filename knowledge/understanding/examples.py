"""A language's example sentences, and lessons made of them by filling their blanks with invented people."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from knowledge.understanding.words import Lexicon, Word, read_lexicon, split
from perception.errors import InputError
from perception.percepts.objects import CODE_DIGITS
from perception.text import fold

FIELDS = ("name", "host", "company", "department", "time", "code")
OVERHEARD = "overheard"
"""The heading of what is heard across the lobby. It teaches only how to tell what concerns the desk."""
_BLANKS = (*FIELDS, "name.first", "name.last", "host.first", "host.last")
_BLANK = re.compile(r"\{([^{}]*)\}")
_LABEL = re.compile(r"\[([a-z_]+(?:\.[\w-]+)?)\]")
_LOCALES = (
    "en_US en_IE en_IN de_DE fr_FR es_ES it_IT nl_NL pl_PL tr_TR pt_BR sv_SE fi_FI cs_CZ id_ID sw yo_NG ro_RO en_PK"
)
_PARTICLES = ("von", "van", "van der", "van den", "de", "de la", "del", "da", "dos", "di", "le", "al", "el", "bin")
_MIXTURES = (
    ("hello", "", 0.03),
    ("check_in", "emergency", 0.02),
    *(("check_in.name", errand, 0.005) for errand in ("sign_out", "delivery", "staff", "human")),
    *(
        (errand, "check_in.name", share)
        for errand, share in (("sign_out", 0.01), ("delivery", 0.003), ("staff", 0.003))
    ),
    ("check_in", "check_in", 0.015),
    ("check_in", "topic", 0.006),
    ("check_in", "none.lookalike", 0.012),
    ("check_in", "group", 0.01),
    ("group", "check_in", 0.01),
    ("none.lookalike", "check_in", 0.012),
    ("none.lookalike", "topic", 0.008),
    ("none", "none", 0.006),
    ("yes", "topic", 0.02),
    ("yes", "none", 0.025),
    ("no", "none", 0.015),
    ("yes", "no.correction", 0.006),
    ("yes", "", 0.01),
    ("no", "", 0.012),
)
"""A sentence of the first label before one of the second (or of any), and how many such pairs to each example."""
_LONGEST_OPENER = {
    "check_in": 90,
    "sign_out": 40,
    "delivery": 40,
    "staff": 40,
    "none.lookalike": 60,
    "group": 60,
    "none": 90,
}
_ASIDES = ("topic", "none.lookalike")
_BARE_NAMES = 0.12
"""To each example. They belong to no language, so no folder has to hold them."""
_WORDLIKE_NAMES = 0.08
"""To each example."""
_TAKES_OVER = ("check_in", "sign_out", "delivery", "staff", "human", "my_meeting", "emergency", "topic")


@dataclass(frozen=True)
class Example:
    label: str
    text: str


@dataclass(frozen=True)
class TrainingSentence:
    language: str
    label: str
    """Empty where it is not to teach the intent."""
    answer: str
    """What it would say to a read-back: "yes", "no" or nothing."""
    words: list[Word]
    spans: list[tuple[range, str]]
    """The places of the words of each field."""


def example_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.txt"))


def read_examples(folder: Path) -> list[Example]:
    return [example for path in example_files(folder) for example in _read(path)]


def _read(path: Path) -> Iterator[Example]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}.") from error
    label = ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if heading := _LABEL.fullmatch(line):
            label = heading[1]
        elif split(line) and not line.startswith("#"):
            if not label or line.startswith("["):
                raise InputError(
                    f"{path}, line {number}: a label such as [check_in] or [topic.lift] has to come first."
                )
            if wrong := set(_BLANK.findall(line)).difference(_BLANKS):
                raise InputError(f"{path}, line {number}: {{{min(wrong)}}} is no blank; choose {', '.join(_BLANKS)}.")
            yield Example(label, line)


def ordinary_words(examples: Iterable[Example]) -> Counter[str]:
    """How many examples of talk to the desk use each word outside their blanks."""
    texts = (_BLANK.sub(" ", one.text) for one in examples if not is_under(one.label, OVERHEARD))
    return Counter(key for text in texts for key in {word.key for word in split(text)})


def is_under(label: str, heading: str) -> bool:
    return label == heading or label.startswith(f"{heading}.")


def lessons_of(folder: Path) -> Iterator[TrainingSentence]:
    """The same for the same folder. A sentence with blanks is filled three times, and some are joined in pairs."""
    examples, filler = read_examples(folder), _Filler(read_lexicon(folder), folder.name)
    for remark in (one for one in examples if is_under(one.label, OVERHEARD)):
        yield TrainingSentence(folder.name, remark.label, "", *filler.fill(remark.text))
    examples, chance = [one for one in examples if not is_under(one.label, OVERHEARD)], random.Random(folder.name)
    for example in examples:
        for turn in range(3 if "{" in example.text else 1):
            yield TrainingSentence(
                folder.name, "" if turn else example.label, _answer(example.label), *filler.fill(example.text, turn)
            )
    for turn in range(round(_BARE_NAMES * len(examples))):
        text = chance.choice(
            ("{name}", "{name}", "{name.first}", "{name.last}", "{name}.", "{name.last}, {name.first}")
        )
        words, spans = filler.fill(text, turn)
        yield TrainingSentence(
            folder.name, "check_in" * (turn % 3 == 0), "", words, [(at, "person") for at, _ in spans]
        )
    ending = [
        one.text.rstrip(".")
        for one in examples
        if one.label == "check_in" and re.fullmatch(r"[^{]*\{name\}\.?", one.text)
    ]
    opening = [one.text for one in examples if one.label == "check_in" and re.fullmatch(r"\{host\}[^{]+", one.text)]
    for text in ending * 2 if opening else ():
        yield TrainingSentence(folder.name, "", "", *filler.fill(f"{text} {chance.choice(opening)}"))
    for first, second, share in _MIXTURES:
        openers = [one for one in examples if one.label == first and len(one.text) < _LONGEST_OPENER.get(first, 22)]
        others = [one for one in examples if any(is_under(one.label, x) for x in ([second] if second else _TAKES_OVER))]
        for _ in range(round(share * len(examples)) if openers and others else 0):
            opener, other = chance.choice(openers), chance.choice(others)
            joint = "" if opener.text[-1] in ".!?" else chance.choice(",.")
            label = "" if _answer(first) and other.label.startswith(("none", "check_in")) else other.label
            label = first if second == "check_in.name" or (first == "check_in" and second in _ASIDES) else label
            label = "check_in.group" if "group" in (first, second) else label
            answer = _answer(other.label) or _answer(first)
            yield TrainingSentence(folder.name, label, answer, *filler.fill(f"{opener.text}{joint} {other.text}"))


def wordlike_lessons_of(folder: Path) -> Iterator[TrainingSentence]:
    """With names such as Will Young, which teach only where a name is."""
    examples, lexicon, chance = read_examples(folder), read_lexicon(folder), random.Random(folder.name)
    uses, filler = ordinary_words(examples), _Filler(lexicon, folder.name)
    names = [name for name in lexicon.names if uses[fold(name)]]
    texts = [one.text for one in examples if is_under(one.label, "check_in")]
    # Where a name opens the sentence, neither its first capital nor the words before it show that it is one.
    leading = [text for text in texts if text.startswith("{name}")]
    ending = [text for text in texts if text.rstrip(".").endswith("{name}")]
    for turn in range(round(_WORDLIKE_NAMES * len(examples)) if names and leading else 0):
        text = chance.choice(leading if turn % 4 else [*ending, *leading])
        yield TrainingSentence(folder.name, "", "", *filler.fill(text, turn, chance.choices(names, k=2)))


def _answer(label: str) -> str:
    return next((answer for answer in ("yes", "no") if is_under(label, answer)), "")


class _Filler:
    def __init__(self, lexicon: Lexicon, language: str) -> None:
        # Imported here, since only learning needs it and it is slow to load.
        from faker import Faker
        from faker.config import AVAILABLE_LOCALES

        if lexicon.locale not in AVAILABLE_LOCALES:
            raise InputError(
                f'{language}/words.toml: locale is "{lexicon.locale}"; choose {", ".join(AVAILABLE_LOCALES)}.'
            )
        self._chance, self._lexicon = random.Random(), lexicon
        self._home = Faker(lexicon.locale, use_weighting=False)
        self._abroad = [Faker(locale, use_weighting=False) for locale in _LOCALES.split()]
        for faker in (self._home, *self._abroad):
            faker.random = self._chance  # type: ignore[attr-defined]
        self._departments = [name for names in lexicon.departments.values() for name in names] or ["IT", "Marketing"]

    def fill(self, text: str, turn: int = 0, name: Sequence[str] = ()) -> tuple[list[Word], list[tuple[range, str]]]:
        """Some come out as a recogniser or a hasty typist gives them: in lower case, or without marks.

        A `name`, first and last, is the speaker's and keeps its capitals.
        """
        self._chance.seed(f"{turn} {text}")
        is_lower = self._chance.random() < (0.75 if text.islower() else 0.15)
        if self._chance.random() < (0.3 if turn else 0.08):
            text = re.sub(r"[,.;:!?](?![a-z\d])", " ", text)
        words, spans = list[Word](), list[tuple[range, str]]()
        people: Mapping[str, Sequence[str]] = {"name": self._person(), "host": self._person()}
        if name:
            people, is_lower = {**people, "name": (*name, " ".join(name))}, False
        for place, part in enumerate(_BLANK.split(text)):
            field, _, half = part.partition(".")
            if place % 2 == 0:
                words += split(f"{part}x")[:-1] if re.search(r"\b\w\w?'$", part) else split(part)
                continue
            value = people[field][("first", "last", "").index(half)] if field in people else self._value(field)
            start = len(words)
            words += split(value)
            if spans and spans[-1][0].stop == start and spans[-1][1] == field:
                start = spans.pop()[0].start
            spans.append((range(start, len(words)), field))
        return [Word(word.text.lower()) for word in words] if is_lower else words, spans

    def _person(self) -> tuple[str, str, str]:
        """A first name, a surname, and the whole."""
        chance = self._chance
        faker = self._home if chance.random() < 0.4 else chance.choice(self._abroad)
        first, last = faker.first_name(), faker.last_name()
        if self._lexicon.names:
            first, last = (chance.choice(self._lexicon.names) if chance.random() < 0.1 else x for x in (first, last))
        if chance.random() < 0.07:
            last = f"{chance.choice(_PARTICLES)} {last}"
        if chance.random() < 0.07:
            last += chance.choice("  -") + faker.last_name()
        forms = {
            f"{first} {last}": 85,
            f"{last} {first}": 4,
            f"{first} {faker.first_name()} {last}": 5,
            f"{first} {faker.first_name()[0]}. {last}": 1,
            f"{first[0]}. {last}": 1,
            f"{first} {faker.first_name()} {chance.choice(_PARTICLES)} {faker.last_name()} {last}": 2,
        }
        return first, last, chance.choices(list(forms), list(forms.values()))[0]

    def _value(self, field: str) -> str:
        chance, lexicon = self._chance, self._lexicon
        if field == "department":
            return chance.choice(self._departments)
        if field == "time":
            return chance.choice(lexicon.times)
        if field == "code":
            digits = [chance.randrange(10) for _ in range(chance.choice((4, 6, CODE_DIGITS, CODE_DIGITS)))]
            if len(lexicon.numbers) > 9 and chance.random() < 0.3:
                return " ".join(lexicon.numbers[digit].split(",")[0] for digit in digits)
            return re.sub(rf"(\d{{{chance.choice((1, 2, 4, 8, 8))}}})", r"\1 ", "".join(map(str, digits)))
        coined = self._home.last_name()[:4] + chance.choice(("tech", "ex", "ia", "on", "soft", "is", "co", "tel", "a"))
        forms = (
            coined,
            coined,
            "".join(chance.choices("ABCDEGHKLMNPRSTUW", k=3)),
            self._home.company().replace(",", ""),
        )
        trade = chance.choice(
            ("Systems", "Consulting", "Logistics", "Group", "Solutions", "Services", "Energy", "Bank")
        )
        return chance.choice((*forms, f"{chance.choice((coined, self._home.last_name()))} {trade}"))
