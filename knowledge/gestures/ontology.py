"""S2: checks what was measured on a person against the ontology's definitions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from knowledge.gestures.definition import Definition
from knowledge.reasons.facts import Fact
from perception.percepts.gestures import Gesture

SHIPPED = Path(__file__).with_name("gestures.owl")
LEAST_CONFIDENCE = 0.9


class Ontology(Mapping[str, Definition]):
    """The definitions, by label, and how sure S1 must be of a blow before it counts."""

    def __init__(self, definitions: Iterable[Definition], least_confidence: float = LEAST_CONFIDENCE) -> None:
        self.least_confidence = least_confidence
        self._definitions = {definition.label: definition for definition in definitions}

    def __getitem__(self, label: str) -> Definition:
        return self._definitions[label]

    def __iter__(self) -> Iterator[str]:
        return iter(self._definitions)

    def __len__(self) -> int:
        return len(self._definitions)

    def facts(self, label: str, gesture: Gesture) -> tuple[Fact, ...]:
        """Each quality that defines `label`, as measured on this gesture; none for a label that is not modelled."""
        tests = [condition.test for condition in self[label].conditions] if label in self else []
        return tuple(replace(test, value=gesture.qualities.get(test.name), person=gesture.person) for test in tests)

    def contradictions(self, label: str, gesture: Gesture) -> tuple[Fact, ...]:
        """What was seen and does not fit. What was not seen contradicts nothing."""
        return tuple(fact for fact in self.facts(label, gesture) if fact.value is not None and not fact.holds)

    def named(self, word: str) -> str | None:
        """The label that has this word or phrase as its name or a synonym."""
        word = word.casefold().strip()
        return next((d.label for d in self.values() if word in (d.label, d.name.casefold(), *d.synonyms)), None)

    def nearest(self, gesture: Gesture) -> str | None:
        """The modelled gesture that is missed by least, and then met in most ways; None if nothing fits at all."""

        def distance(label: str) -> tuple[float, int]:
            misses = sum(_shortfall(fact) for fact in self.contradictions(label, gesture))
            return misses, -sum(fact.holds for fact in self.facts(label, gesture))

        candidates = [label for label in self if any(fact.holds for fact in self.facts(label, gesture))]
        return min(candidates, key=distance, default=None)

    def wording(self, fact: Fact) -> str | None:
        """The ontology's clause for one of its facts, such as "the hand was closed"; None if it has none."""
        test = replace(fact, value=None, person=None)
        for condition in (c for definition in self.values() for c in definition.conditions if c.test == test):
            if words := condition.unseen if fact.value is None else condition.met if fact.holds else condition.unmet:
                return words
        return None


def _shortfall(fact: Fact) -> float:
    """From 0, for a near miss, to 1; the wrong limb counts double."""
    if isinstance(fact.value, int | float) and isinstance(fact.threshold, int | float):
        return abs(fact.value - fact.threshold) / (abs(fact.value) + abs(fact.threshold))
    return 2.0


@cache
def definitions(path: Path | None = None) -> Ontology:
    """The shipped ontology, or a site's own."""
    from knowledge.gestures import owl

    return Ontology(owl.read(path or SHIPPED))
