"""The format of recordings, learned state, settings and phrases, and the steps from each format to the next.

A step changes plain JSON before any class sees it. It names a place by its path from one of these roots:

    settings/TABLE/KEY              in site.toml, a scenario and a recording's header
    settings/phrases/TABLE.NAME     in phrases.toml and a recording's header
    board/KEY/FIELD                 in learned state and a recording's states
    inputs/CLASS/FIELD              in a recording, and what a scenario sends
    records/CLASS/FIELD             the rest of a recording: Header, Tick, Reasons, State and Line

`*` stands for every item of a list or table. docs/formats.md says when a step is needed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Any

from perception.errors import InputError

Table = dict[str, Any]


@dataclass(frozen=True)
class Rename:
    """Rename it, or put it in another table. The two places must share every `*`."""

    old: str
    new: str

    def __call__(self, document: Table) -> None:
        (*source, old), (*target, new) = self.old.split("/"), self.new.split("/")
        shared = len(list(takewhile(bool, map(str.__eq__, source, target))))
        for table in _tables(document, source[:shared]):
            for holder in _tables(table, source[shared:]):
                if old in holder:
                    home = table
                    for name in target[shared:]:
                        home = home.setdefault(name, {}) if isinstance(home, dict) else home
                    # Where a person has written both, the old one stays, to be refused by name.
                    if isinstance(home, dict) and new not in home:
                        home[new] = holder.pop(old)


@dataclass(frozen=True)
class Convert:
    """Give it another shape or unit. A setting is moved to a new name after this, since a file may give no format."""

    place: str
    change: Callable[[Any], Any]

    def __call__(self, document: Table) -> None:
        *path, name = self.place.split("/")
        for table in _tables(document, path):
            if table.get(name) is not None:
                table[name] = self.change(table[name])


@dataclass(frozen=True)
class Relabel:
    """Give some of its choices new names. An old name must never be given to another choice."""

    place: str
    names: Mapping[str, str]

    def __call__(self, document: Table) -> None:
        Convert(self.place, lambda choice: self.names.get(str(choice), choice))(document)


@dataclass(frozen=True)
class Drop:
    """It has no successor. A site that sets it is told so."""

    place: str

    def __call__(self, document: Table) -> None:
        *path, name = self.place.split("/")
        for table in _tables(document, path):
            if name in table:
                del table[name]
                document["dropped"].append(self.place)


_MOTION_METHODS = (
    *("settings/motion/method", "board/motion method", "board/motion/method"),
    *("board/trial/method_before", "board/trial/plan/condition"),
    *("inputs/Improvised/method", "inputs/MoveBy/method", "inputs/StartTrial/condition"),
)
_MOTION_NAMES = {"free energy": "keeping in step", "entropy alone": "minimising free energy"}
MIGRATIONS: tuple[tuple[Rename | Convert | Relabel | Drop, ...], ...] = (
    # Format 2 stores its number everywhere, and phrases.toml holds only what a site changes.
    (
        Rename("records/Header/policy", "records/Header/config"),
        Rename("records/Header/outline", "records/Header/spec"),
        Drop("settings/robot/pepper/least_confidence"),
        *(Relabel(place, _MOTION_NAMES) for place in _MOTION_METHODS),
        Drop("board/blow"),
        Drop("board/next to serve"),
        Rename("settings/phrases/offer.accepting", "settings/phrases/words.accepting"),
        Rename("settings/phrases/offer.declining", "settings/phrases/words.declining"),
        Drop("settings/phrases/offer.requesting"),
        *(Drop(f"settings/phrases/words.{name}") for name in ("naming", "correction", "question", "link", "filler")),
        *(Drop(f"settings/phrases/words.{name}") for name in ("denial", "goodbye", "also", "beside", "digits")),
        *(Drop(f"settings/phrases/listen.{name}") for name in ("code", "host", "name", "opening", "spelling", "topic")),
        *(Drop(f"settings/phrases/hearing.{name}") for name in ("after", "agreements", "before", "introductions")),
        Drop("settings/phrases/hearing.questions"),
        Drop("settings/phrases/helping.choices"),
        Convert("settings/helping/model", lambda name: "baraglia" if name == "paper" else name),
        Drop("settings/speech/whisper"),
        Convert("settings/speech/language", lambda code: [code] if code in ("de", "fr") else []),
        Rename("settings/speech/language", "settings/languages"),
        Drop("settings/speech/language"),
        *(Drop(f"board/expecting/{name}") for name in ("question", "in_help", "in_lesson", "taught")),
        Drop("board/meaning of cues/curious"),
        Drop("inputs/CuesLearned/mind/curious"),
    ),
)
"""The steps at index n turn format n + 1 into the next, in order. Those of a released format never change."""
FORMAT = len(MIGRATIONS) + 1


def checked(found: object, source: object) -> int:
    """The format that `source` gives, if it is one that can be read."""
    if type(found) is not int or found < 1:
        raise InputError(f"{source}: its format must be a whole number from 1 to {FORMAT}, without quotes.")
    if found > FORMAT:
        raise InputError(f"{source}: written in format {found} by a newer Usher; upgrade to open it.")
    return found


def upgraded(root: str, table: Mapping[str, Any], found: int, dropped: Callable[[str], None] | None = None) -> Table:
    """What lay under that root in format `found`, as it would be written today."""
    steps = list(chain.from_iterable(MIGRATIONS[found - 1 :]))
    document: Table = {root: deepcopy(table) if steps else table, "dropped": []}
    for step in steps:
        step(document)
    if dropped:
        for place in dict.fromkeys(document["dropped"]):
            dropped(place.removeprefix(f"{root}/"))
    return dict(document[root])


def _tables(value: object, path: Sequence[str]) -> Iterator[Table]:
    if not path:
        if isinstance(value, dict):
            yield value
    elif path[0] == "*" and isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tables(item, path[1:])
    elif isinstance(value, dict):
        yield from _tables(value.get(path[0]), path[1:])
