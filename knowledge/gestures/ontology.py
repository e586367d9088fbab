"""S2: checks what was measured on a person against the ontology's definitions.

A gesture is reason to call staff when S1 is sure of a blow, and S2 saw nothing against it, nor that it had no target.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from knowledge.gestures.definitions import Definition
from knowledge.reasons.facts import Fact
from perception.gestures.company import WITHIN_REACH
from perception.percepts.people import Gesture

SHIPPED = Path(__file__).with_name("gestures.owl")
LEAST_CONFIDENCE = 0.9
LEAST_FRAME_RATE = 10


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
    from knowledge.gestures.definitions import read

    return Ontology(read(path or SHIPPED))


def facts(gesture: Gesture, ontology: Ontology | None = None) -> tuple[Fact, ...]:
    """All of these hold exactly when staff should be called. A quality that was not seen is left out."""
    ontology = definitions() if ontology is None else ontology
    person, label = gesture.person, gesture.label
    aggressive = label in ontology and ontology[label].aggressive
    return (
        Fact("kind of gesture", "aggressive" if aggressive else "normal", "is", "aggressive", person=person),
        Fact("confidence", gesture.confidence, "at least", ontology.least_confidence, person=person),
        Fact(
            "frame rate", gesture.qualities.get("frame rate"), "at least", LEAST_FRAME_RATE, "frames a second", person
        ),
        *(fact for fact in (target(gesture), *ontology.facts(label, gesture)) if aggressive and fact.value is not None),
    )


def target(gesture: Gesture) -> Fact:
    """A blow at the empty air is still a blow, but is no attack."""
    return Fact("target", gesture.qualities.get("target"), "is", WITHIN_REACH, person=gesture.person)


def is_raised(gesture: Gesture, ontology: Ontology | None = None) -> bool:
    return all(fact.holds for fact in facts(gesture, ontology))


def best(gestures: Iterable[Gesture], ontology: Ontology | None = None) -> Gesture | None:
    """The best-supported of these reports: one that raises the alarm, or else the surest, less so if S2 objects."""
    known = definitions() if ontology is None else ontology

    def support(gesture: Gesture) -> tuple[bool, float, float]:
        doubt = 0.25 * bool(known.contradictions(gesture.label, gesture))
        return is_raised(gesture, known), gesture.confidence - doubt, gesture.end - gesture.start

    return max(gestures, key=support, default=None)
