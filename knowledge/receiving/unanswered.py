"""Taking names, addresses and numbers out of a question that the desk could not answer, before it is kept."""

import re
from collections.abc import Callable, Iterable

from knowledge.receiving.names import TITLES
from perception.sources.calendars.appointment import MAIL
from perception.text import fold

GAP = "\u2026"
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\+?\d(?:[ ./-]?\d){4,}")
"""Long enough for a code or a telephone number."""


def without(text: str, names: Iterable[str]) -> str:
    """The text with a gap for each word of these names, and for any mail address or long number."""
    words = {fold(word) for name in names for word in _WORD.findall(name)}
    text = _NUMBER.sub(GAP, MAIL.sub(GAP, text))
    text = _WORD.sub(lambda word: GAP if fold(word[0]) in words else word[0], text)
    return re.sub(rf"{GAP}(?:[ '\u2019-]*{GAP})+", GAP, " ".join(text.split()))


def names_in(text: str, is_name: Callable[[str], bool]) -> list[str]:
    """Many names are also words, so in text with capitals one without them counts only beside another."""
    words = _WORD.findall(text)
    known, has_capitals = [False, *map(is_name, words), False], text[1:] != text[1:].lower()
    return [
        word
        for at, word in enumerate(words)
        if (at and fold(words[at - 1]) in TITLES and (word[0].isupper() or not has_capitals))
        or (known[at + 1] and (word[0].isupper() or not has_capitals or known[at] or known[at + 2]))
    ]
