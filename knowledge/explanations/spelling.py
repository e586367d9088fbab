"""From what people type or say to plain words: contractions, slang, typos and endings."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from Stemmer import Stemmer

from perception.text import fold

_SLANG = {
    "you": "u ya yu yo yuo oyu yoi ou",
    "your": "ur yr",
    "why": "y wy wh whi whyy hwy  wyh whu",
    "what": "wat wot wut waht wht",
    "what is": "whats",
    "what are you": "whatcha",
    "did": "dd didi dod dud idd",
    "do not": "dont",
    "can not": "cant cannot",
    "will not": "wont",
    "are": "r",
    "you are": "youre",
    "i am": "im",
    "would": "wud wld",
    "how": "hw hwo",
    "how come": "howcome",
    "not": "nt nto never",
    "did not": "dint didint didn dident ddint",
    "me": "em",
    "if": "fi",
    "the": "teh",
    "was": "wsa wuz",
    "please": "pls plz",
    "going to": "gonna",
}
SLANG = {word: plain for plain, words in _SLANG.items() for word in words.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLERS = _words("a an the my your his her their me you him them us i it is was were been be had so very at to")
COMMON = FILLERS | _words("""
    about actually again all also am and any anybody anyone anything are as ask back because before but by can cause
    caused certain change changed choose chose come confident confidence could currently decide decided decision did
    different differently differ do does doing done earlier else exactly explain for from get go going guy happen
    happened happens happening has have he here how if in instead just know lady last like made make man mean moment
    more need next no not now of oh ok okay on one or other out over people person plan please positive prompted
    really reason reasons right robot said saw say see seem seen she should some somebody someone something sorry
    still suddenly suppose sure take tell than that then there they thing think this those thought time up visitor
    want way we well what when where which who why will with woman wonder would yes yet first second third fourth
    limit threshold bother fail failed hmm um er hey pepper usher behind led triggered possessed earth hell heck
    wondering curious understand purpose point motivated basis grounds afterwards after later certainly quite
    absolutely totally reasoning justify chance odds possible reliable accurate likely evidence yourself wrong
    mistaken might mind outcome otherwise taken needed imagine elaborate level rather though percent
""")
"""Words that frame a question and name no subject."""
_REAL = _words("""
    great green shop step top wait want fact test host post list lift left late date wife wifi fire five help hold
    held food good room root soon clock close cost coat call cell hall hand hard head hear heard hour name note
    pressed rule same save shut sign sing start store talk tall walk wall wash week were wear word work worn stay
    star state rent best real read pinch lunch slip clip black blow bowl boss hate dance cry lie sky
""")
"""Everyday words that lie one slip from a word that matters, and are not slips."""


_IRREGULAR = {
    "said": "say",
    "told": "tell",
    "spoke": "speak",
    "spoken": "speak",
    "shook": "shake",
    "held": "hold",
    "gave": "give",
    "kept": "keep",
    "stood": "stand",
    "sent": "send",
    "thought": "think",
    "took": "take",
}


def plain(text: str) -> list[str]:
    text = re.sub("[\u2019`\u00b4]", "'", text.casefold())
    text = re.sub(r"\b(did|does|is|was|were|are|have|has|had|would|could|should)n'?t\b", r"\1 not", text)
    text = re.sub(r"\b(why|how|what)'?d\b", r"\1 did", text)
    for short, full in (
        ("'d", " would"),
        ("'ll", " will"),
        ("'ve", " have"),
        ("'re", " are"),
        ("'s", " is"),
        ("'", ""),
    ):
        text = text.replace(short, full)
    words = re.findall(r"\d+(?:[.,]\d+)?|[^\W\d_]+|%", text)
    return [part for word in words for part in SLANG.get(word, word).split()]


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Snowball's English stem, which knows no irregular verbs. A stemmer holds state, so threads share none."""
    return str(Stemmer("english").stemWord(_IRREGULAR.get(word, word)))


def stems(words: Iterable[str]) -> str:
    """Without fillers, and with a space at each end so that `in` finds whole words."""
    return f" {' '.join(stem(word) for word in words if word not in FILLERS)} "


def topic_of(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in plain(text) if word not in COMMON)


def _inflections(word: str) -> list[str]:
    """The stemmer tells which spelling is right: "slapping" leads back to "slap", and "slaping" does not."""
    forms = [root + ending for ending in ("ing", "ed") for root in (word.removesuffix("e"), word + word[-1])]
    return [form for form in forms if stem(form) == stem(word)]


class Speller:
    def __init__(self, phrases: Iterable[str], spared: Iterable[str] = ()) -> None:
        """Slips are corrected towards the words of `phrases`. The `spared` words are never taken for slips."""
        words = {word for phrase in phrases for word in plain(phrase)}
        endings = {form for word in words if len(word) > 2 for form in _inflections(word)}
        self._known = [*sorted(words), *sorted(COMMON), "didnt", "wasnt", *sorted(endings)]
        self._stems = {stem(word) for word in (*words, *COMMON, *_REAL, *spared)}

    def corrected(self, text: str) -> list[str]:
        return plain(" ".join(map(self._nearest, plain(text))))

    def names_in(self, text: str) -> frozenset[str]:
        """The words inside a sentence that have a capital and mean nothing here, folded."""
        capitalised = (word for word in re.findall(r"(?<=\w )[^\W\d_]{2,}", text) if word.istitle())
        return frozenset(
            fold(word) for word in capitalised if not self._stems.issuperset(map(stem, self.corrected(word)))
        )

    def _nearest(self, word: str) -> str:
        if len(word) < 3 or stem(word) in self._stems or not word.isalpha():
            return word
        slips = 1 if len(word) < 8 else 2
        found = process.extract(word, self._known, scorer=OSA.distance, score_cutoff=slips, limit=None)
        letters = set(word)
        likely = [item for item in found if set(item[0]) == letters or (item[0][0] == word[0] and len(item[0]) > 3)]
        # Letters swapped or doubled are likelier slips than one dropped, and that than a wrong one.
        return min(likely, key=lambda i: (i[1], set(i[0]) != letters, len(i[0]) <= len(word)), default=(word, 0, 0))[0]
