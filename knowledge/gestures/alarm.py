"""When a gesture is reason to call staff: S1 is sure of a blow, and S2 saw nothing against it."""

from collections.abc import Iterable

from knowledge.gestures.ontology import Ontology, definitions
from knowledge.reasons.facts import Fact
from perception.percepts.gestures import Gesture

LEAST_FRAME_RATE = 10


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
        *(fact for fact in ontology.facts(label, gesture) if aggressive and fact.value is not None),
    )


def is_raised(gesture: Gesture, ontology: Ontology | None = None) -> bool:
    return all(fact.holds for fact in facts(gesture, ontology))


def best(gestures: Iterable[Gesture], ontology: Ontology | None = None) -> Gesture | None:
    """The best-supported of these reports: one that raises the alarm, or else the surest, less so if S2 objects."""
    known = definitions() if ontology is None else ontology

    def support(gesture: Gesture) -> tuple[bool, float, float]:
        doubt = 0.25 * bool(known.contradictions(gesture.label, gesture))
        return is_raised(gesture, known), gesture.confidence - doubt, gesture.end - gesture.start

    return max(gestures, key=support, default=None)
