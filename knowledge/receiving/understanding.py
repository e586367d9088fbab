"""What a visitor means. It knows no language of its own: every cue comes from the site's phrases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

from knowledge.receiving.directory import NEAR
from knowledge.receiving.mentions import TOPIC, Piece, Slot, names_a_companion, names_in
from knowledge.receiving.names import TITLES, likeness, words_of
from perception.percepts.objects import CODE_DIGITS
from perception.text import fold

PURPOSES = ("help", "leaving", "delivery", "staff", "check_in")
_TOKEN = re.compile(r"[^\W_][\w\u0300-\u036f\u0900-\u0dff]*(?:['\u2019-]\w+|\.\d+)*|[,.;:!?]")
_MARKS = ("denial", "goodbye", "also", "beside")
"""Kinds of single word that keep whatever other kind they have."""


@dataclass(frozen=True)
class Meaning:
    cues: frozenset[str] = frozenset()
    """The kinds of cue that were heard, as named in the phrase file's `[words]`."""
    name: str = ""
    host: str = ""
    code: str = ""
    topic: str | None = None
    """The title of a place or a common question; empty for a question that the site has no answer to."""

    @property
    def purpose(self) -> str | None:
        return next((purpose for purpose in PURPOSES if purpose in self.cues), None)


class Vocabulary:
    def __init__(self, cues: Mapping[str, Iterable[str]], topics: Mapping[str, Iterable[str]]) -> None:
        """`cues["digits"]` runs from zero to nine."""
        kinds = {**cues, **{TOPIC + title: words for title, words in topics.items()}}
        self._marks = {mark: set(map(fold, kinds.pop(mark, ()))) for mark in _MARKS}
        self._digits = {fold(word): str(digit) for digit, word in enumerate(kinds["digits"])}
        self._kinds = {
            tuple(map(fold, _TOKEN.findall(cue))): kind for kind, phrases in kinds.items() for cue in phrases
        }
        self._longest = max(map(len, self._kinds))

    def understand(self, text: str, asked: Slot | None = None) -> Meaning:
        """`asked` is whose name the visitor was just asked for."""
        tokens = _TOKEN.findall(text)
        pieces = list(self._pieces(_spelling_joined(tokens)))
        for piece in pieces:
            words = set(map(fold, piece.words))
            piece.marks = frozenset(mark for mark, marked in self._marks.items() if words & marked)
        names = names_in(pieces, asked)
        if len(tokens) <= 2 * CODE_DIGITS + 4 and (code := self._code(text, amid_names="host" in names)):
            return Meaning(code=code)
        if asked and _is_written_name(tokens, pieces):
            return Meaning(**{asked: " ".join(tokens)})  # type: ignore[arg-type]
        cues = _cues(pieces, names)
        is_question = ("?" in cues and not names) or _opens_with("question", pieces)
        topics = [piece.kind for piece in pieces if piece.kind and piece.kind.startswith(TOPIC)]
        topic = topics[-1].removeprefix(TOPIC) if topics and (is_question or not names) else None
        first = next((piece.kind for piece in pieces if piece.kind in ("question", "host", "name")), None)
        if is_question and first not in ("host", "name") and "name" not in cues:
            names = {}
        if is_question and not (topic or names or cues & {*PURPOSES, "repeat", "my_room"}):
            topic = ""
        return Meaning(cues, names.get("name", ""), names.get("host", ""), topic=topic)

    def _code(self, text: str, *, amid_names: bool) -> str:
        """Beside a host's name its digits have to stand together, or "at 10:30 in room 1204" would make one."""
        digits = (self._digits.get(word, word if word.isdecimal() else "") for word in fold(text).split())
        runs = ["".join(run) for is_digit, run in groupby(digits, bool) if is_digit]
        code = "".join(runs)
        return code if len(code) == CODE_DIGITS and (len(runs) == 1 or not amid_names) else ""

    def _pieces(self, tokens: list[str]) -> Iterator[Piece]:
        folded, at, run = tuple(map(fold, tokens)), 0, Piece(None)
        while at < len(tokens):
            sizes = range(min(self._longest, len(tokens) - at), 0, -1)
            size = next((size for size in sizes if folded[at : at + size] in self._kinds), 0)
            if not size and folded[at]:
                run.words.append(tokens[at])
            elif folded[at] or tokens[at] not in ",." or not _goes_on(run.words, tokens[at]):
                if run.words:
                    yield run
                run = Piece(None)
                yield Piece(self._kinds[folded[at : at + size]] if size else tokens[at], tokens[at : at + size])
            at += size or 1
        if run.words:
            yield run


def _cues(pieces: list[Piece], names: Mapping[str, str]) -> frozenset[str]:
    kinds = [piece.kind for piece in pieces]
    cues = {cue for piece in pieces for cue in (piece.kind, *piece.marks) if cue}
    if "yes" in cues and (cues & {"denial", "repeat"} or ("yes", "?") in pairwise(kinds)):
        # "I don't think that's right" is a no, and "right, hang on" and "is that right?" are no answer yet.
        cues.remove("yes")
        if "unsure" not in cues and any("denial" in piece.marks for piece in pieces[: kinds.index("yes")]):
            cues.add("no")
    if len(names) == 2 and {"delivery", "host"} <= cues and kinds.index("host") < kinds.index("delivery"):
        # They have come to see someone about one.
        cues.remove("delivery")
    return frozenset(cues | ({"group"} if "name" in names and names_a_companion(pieces) else set()))


def _goes_on(words: list[str], mark: str) -> bool:
    """Whether a name continues past this mark, as in "Ruiz, Ana", "Dr. Bell" and "J. Okafor"."""
    return bool(words) and (len(words) == 1 if mark == "," else len(words[-1]) == 1 or fold(words[-1]) in TITLES)


def _spelling_joined(tokens: list[str]) -> list[str]:
    """ "R U I Z" and "r-u-i-z" as "Ruiz", in place of the word before if that is what they spell."""
    split = [part for token in tokens for part in (token.split("-") if re.fullmatch(r"\w(-\w)+", token) else [token])]
    joined: list[str] = []
    for is_single, group in groupby(split, key=lambda token: len(token) == 1):
        run = list(group)
        letters = [token for token in run if token.isalpha()]
        if is_single and len(letters) >= min(3, len(split)) > 1:
            run = ["".join(letters).capitalize()]
            if joined and likeness(words_of(joined[-1]), words_of(run[0])) >= NEAR:
                joined.pop()
        joined += run
    return joined


def _is_written_name(tokens: list[str], pieces: list[Piece]) -> bool:
    """Capitals show that "Will Long" and "My An" are names, though their words are also cues."""
    return (
        2 <= len(tokens) <= 3
        and all(token[0].isupper() and not token.isupper() for token in tokens)
        and all(len(piece.words) == 1 for piece in pieces if piece.kind)
        and not any(piece.kind in ("name", "host", "naming", "hello", "yes", "finished", *PURPOSES) for piece in pieces)
        and any(piece.kind in (None, "filler", "link") for piece in pieces)
    )


def _opens_with(kind: str, pieces: list[Piece]) -> bool:
    """Whether that cue starts a clause."""
    return any(
        piece.kind == kind and (at == 0 or pieces[at - 1].kind not in ("name", "host"))
        for at, piece in enumerate(pieces)
    )
