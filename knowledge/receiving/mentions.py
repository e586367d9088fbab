"""Which words of a sentence are the visitor's name, and which their host's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Slot = Literal["name", "host"]
LONGEST_NAME = 6
"""Words."""
TOPIC = "topic "
"""Starts the kind of a cue that names one of the site's topics."""
_PAUSES = ("hello", *",.;:!")
_ENDS = ("host", *_PAUSES)
_CORRECTIONS = {"no", "correction"}
_AMID_A_CORRECTION = {"naming", "name", "host", *_CORRECTIONS, *_PAUSES}
_BEFORE_A_NAME = (None, "naming", "yes", "group", "finished", *_CORRECTIONS, *_PAUSES)


@dataclass
class Piece:
    """A cue or, with no kind, a run of other words."""

    kind: str | None
    words: list[str] = field(default_factory=list)
    marks: frozenset[str] = frozenset()
    """What its words mean besides."""


@dataclass
class _Mention:
    words: list[str]
    slot: str | None
    """Whose name the cues say it is; "with" is the host's only if no other is."""
    corrects: bool = False

    @property
    def has_capital(self) -> bool:
        return any(word[0].isupper() for word in self.words)

    def __str__(self) -> str:
        return " ".join(word.title() if word.islower() or word.isupper() else word for word in self.words)


def names_in(pieces: list[Piece], asked: Slot | None) -> dict[str, str]:
    """By slot. Where some words have capitals, those without are a name only if a cue says so and none rivals them."""
    mentions: list[_Mention] = []
    for mention in _mentions(pieces, asked):
        if mention.corrects and mentions and mention.slot in (None, mentions[-1].slot):
            mentions[-1].words = mention.words
        else:
            mentions.append(mention)
    capitals = any(mention.has_capital for mention in mentions)
    best_first = sorted(mentions, key=lambda one: (not one.has_capital, len(one.words) == 1))
    cued = {one.slot: str(one) for one in reversed(best_first) if one.slot}
    if beside := cued.pop("with", None):
        cued.setdefault("host", beside)
    bare = [str(one) for one in mentions if not one.slot and one.has_capital == capitals]
    free = [slot for slot in (("name", "host") if asked == "name" else (asked,)) if slot and slot not in cued]
    return dict(zip(free, bare, strict=False)) | cued


def names_a_companion(pieces: list[Piece]) -> bool:
    """As in "Omar Farouk and Lucy Webb, to see ..."."""
    host_at = next((at for at, piece in enumerate(pieces) if piece.kind == "host"), len(pieces))
    following = [*pieces[3:], Piece(".")]
    return any(
        "also" in joint.marks and not (one.kind or other.kind) and len(other.words) > 1 and then.kind in _ENDS
        for one, joint, other, then in zip(pieces, pieces[1:], pieces[2:host_at], following, strict=False)
    )


def _mentions(pieces: list[Piece], asked: Slot | None) -> Iterator[_Mention]:
    kinds, named_at = [None, *(piece.kind for piece in pieces), None, None], None
    for at, piece in enumerate(pieces):
        before, after, words = kinds[at], kinds[at + 2], piece.words
        if piece.kind or len(words) > LONGEST_NAME or any(map(str.isdigit, "".join(words))):
            continue
        if at and before in ("filler", "link", "question") and kinds[at - 1] in ("name", "host"):
            # "I'm Will Long", but not "I'm not sure".
            if not (pieces[at - 1].words[0].istitle() and words[0].istitle()):
                continue
            before, words = kinds[at - 1], pieces[at - 1].words + words
        if after and len(words) == 1 and _may_be_a_surname(pieces[at + 1]):
            after, words = kinds[at + 3], words + pieces[at + 1].words
        stands_alone = after not in ("filler", "question")
        if before == "host" and at > 1 and "denial" in pieces[at - 2].marks:
            continue
        slot: str | None
        if before in ("name", "host"):
            slot = before
        elif at and "beside" in pieces[at - 1].marks and named_at != at - 2 and len(words) > 1:
            slot = "with"
        elif (before in _BEFORE_A_NAME or (before == "link" and at == 1)) and stands_alone:
            slot = "name" if "host" in kinds[at + 2 :] or (before == "naming" and not asked) else None
        else:
            continue
        between: set[str | None] = set() if named_at is None else set(kinds[named_at + 2 : at + 1])
        yield _Mention(words, slot, corrects=bool(between & _CORRECTIONS) and between <= _AMID_A_CORRECTION)
        named_at = at


def _may_be_a_surname(piece: Piece) -> bool:
    """Such as those of Glenn Close and Jo Early, though they are also cues."""
    word, kind = "".join(piece.words), piece.kind or ""
    is_capitalised = kind in ("filler", "link") and word.istitle() and len(word) > 1
    return len(piece.words) == 1 and (kind.startswith(TOPIC) or is_capitalised)
