"""What a visitor is expected to say, as a graph of words."""

import itertools
from dataclasses import dataclass, field
from string import ascii_lowercase

from perception.percepts.codes import CODE_DIGITS
from perception.text import fold

START, END = 0, 1
NAME_BLANKS = ("{visitor}", "{host}")
COURTESY, STRANGER, ASIDE = "courtesy", "stranger", "aside"
"""The roles of words that are left out of what is heard. The last two are decoys: for a name, and for a sentence."""


@dataclass(frozen=True)
class Expectation:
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


def arcs(expected: Expectation, names: Names, decoys: Decoys) -> list[Arc]:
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
