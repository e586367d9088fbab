"""Gestures as an OWL file defines them, read by walking its classes, which needs no reasoner and no Java."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import owlready2 as owl

from knowledge.reasons.facts import Fact, Relation
from perception import limits
from perception.errors import InputError
from perception.gestures.qualities import NAMES, WORDED

_BOUNDS: dict[str, tuple[Relation, float | None]] = {
    "min_inclusive": ("at least", None),
    "min_exclusive": ("at least", math.inf),
    "max_inclusive": ("at most", None),
    "max_exclusive": ("at most", -math.inf),
}


@dataclass(frozen=True)
class Restriction:
    test: Fact
    """A quality and its bound, with no value yet."""
    met: str
    unmet: str
    unseen: str
    """What to say in each case; empty where the ontology gives no words."""


@dataclass(frozen=True)
class Definition:
    label: str
    name: str
    """As it is spoken: "a punch"."""
    synonyms: tuple[str, ...]
    aggressive: bool
    conditions: tuple[Restriction, ...]


def read(path: Path) -> list[Definition]:
    content = limits.ONTOLOGY.read(path)
    if re.search(rb"[:#]imports\b|<Import\b", content):
        raise InputError(f"{path}: imports another ontology, which Usher will not fetch; merge them into one file.")
    try:
        # owlready2 prints a traceback before it raises.
        with redirect_stderr(io.StringIO()):
            ontology = owl.World().get_ontology("urn:usher:file#").load(fileobj=io.BytesIO(content))
    except (owl.OwlReadyOntologyParsingError, ValueError, IndexError) as error:
        place = "".join(re.findall(r", line \d+", str(error))[:1])
        raise InputError(f"{path}{place}: not readable as OWL; save it as RDF/XML.") from None
    classes = {_name(owl_class): owl_class for owl_class in ontology.classes()}
    definitions = []
    for kind in ("NormalGesture", "AggressiveGesture"):
        if kind not in classes:
            raise InputError(f"{path}: has no class {kind}; start from a copy of Usher's gestures.owl.")
        for gesture in sorted(classes[kind].descendants(include_self=False), key=_name):
            try:
                definitions.append(_definition(gesture, aggressive=kind == "AggressiveGesture"))
            except ValueError as error:
                raise InputError(f"{path}: {_name(gesture)} {error}.") from None
    if len({definition.label for definition in definitions}) < len(definitions):
        raise InputError(f"{path}: a gesture is defined twice, or is both normal and aggressive.")
    return definitions


def _name(entity: Any) -> str:
    return str(re.split("[#/]", entity.iri)[-1])


def _note(entity: Any, annotation: str, otherwise: str = "") -> str:
    return str(next(iter(getattr(entity, annotation, ())), otherwise))


def _definition(gesture: Any, aggressive: bool) -> Definition:
    label = _name(gesture).lower()
    conditions = {condition.test: condition for condition in _conditions(gesture, gesture, set())}
    if not conditions:
        raise ValueError('has no measurable quality; make it equivalent to some traits joined by "and"')
    synonyms = tuple(str(word).casefold() for word in getattr(gesture, "synonym", ()))
    return Definition(label, _note(gesture, "label", label), synonyms, aggressive, tuple(conditions.values()))


def _conditions(expression: Any, within: Any, visited: set[Any]) -> Iterator[Restriction]:
    if isinstance(expression, owl.ThingClass):
        if expression not in visited:
            visited.add(expression)
            for part in (*expression.equivalent_to, *expression.is_a):
                yield from _conditions(part, expression, visited)
    elif isinstance(expression, owl.And):
        for part in expression.Classes:
            yield from _conditions(part, within, visited)
    else:
        for test in _tests(expression):
            unseen = _note(expression.property, "whenUnseen")
            yield Restriction(test, _note(within, "whenMet"), _note(within, "whenUnmet"), unseen)


def _tests(restriction: Any) -> list[Fact]:
    tests = []
    if isinstance(restriction, owl.Restriction):
        quality, value = restriction.property, restriction.value
        name, unit = _note(quality, "label", _name(quality)), _note(quality, "unit")
        if name not in NAMES:
            raise ValueError(f'uses "{name}", which is not measured; choose from {", ".join(NAMES)}')
        if restriction.type == owl.VALUE:
            tests.append(Fact(name, None, "is", str(value) if isinstance(value, str) else value, unit))
        elif restriction.type == owl.SOME and name not in WORDED:
            for facet, (relation, nudge) in _BOUNDS.items():
                if (bound := getattr(value, facet, None)) is not None:
                    threshold = math.nextafter(float(bound), nudge) if nudge else float(bound)
                    tests.append(Fact(name, None, relation, threshold, unit))
    if not tests:
        raise ValueError(f'uses {restriction}; only "and", "value" and "some" with a range of numbers can be explained')
    return tests
