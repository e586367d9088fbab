"""Taking one person out of a recording by what it says, so that everyone else's part of it stays."""

import json
import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from mcap.reader import SeekingReader
from mcap.records import Metadata

from behaviours.kiosk.screens import SCREENS, OnScreen
from behaviours.receiving.visit import VISIT
from knowledge.receiving.names import is_same
from knowledge.storage.redaction import ERASED, Redactor, with_texts
from perception import limits
from perception.errors import InputError
from perception.percepts.objects import CODE_DIGITS
from perception.text import fold
from trees.recording import format as fmt
from trees.recording.rewriting import DAMAGE, messages, records, replacing, rewrite

LEAD_S, LINGER_S = 2.0, 5.0
"""How long before a visit its first words may be heard, and for how long words outside any visit are dealt with."""
PAUSE_S = 10.0
_WORDLESS = {fmt.INPUT + kind for kind in ("People", "Posture", "Improvised")}
_HEARD = f"{fmt.INPUT}Heard"
_MEANING = f"{fmt.INPUT}Meaning"
_ON_SCREEN = fmt.INPUT + OnScreen.__name__
_FOUND = ("name", "host", "company", "department", "code")
"""The fields of a meaning that are pieces of its words."""
_STATES = {fmt.CHECKPOINT, fmt.REASONS, fmt.KEYFRAME}
_DERIVED = {fmt.REASONS, fmt.KEYFRAME, fmt.TICK}
_NOT_PROSE = {"statuses", "command", "host_key", "left_as", "stopped_as"}
_LABEL = re.compile(r"[a-z][a-z0-9 _.'-]*|\d{4}-\d\d-\d\dT\S+")
"""A date, or how the program writes its own values, such as "left" and "check_in"."""


@dataclass
class _Visit:
    """Times are those of the file's messages, in seconds."""

    first: float
    last: float
    names: set[str] = field(default_factory=set)
    codes: dict[str, float] = field(default_factory=dict)
    """When each was first on the form."""
    details: set[str] = field(default_factory=set)
    """What they gave for the site's own fields."""

    def is_near(self, t: float) -> bool:
        return self.first - PAUSE_S <= t <= self.last + PAUSE_S


@dataclass
class _Sources:
    """The checkpoints, inputs and live records, from which all else in a file follows."""

    texts: set[tuple[str, str]]
    """Each with the key that it stands under."""
    heard_at: list[float]


class Eraser:
    """Remembers when the person spoke, since with nobody in view each sentence may be in a file of its own."""

    def __init__(self, person: Redactor) -> None:
        self._person = person
        self._visits: list[_Visit] = []

    def erase(self, path: Path) -> Literal["untouched", "redacted", "mended", "unreadable"]:
        """What cannot be read of a damaged file cannot be searched either, so the file is mended without it."""
        if not _is_ours(path):
            return "unreadable"
        sources, changed = _sources(path), False
        if not sources or self._may_hold(sources):
            editor = _Editor(path, self._person, self._visits)
            self._visits += editor.visits
            if not sources or editor.visits or any(editor.outside(*pair) != pair[0] for pair in sources.texts):
                with path.open("rb") as source, replacing(path) as target:
                    rewrite(source, target, editor)
                changed = editor.changed
        return "redacted" if changed else "untouched" if sources else "mended"

    def _may_hold(self, sources: _Sources) -> bool:
        return any(visit.is_near(t) for visit in self._visits for t in sources.heard_at) or any(
            self._person.may_be_in(text) for text, _ in sources.texts
        )


def redacted(plain: Any, person: Redactor, *, theirs: bool) -> Any:
    """Plain JSON without the person. `theirs` says that it is from their own visit."""
    return with_texts(plain, lambda text, key: _redacted_text(text, key, person, theirs, ()))


def _redacted_text(text: str, key: str, person: Redactor, theirs: bool, heard: Collection[str]) -> str:
    if key in _NOT_PROSE or (text.isidentifier() and "_" in text and text not in heard):
        return text
    if key == "visitor" and is_same(text, person.name):
        return ERASED
    if theirs and key == "company" and text:
        return ERASED
    if theirs and (text in heard or not _LABEL.fullmatch(text)):
        return person.in_their_visit(text)
    return person.whole_name(text) if text in heard else person.anywhere(text)


def _is_ours(path: Path) -> bool:
    with limits.RECORDING.vet(path).open("rb") as file:
        for record in islice(records(file), 3):
            if isinstance(record, Metadata) and record.name == fmt.METADATA:
                if (found := record.metadata.get("format", "")).isdecimal() and int(found) > fmt.FORMAT:
                    raise InputError(f"{path}: written in format {found} by a newer Usher; upgrade to erase from it.")
                return True
    return False


def _texts(plain: Any) -> list[tuple[str, str]]:
    """Each with its key."""
    found: list[tuple[str, str]] = []

    def note(text: str, key: str) -> str:
        found.append((text, key))
        return text

    with_texts(plain, note)
    return found


def _sources(path: Path) -> _Sources | None:
    """None if the file is damaged. Its index leads to them, so an hour of an empty lobby is hardly read."""
    with path.open("rb") as file, suppress(*DAMAGE, OSError):
        reader = SeekingReader(file, validate_crcs=True, record_size_limit=limits.CHUNK.size)
        if (summary := reader.get_summary()) and summary.chunk_indexes:
            topics = {one.topic for one in summary.channels.values()} - _WORDLESS - _DERIVED
            found = [(one.topic, message) for _, one, message in reader.iter_messages(topics, log_time_order=False)]
            return _Sources(
                {pair for data in {message.data for _, message in found} for pair in _texts(json.loads(data))},
                [message.log_time / 1e9 for topic, message in found if topic in (_HEARD, _ON_SCREEN)],
            )
    return None


def _forms(board: dict[str, Any]) -> dict[str, Any]:
    """By screen."""
    return {"": board.get(VISIT.name)} | {name: one.get("visit") for name, one in board.get(SCREENS.name, {}).items()}


def _visits(forms: list[tuple[float, Any]], zero: float, end: float) -> list[_Visit]:
    """From one screen's form at each time."""
    visits: dict[float, _Visit] = {}
    current = None
    for t, form in forms:
        if current:
            current.last = t
        if current := form and visits.setdefault(form["began_at"], _Visit(zero + form["began_at"] - LEAD_S, t)):
            current.names |= {text for text, key in _texts(form) if key in ("name", "visitor") and text}
            current.details |= {text for text, key in _texts(form) if key.startswith("detail.")}
            if code := form["claim"]["code"]:
                current.codes.setdefault(code, t)
    if current:
        current.last = end
    return list(visits.values())


class _Editor:
    """Reads a file to find the person's own visits, and is then the `Edit` that takes them out."""

    def __init__(self, path: Path, person: Redactor, elsewhere: list[_Visit]) -> None:
        self._person = person
        self._heard: list[tuple[float, str]] = []
        self._meanings: list[tuple[float, dict[str, Any]]] = []
        self.visits = self._theirs(self._read(path), elsewhere)
        self._is_theirs = lru_cache(1)(lambda t: any(visit.first <= t <= visit.last for visit in self.visits))
        self._their_words = {text for t, text in self._heard if self._is_theirs(t)}
        self._others_words = {text for t, text in self._heard if not self._is_theirs(t)}
        self._learn()
        self.outside = cache(lambda text, key: _redacted_text(text, key, person, False, self._others_words))
        self._pieces = set(self._erased_pieces()).union(*(visit.details for visit in self.visits))
        self._inside = cache(self._in_their_visit)
        self.changed = self._tick_changed = False

    def __call__(self, topic: str, time: int, data: bytes) -> Iterator[tuple[str, bytes]]:
        if topic in _WORDLESS:
            yield topic, data
            return
        try:
            plain = json.loads(data)
        except ValueError:
            return
        theirs = self._is_theirs(time / 1e9)
        if (without := with_texts(plain, self._inside if theirs else self.outside)) != plain:
            data = json.dumps(without, ensure_ascii=False, separators=(",", ":")).encode()
            self.changed, self._tick_changed = True, self._tick_changed or topic not in _STATES
        if topic == fmt.TICK:
            if theirs or self._tick_changed:
                yield fmt.INPUT + fmt.Erased.__name__, b"{}"
            self._tick_changed = False
        yield topic, data

    def _erased_pieces(self) -> Iterator[str]:
        """What the interpreter took from the erased part of their words, such as half of a mail address."""
        for meaning in (meaning for t, meaning in self._meanings if self._is_theirs(t)):
            said = meaning["heard"]["text"]
            if (left := self._person.in_their_visit(said)) != said:
                pieces = (meaning.get(name, "") for name in _FOUND)
                yield from (
                    one for one in pieces if fold(one) and fold(one) in fold(said) and fold(one) not in fold(left)
                )

    def _in_their_visit(self, text: str, key: str) -> str:
        if text in self._pieces and key not in _NOT_PROSE:
            return ERASED
        text = _redacted_text(text, key, self._person, True, self._their_words)
        for piece in () if key in _NOT_PROSE or _LABEL.fullmatch(text) else sorted(self._pieces, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", ERASED, text)
        return text

    def _read(self, path: Path) -> list[_Visit]:
        zero, time, forms = math.nan, 0, []
        for topic, time, data in messages(path):
            with suppress(ValueError, LookupError, TypeError):
                if topic == fmt.TICK and math.isnan(zero):
                    zero = time / 1e9 - json.loads(data)["t"]
                elif topic == _HEARD:
                    self._heard.append((time / 1e9, json.loads(data)["text"]))
                elif topic == _MEANING:
                    self._meanings.append((time / 1e9, json.loads(data)))
                elif topic == _ON_SCREEN and (meaning := json.loads(data)["meaning"]):
                    self._heard.append((time / 1e9, meaning["heard"]["text"]))
                    self._meanings.append((time / 1e9, meaning))
                elif topic in (f"{fmt.INPUT}CheckedIn", f"{fmt.INPUT}LookedUp"):
                    self._spare_whom(json.loads(data))
                elif topic in (fmt.REASONS, fmt.KEYFRAME):
                    forms.append((time / 1e9, _forms(json.loads(data)["before"]["board"])))
        screens = dict.fromkeys(screen for _, by_screen in forms for screen in by_screen)
        ticks = ([(t, by_screen.get(screen)) for t, by_screen in forms] for screen in screens)
        return [visit for of_screen in ticks for visit in _visits(of_screen, zero, time / 1e9)]

    def _spare_whom(self, result: dict[str, Any]) -> None:
        """A name that was logged or is in the calendar is somebody's. Any other may be a slip."""
        match = result.get("match") or result["finding"]
        self._person.spare(match["host"])
        if "match" in result or match["due"]:
            self._person.spare(match["visitor"])

    def _theirs(self, visits: list[_Visit], elsewhere: list[_Visit]) -> list[_Visit]:
        person = self._person
        named = [t for t, text in self._heard if person.is_named_in(text)]
        theirs = [
            visit
            for visit in visits
            if any(map(person.is_them, visit.names))
            or (visit.names and all(map(person.is_part, visit.names)))
            or any(visit.first <= t <= visit.last for t in named)
        ]
        others = [visit for visit in visits if visit.names and visit not in theirs]
        loose = [t for t, _ in self._heard if not any(visit.first <= t <= visit.last for visit in others)]
        # Words that belong to no visitor are theirs if they run on from theirs, or lead up to them.
        for t in (*named, *loose, *reversed(loose)):
            if t in named or any(visit.is_near(t) for visit in (*theirs, *elsewhere)):
                next_visit = min((visit.first for visit in others if visit.first > t), default=math.inf)
                theirs.append(_Visit(t - 1e-3, min(t + LINGER_S, next_visit + LEAD_S - 1e-3)))
        return theirs

    def _learn(self) -> None:
        person = self._person
        for visit in self.visits:
            for name in visit.names:
                person.learn(name)
            for given_at in visit.codes.values():
                # A code may have been said in words.
                before = [text for t, text in self._heard if visit.first <= t < given_at]
                person.quotes |= {text: ERASED for text in before[-1:] if len(text.split()) >= CODE_DIGITS}
        person.quotes |= {text: left for text in self._their_words if (left := person.in_their_visit(text)) != text}
