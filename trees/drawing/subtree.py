"""Choosing the part of a tree to draw, and finding its nodes by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from Stemmer import Stemmer

from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import NodeSpec, TreeSpec
from perception.errors import InputError
from trees.engine.spec import lineage


@dataclass(frozen=True)
class Subtree:
    """A node, and those below it that are drawn."""

    place: int
    node: NodeSpec
    children: tuple["Subtree", ...]
    hidden: int
    """How many nodes are cut off directly here."""

    def walk(self) -> Iterator["Subtree"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def levels(self) -> int:
        return 1 + max((child.levels for child in self.children), default=0)


def subtree(spec: TreeSpec, top: int = 0, depth: int | None = None) -> Subtree:
    """`depth` counts levels, of which the top node is the first."""
    shape = Shape(spec)

    def part(place: int, level: int) -> Subtree:
        cut = level == depth
        children = () if cut else tuple(part(child, level + 1) for child in shape.children[place])
        return Subtree(place, spec[place], children, cut * (len(shape.under(place)) - 1))

    return part(top, 1)


def name_of(spec: TreeSpec, place: int) -> str:
    """On one line, which the names in py_trees' own idioms are not."""
    return " ".join(spec[place].name.split())


def path_of(spec: TreeSpec, place: int) -> str:
    """As `find` takes it, such as "Act/Receive/Listen". Only the root's own path names the root."""
    below_root = list(lineage(spec, place))[:-1] or [place]
    return "/".join(_numbered(spec, above) for above in reversed(below_root))


def _numbered(spec: TreeSpec, place: int) -> str:
    """Of siblings with one name, the second is "Step #2"."""
    own = spec[place]
    earlier = sum(node.parent == own.parent and node.name == own.name for node in spec[own.parent or 0 : place])
    return name_of(spec, place) + f" #{earlier + 1}" * bool(earlier)


def find(spec: TreeSpec, wanted: str) -> int:
    """The node of this name, in any case. Names of nodes above it may come first, as in "Receive/Listen"."""
    whole = _plain(wanted)
    found = _named(spec, whole)
    # One that stands inside another is drawn with it.
    outermost = [place for place in found if set(found).isdisjoint(lineage(spec, spec[place].parent))]
    choices = {path_of(spec, place): place for place in reversed(outermost)}
    exact = [place for path, place in choices.items() if _steps(path.casefold()) == _steps(whole)]
    if exact or len(choices) == 1:
        return (exact or outermost)[0]
    if choices:
        raise InputError(f'several nodes are called "{wanted}"; choose from {_quoted(list(reversed(choices)))}.')
    raise InputError(f'the tree has no node "{wanted}"; try {_quoted(suggestions(spec, wanted))}.')


def suggestions(spec: TreeSpec, wanted: str) -> list[str]:
    """What may have been meant by a name that no node has. Failing that, the branches of the last step that is one."""
    *above, own = _steps(_plain(wanted))
    if elsewhere := above and _named(spec, own):
        return list(dict.fromkeys(path_of(spec, place) for place in elsewhere))[:8]
    known = {_plain(node.name): name_of(spec, place) for place, node in enumerate(spec)}
    near = [known[name] for name in get_close_matches(own, known, cutoff=0.7)]
    near += [name_of(spec, place) for place in search(spec, own)[:3]]
    parent = next(iter(_named(spec, "/".join(above))), 0)
    branches = [path_of(spec, place) for place, node in enumerate(spec) if node.parent == parent]
    return list(dict.fromkeys(near or branches or [path_of(spec, parent)]))


def search(spec: TreeSpec, text: str, statuses: str = "") -> list[int]:
    """The nodes that have these words, in any form, in their name, decision or description: the best match first.

    Of equal matches, one that is at work in `statuses` comes before one that lies dormant.
    """
    stemmer, whole = Stemmer("english"), _plain(text)

    def stems(words: str) -> set[str]:
        return set(stemmer.stemWords(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words).casefold())))

    wanted, by_path = stems(text), _named(spec, whole)

    def rank(place: int, node: NodeSpec) -> int | None:
        own = stems(node.name)
        tests = (
            place in by_path,
            wanted and wanted == own,
            wanted and wanted <= own,
            whole in _plain(node.name),
            wanted and wanted <= own | stems(node.decision or ""),
            wanted and wanted <= own | stems(node.description),
        )
        return next((order for order, passed in enumerate(tests) if passed), None)

    ranks = {place: found for place, node in enumerate(spec) if whole and (found := rank(place, node)) is not None}
    return sorted(ranks, key=lambda place: (ranks[place], not statuses[place : place + 1].isupper()))


def _named(spec: TreeSpec, wanted: str) -> list[int]:
    """A name may itself hold a stroke."""
    names, (*above, own) = [_plain(node.name) for node in spec], _steps(wanted)

    def is_below(place: int) -> bool:
        remaining = (names[one] for one in reversed(list(lineage(spec, spec[place].parent))))
        return all(name in remaining for name in above)

    def fits(place: int, name: str) -> bool:
        is_whole_path = ("/" in name or "#" in wanted) and _steps(path_of(spec, place).casefold()) == _steps(wanted)
        return name == wanted or is_whole_path or (name == own and is_below(place))

    return [place for place, name in enumerate(names) if wanted and fits(place, name)]


def _plain(name: str) -> str:
    return " ".join(name.split()).casefold()


def _steps(path: str) -> list[str]:
    return [name.strip() for name in re.split("[/›]", path.strip("/"))]  # noqa: RUF001


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
