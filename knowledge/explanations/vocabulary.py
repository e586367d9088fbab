"""The ontology's words for decisions and facts, from every OWL file in `wording/`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from knowledge.reasons.records import TreeSpec

FOLDER = Path(__file__).with_name("wording")
NAMESPACE = "urn:usher:wording#"


@dataclass(frozen=True)
class DecisionWording:
    """A decision, in each form that a sentence needs. `wording/terms.owl` says what the fields mean."""

    name: str
    does: str
    did: str
    done: str
    doing: str
    purpose: str = ""
    sequel: str = ""
    synonyms: tuple[str, ...] = ()
    classes: frozenset[str] = frozenset()

    @classmethod
    def plain(cls, name: str) -> "DecisionWording":
        return cls(name, name, f"decided to {name}", f"decided to {name}", f"trying to {name}")

    @property
    def personal(self) -> bool:
        return "{them}" in self.does or "{their}" in self.does


@dataclass(frozen=True)
class FactWording:
    """A fact. High stands for true, for a number above its threshold, and for having the value in the name."""

    name: str
    when_high: str = ""
    when_low: str = ""
    when_unknown: str = ""
    synonyms: tuple[str, ...] = ()
    high_words: tuple[str, ...] = ()
    low_words: tuple[str, ...] = ()
    classes: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Wording:
    deeds: Mapping[str, DecisionWording] = field(default_factory=dict)
    qualities: Mapping[str, FactWording] = field(default_factory=dict)

    def of_tree(self, spec: TreeSpec) -> "Wording":
        """With exactly this tree's decisions; those that the ontology lacks go by their own names."""
        names = dict.fromkeys(node.decision for node in spec if node.decision)
        return Wording({name: self.deeds.get(name) or DecisionWording.plain(name) for name in names}, self.qualities)

    def values(self, name: str) -> list[str]:
        """Those that the ontology knows for a fact whose values are words."""
        return [term.removeprefix(f"{name}: ") for term in self.qualities if term.startswith(f"{name}: ")]

    def quality(self, name: str) -> FactWording:
        return self.qualities.get(name) or FactWording(name)


@cache
def vocabulary(folder: Path = FOLDER) -> Wording:
    import owlready2

    world = owlready2.World()
    for path in sorted(folder.glob("*.owl")):
        with path.open("rb") as file:
            world.get_ontology(f"urn:usher:wording:{path.stem}#").load(fileobj=file)
    deeds = map(_deed, world[f"{NAMESPACE}Decision"].instances())
    qualities = map(_quality, world[f"{NAMESPACE}Fact"].instances())
    return Wording({deed.name: deed for deed in deeds}, {quality.name: quality for quality in qualities})


def _one(notes: Iterable[str], otherwise: str = "") -> str:
    return str(next(iter(notes), otherwise))


def _listed(notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(" ".join(word.split()) for note in notes for word in note.split(","))


def _classes(term: Any) -> frozenset[str]:
    return frozenset(ancestor.iri.removeprefix(NAMESPACE) for kind in term.is_a for ancestor in kind.ancestors())


def _deed(term: Any) -> DecisionWording:
    plain = DecisionWording.plain(_one(term.label))
    did = _one(term.did, plain.did)
    forms = _one(term.does, plain.does), did, _one(term.done, did), _one(term.doing, plain.doing)
    return DecisionWording(
        plain.name, *forms, _one(term.purpose), _one(term.sequel), _listed(term.synonyms), _classes(term)
    )


def _quality(term: Any) -> FactWording:
    clauses = _one(term.whenHigh), _one(term.whenLow), _one(term.whenUnknown)
    words = _listed(term.synonyms), _listed(term.highWords), _listed(term.lowWords)
    return FactWording(_one(term.label), *clauses, *words, _classes(term))
