"""What a visitor is expected to say, as a graph of words, and how much of its best guess to believe.

A margin is how much better words fit their sound than a free run of phones does, in the decoder's units of log
likelihood a frame. It is mostly negative, since the phones are free to fit anything.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase

from perception.percepts.objects import CODE_DIGITS
from perception.text import fold

START, END = 0, 1
NAME_BLANKS = ("{visitor}", "{host}")
COURTESY, STRANGER, ASIDE = "courtesy", "stranger", "aside"
"""The roles of words that are left out of what is heard. The last two are decoys: for a name, and for a sentence."""
PHRASE, SENTENCE, HOST, VISITOR = -15.0, -21.0, -26.0, -23.0
"""The least margins. A phrase with no name in it, such as a yes, is acted on without being read back."""
CLOSE = -12.0
"""The least for a code, which fits any chatter loosely, and for a visitor who has yet to name a host. A wrong name
would be read out to a stranger, so beside any host but their own a visitor's name is never believed."""
HOPELESS = -30.0
"""The margin at which confidence is zero."""


@dataclass(frozen=True)
class ExpectedPhrases:
    phrases: tuple[str, ...] = ()
    """Lower case, with the blanks {visitor}, {host}, {letters} and {digits}."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """Courtesies that may stand around any phrase, and are left out of what is heard."""


@dataclass(frozen=True)
class Names:
    visitors: tuple[str, ...] = field(default=(), repr=False)
    hosts: tuple[str, ...] = field(default=(), repr=False)
    meetings: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)
    """Each visitor with their host, both folded."""


@dataclass(frozen=True)
class Decoys:
    """Words that are there to win whenever something unexpected is said."""

    everyday: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Word:
    spoken: str
    """As a dictionary would have it."""
    written: str
    """As it goes into what is heard."""
    blank: str = ""
    """The blank that it fills, or its role."""


Arc = tuple[int, int, Word | None]


def arcs(expected: ExpectedPhrases, names: Names, decoys: Decoys) -> list[Arc]:
    """Each blank is one subgraph, whatever its phrase: any way of leading up to a name joins any way of going on."""
    graph = _Graph()
    opened, closing = graph.state(), graph.state()
    graph.paths(START, opened, [[], *(_words(phrase, COURTESY) for phrase in expected.before)])
    graph.paths(closing, END, [[], *(_words(phrase, COURTESY) for phrase in expected.after)])
    blanks: dict[str, tuple[int, int]] = {}
    for phrase in expected.phrases:
        at, words = opened, list[Word]()
        for piece in phrase.split():
            if piece.startswith("{"):
                if piece not in blanks:
                    blanks[piece] = graph.blank(piece, names, decoys)
                graph.paths(at, blanks[piece][0], [words])
                at, words = blanks[piece][1], []
            else:
                words += _words(piece)
        if words or at != opened:
            graph.paths(at, closing, [words])
    aside, known = graph.state(), {word.spoken for _, _, word in graph.arcs if word and word.blank in ("", COURTESY)}
    others = [[Word(word, "", ASIDE)] for word in decoys.everyday if word not in known]
    graph.paths(START, aside, others)
    graph.paths(aside, END, [[], *others])
    return [*graph.arcs, *_shortcuts({(start, end) for start, end, word in graph.arcs if not word})]


def _shortcuts(empty: set[tuple[int, int]]) -> list[Arc]:
    """A decoder follows only one wordless arc between two words, so each chain of them needs an arc of its own."""
    longer = {(start, end) for start, one in empty for other, end in empty if one == other} - empty
    return [*((start, end, None) for start, end in sorted(longer)), *_shortcuts(empty | longer)] if longer else []


def _words(text: str, blank: str = "") -> list[Word]:
    """A part of a hyphenated name is a word of its own."""
    pieces = (piece for piece in text.replace("-", " ").split() if fold(piece))
    return [Word(_spoken(piece), "" if blank == COURTESY else piece, blank) for piece in pieces]


def _spoken(piece: str) -> str:
    return "'".join(fold(part).replace(" ", "") for part in piece.replace("\u2019", "'").split("'")).strip("'")


class _Graph:
    def __init__(self) -> None:
        self.arcs: dict[Arc, None] = {}
        self._states = itertools.count(END + 1)
        self._next: dict[tuple[int, Word], int] = {}

    def state(self) -> int:
        return next(self._states)

    def paths(self, start: int, end: int, paths: list[list[Word]]) -> None:
        """Paths that begin alike share their arcs."""
        for path in paths:
            at = start
            for word in path[:-1]:
                if (at, word) not in self._next:
                    self._next[at, word] = self.state()
                    self.arcs[at, self._next[at, word], word] = None
                at = self._next[at, word]
            self.arcs[at, end, path[-1] if path else None] = None

    def blank(self, blank: str, names: Names, decoys: Decoys) -> tuple[int, int]:
        start, end = self.state(), self.state()
        if blank in NAME_BLANKS:
            listed = names.visitors if blank == "{visitor}" else names.hosts
            self.paths(start, end, [words for name in listed if (words := _words(name, blank))])
            # A stranger may well share a first name with someone listed.
            firsts = dict.fromkeys(word.spoken for name in (*names.visitors, *names.hosts) for word in _words(name)[:1])
            surname, shared = self.state(), list(firsts)[: len(decoys.names)]
            self.paths(start, surname, [[Word(word, "", STRANGER)] for word in (*decoys.names, *shared)])
            self.paths(surname, end, [[Word(word, "", STRANGER)] for word in decoys.names])
        elif blank == "{digits}":
            spoken = "zero one two three four five six seven eight nine oh".split()  # noqa: SIM905
            digits = [[Word(word, str(value % 10), blank)] for value, word in enumerate(spoken)]
            for one, other in itertools.pairwise([start, *(self.state() for _ in range(CODE_DIGITS - 1)), end]):
                self.paths(one, other, digits)
        else:
            letters, second = [[Word(f"{letter}.", letter, blank)] for letter in ascii_lowercase], self.state()
            for one, other in ((start, second), (second, end), (end, end)):
                self.paths(one, other, letters)
        return start, end


@dataclass(frozen=True)
class AlignedWord:
    word: Word | None
    """None for a pause or a noise."""
    frames: int
    end: int
    """In samples."""
    advantage: float
    """Its score, less that of the free phones."""


@dataclass(frozen=True)
class Recognition:
    text: str = ""
    confidence: float = 0.0
    host: str = ""
    missed: int | None = None
    """How many samples at the start were not understood, or None if none of them was."""


def judged(stretches: Sequence[AlignedWord], names: Names, known_host: str) -> Recognition:
    spoken = [(one.word, one) for one in stretches if one.word]
    roles = [word.blank for word, _ in spoken]
    margin = sum(one.advantage for one in stretches) / max(1, sum(one.frames for _, one in spoken))
    least = CLOSE if "{digits}" in roles else PHRASE if set(roles) <= {"", COURTESY} else SENTENCE
    if not spoken or ASIDE in roles or margin < least:
        return Recognition()

    def name(blank: str, least: float) -> str:
        parts = [(word, one) for word, one in spoken if word.blank == blank]
        fits = sum(one.advantage for _, one in parts) >= least * sum(one.frames for _, one in parts)
        return " ".join(word.written for word, _ in parts) if fits else ""

    host, visitor = name("{host}", HOST), name("{visitor}", VISITOR)
    if (fold(visitor), fold(host or known_host)) not in names.meetings:
        visitor = name("{visitor}", CLOSE)
        if visitor and (host or known_host):
            # One of the two was misheard, or a stranger's name is much like a visitor's.
            visitor, host = "", name("{host}", CLOSE)
    refused = {STRANGER} | {blank for blank, heard in (("{host}", host), ("{visitor}", visitor)) if not heard}
    start, end = 0, len(spoken)
    if doubtful := [at for at, role in enumerate(roles) if role in refused]:
        # What is left is the half of the sentence around the name that was heard.
        if not (visitor or host):
            return Recognition()
        kept = [at for at, role in enumerate(roles) if role == ("{visitor}" if visitor else "{host}")]
        start = max((at + 1 for at in doubtful if at < kept[0]), default=0)
        end = kept[-1] + 1
    text = " ".join(word.written for word, _ in spoken[start:end] if word.written)
    confidence = round(min(1.0, 1 - margin / HOPELESS), 2)
    return Recognition(text, confidence, host, spoken[start - 1][1].end if start else 0) if text else Recognition()
