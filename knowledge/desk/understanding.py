"""What a visitor means. It knows no language of its own: every cue comes from the site's phrases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from knowledge.desk.book import CODE_DIGITS
from knowledge.desk.names import TITLES
from perception.wording import fold

Slot = Literal["name", "host"]
PURPOSES = ("help", "leaving", "delivery", "staff", "check_in")
LONGEST_NAME = 5
"""Words."""
_TOKEN = re.compile(r"[^\W_][\w\u0300-\u036f\u0900-\u0dff]*(?:['\u2019-]\w+|\.\d+)*|[,.;:!?]")
_TOPIC = "topic "
_BEFORE_A_NAME = (None, "naming", "hello", "yes", "no", "group", "finished", *",.;:!")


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


@dataclass
class _Piece:
    """A cue or, with no kind, a run of other words."""

    kind: str | None
    words: list[str] = field(default_factory=list)


class Vocabulary:
    def __init__(self, cues: Mapping[str, Iterable[str]], topics: Mapping[str, Iterable[str]]) -> None:
        """`cues["digits"]` runs from zero to nine."""
        kinds = {**cues, **{_TOPIC + title: words for title, words in topics.items()}}
        self._digits = {fold(word): str(digit) for digit, word in enumerate(kinds["digits"])}
        self._kinds = {
            tuple(map(fold, _TOKEN.findall(cue))): kind for kind, phrases in kinds.items() for cue in phrases
        }
        self._longest = max(map(len, self._kinds))

    def understand(self, text: str, asked: Slot | None = None) -> Meaning:
        """`asked` is whose name the visitor was just asked for."""
        tokens = _TOKEN.findall(text)
        digits = "".join(self._digits.get(word, word if word.isdecimal() else "") for word in fold(text).split())
        if len(digits) == CODE_DIGITS and len(tokens) <= 2 * CODE_DIGITS + 4:
            return Meaning(code=digits)
        pieces = list(self._pieces(_spelling_joined(tokens)))
        cues = frozenset(piece.kind for piece in pieces if piece.kind)
        if asked and _is_written_name(tokens, pieces):
            return Meaning(**{asked: " ".join(tokens)})  # type: ignore[arg-type]
        names = _names(pieces, asked)
        is_question = ("?" in cues and not names) or _opens_with("question", pieces)
        topics = [piece.kind for piece in pieces if piece.kind and piece.kind.startswith(_TOPIC)]
        topic = topics[-1].removeprefix(_TOPIC) if topics and (is_question or not names) else None
        first = next((piece.kind for piece in pieces if piece.kind in ("question", "host", "name")), None)
        if is_question and first not in ("host", "name") and "name" not in cues:
            names = {}
        if is_question and not (topic or names or cues & {*PURPOSES, "repeat", "my_room"}):
            topic = ""
        return Meaning(cues, names.get("name", ""), names.get("host", ""), topic=topic)

    def _pieces(self, tokens: list[str]) -> Iterator[_Piece]:
        folded, at, run = tuple(map(fold, tokens)), 0, _Piece(None)
        while at < len(tokens):
            sizes = range(min(self._longest, len(tokens) - at), 0, -1)
            size = next((size for size in sizes if folded[at : at + size] in self._kinds), 0)
            if not size and folded[at]:
                run.words.append(tokens[at])
            elif folded[at] or tokens[at] not in ",." or not _goes_on(run.words, tokens[at]):
                if run.words:
                    yield run
                run = _Piece(None)
                yield _Piece(self._kinds[folded[at : at + size]] if size else tokens[at], tokens[at : at + size])
            at += size or 1
        if run.words:
            yield run


def _goes_on(words: list[str], mark: str) -> bool:
    """Whether a name continues past this mark, as in "Ruiz, Ana", "Dr. Bell" and "J. Okafor"."""
    return bool(words) and (len(words) == 1 if mark == "," else len(words[-1]) == 1 or fold(words[-1]) in TITLES)


def _spelling_joined(tokens: list[str]) -> list[str]:
    """ "R U I Z" and "r-u-i-z" as "Ruiz"."""
    split = [part for token in tokens for part in (token.split("-") if re.fullmatch(r"\w(-\w)+", token) else [token])]
    joined = []
    for is_single, group in groupby(split, key=lambda token: len(token) == 1):
        run = list(group)
        letters = [token for token in run if token.isalpha()]
        joined += ["".join(letters).capitalize()] if is_single and len(letters) >= min(3, len(split)) > 1 else run
    return joined


def _is_written_name(tokens: list[str], pieces: list[_Piece]) -> bool:
    """Capitals show that "Will Long" and "My An" are names, though their words are also cues."""
    return (
        2 <= len(tokens) <= 3
        and all(token[0].isupper() and not token.isupper() for token in tokens)
        and all(len(piece.words) == 1 for piece in pieces if piece.kind)
        and not any(piece.kind in ("name", "host", "naming", "hello", "yes", "finished", *PURPOSES) for piece in pieces)
        and any(piece.kind in (None, "filler", "link") for piece in pieces)
    )


def _opens_with(kind: str, pieces: list[_Piece]) -> bool:
    """Whether that cue starts a clause."""
    return any(
        piece.kind == kind and (at == 0 or pieces[at - 1].kind not in ("name", "host"))
        for at, piece in enumerate(pieces)
    )


def _names(pieces: list[_Piece], asked: Slot | None) -> dict[str, str]:
    names: dict[str, str] = {}
    bare: list[str] = []
    kinds = [None, *(piece.kind for piece in pieces), None]
    for at, piece in enumerate(pieces):
        before, after = kinds[at], kinds[at + 2]
        words = piece.words
        if piece.kind or len(words) > LONGEST_NAME or any(map(str.isdigit, "".join(words))):
            continue
        if at and before in ("filler", "link", "question") and kinds[at - 1] in ("name", "host"):
            # "I'm Will Long", but not "I'm not sure".
            if not (pieces[at - 1].words[0].istitle() and words[0].istitle()):
                continue
            before, words = kinds[at - 1], pieces[at - 1].words + words
        name = " ".join(word.title() if word.islower() or word.isupper() else word for word in words)
        if before in ("name", "host"):
            names.setdefault(before, name)
        elif (before in _BEFORE_A_NAME or (before == "link" and at == 1)) and after not in ("filler", "question"):
            if "host" in kinds[at + 2 :] or (before == "naming" and not asked):
                names.setdefault("name", name)
            else:
                bare.append(name)
    free = [slot for slot in (("name", "host") if asked == "name" else (asked,)) if slot and slot not in names]
    return dict(zip(free, bare, strict=False)) | names
