"""The ontology's words for decisions and facts, from every OWL file in `wording/`."""

import io
import re
from collections.abc import Iterable, Mapping
from contextlib import redirect_stderr
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from knowledge.explanations.words import LIGHT_STEMS, stems
from knowledge.reasons.records import TreeSpec
from perception import limits
from perception.errors import InputError

FOLDER = Path(__file__).with_name("wording")
TERMS = FOLDER / "terms.owl"
NAMESPACE = "urn:usher:wording#"
SAY = "say"
"""Stands for the decision where the robot spoke without one."""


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
    reason: str = ""
    again: str = ""
    phrases: tuple[str, ...] = ()
    part_of: tuple[str, ...] = ()
    reason_with: str = ""

    @classmethod
    def plain(cls, name: str) -> "DecisionWording":
        return cls(name, name, f"decided to {name}", f"decided to {name}", f"trying to {name}")

    @property
    def personal(self) -> bool:
        return any(blank in self.does for blank in ("{they}", "{them}", "{their}"))

    @property
    def addressee(self) -> str:
        """Whom it tells, if it tells anyone: "staff", the "host" or the "visitor"."""
        if "Alerting" in self.classes or "warden" in self.does:
            return "staff"
        return "host" if self.does.split()[1:2] == ["{host}"] else "visitor"

    @property
    def in_tree(self) -> bool:
        """It is taken by a node, and is not told from the robot's words or stated as a limit."""
        return self.name != SAY and self.classes.isdisjoint(("Remark", "Resumption", "Inability"))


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
    plain_high: str = ""
    plain_low: str = ""
    if_high: str = ""
    if_low: str = ""
    bears_on: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wording:
    decisions: Mapping[str, DecisionWording] = field(default_factory=dict)
    facts: Mapping[str, FactWording] = field(default_factory=dict)
    things: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """With their synonyms."""

    def of_tree(self, spec: TreeSpec) -> "Wording":
        """Without the decisions that this tree lacks. Those that the ontology lacks go by their own names."""
        names = [node.decision for node in spec if node.decision]
        shipped = {term.name for term in _shipped()}
        added = [stems(self.decision(name).does) for name in names if name not in shipped]

        def is_overcome(wording: DecisionWording) -> bool:
            """A site may have taught the robot to do it, as with a door."""
            deeds = (deed for phrase in wording.synonyms if (deed := stems(phrase)) - LIGHT_STEMS)
            return "Inability" in wording.classes and any(deed <= one for deed in deeds for one in added)

        names += [name for name, one in self.decisions.items() if not (one.in_tree or is_overcome(one))]
        return replace(self, decisions={name: self.decision(name) for name in names})

    def decision(self, name: str) -> DecisionWording:
        return self.decisions.get(name) or DecisionWording.plain(name)

    def values(self, name: str) -> list[str]:
        """Those that the ontology knows for a fact whose values are words."""
        return [term.removeprefix(f"{name}: ") for term in self.facts if term.startswith(f"{name}: ")]

    def fact(self, name: str) -> FactWording:
        return self.facts.get(name) or FactWording(name)


@cache
def vocabulary(added: tuple[DecisionWording | FactWording, ...] = ()) -> Wording:
    """Usher's own words, with those that a site's extensions have added or changed."""
    terms = *_shipped(), *added
    decisions = {term.name: term for term in terms if isinstance(term, DecisionWording)}
    others = [term for term in terms if isinstance(term, FactWording)]
    facts = {term.name: term for term in others if "Thing" not in term.classes}
    return Wording(decisions, facts, {term.name: term.synonyms for term in others if "Thing" in term.classes})


@cache
def _shipped() -> tuple[DecisionWording | FactWording, ...]:
    return read_wording(path for path in sorted(FOLDER.glob("*.owl")) if path != TERMS)


def read_wording(paths: Iterable[Path]) -> tuple[DecisionWording | FactWording, ...]:
    """All that these files word, in the classes and annotations of `terms.owl`."""
    import owlready2

    world = owlready2.World()
    for number, path in enumerate((TERMS, *paths)):
        content = limits.ONTOLOGY.read(path)
        if re.search(rb"[:#]imports\b|<Import\b", content):
            raise InputError(f"{path}: imports another ontology, which Usher will not fetch; leave that out.")
        try:
            # owlready2 prints a traceback before it raises.
            with redirect_stderr(io.StringIO()):
                world.get_ontology(f"urn:usher:wording:{number}#").load(fileobj=io.BytesIO(content))
        except (owlready2.OwlReadyOntologyParsingError, ValueError, IndexError) as error:
            place = "".join(re.findall(r", line \d+", str(error))[:1])
            raise InputError(f"{path}{place}: not readable as OWL; save it as RDF/XML.") from None
    decisions, facts, things = (world[f"{NAMESPACE}{kind}"].instances() for kind in ("Decision", "Fact", "Thing"))
    return *map(_decision, dict.fromkeys(decisions)), *map(_fact, dict.fromkeys([*facts, *things]))


def _one(notes: Iterable[str], otherwise: str = "") -> str:
    return str(next(iter(notes), otherwise))


def _listed(notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(" ".join(word.split()) for note in notes for word in note.split(","))


def _classes(term: Any) -> frozenset[str]:
    return frozenset(ancestor.iri.removeprefix(NAMESPACE) for kind in term.is_a for ancestor in kind.ancestors())


def _decision(term: Any) -> DecisionWording:
    plain = DecisionWording.plain(_one(term.label))
    did = _one(term.did, plain.did)
    forms = _one(term.does, plain.does), did, _one(term.done, did), _one(term.doing, plain.doing)
    synonyms = _listed(note for one in (term, *term.is_a) for note in one.synonyms)
    notes = _one(term.purpose), _one(term.sequel), synonyms, _classes(term)
    reasons = _one(term.reason), _one(term.again)
    phrases, part_of = _listed(term.phrases), _listed(term.partOf)
    return DecisionWording(plain.name, *forms, *notes, *reasons, phrases, part_of, _one(term.reasonWith))


def _fact(term: Any) -> FactWording:
    clauses = _one(term.whenHigh), _one(term.whenLow), _one(term.whenUnknown)
    words = _listed(term.synonyms), _listed(term.highWords), _listed(term.lowWords)
    others = _one(term.plainHigh), _one(term.plainLow), _one(term.ifHigh), _one(term.ifLow)
    links = _listed(term.bearsOn), _listed(term.excludes)
    return FactWording(_one(term.label), *clauses, *words, _classes(term), *others, *links)
