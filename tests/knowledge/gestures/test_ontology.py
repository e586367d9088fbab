import random
import shutil
import types
from dataclasses import replace

import owlready2 as owl
import pytest

from knowledge.gestures.ontology import SHIPPED, best, definitions, facts, is_raised
from perception.errors import InputError
from perception.gestures.network import LABELS
from perception.percepts.people import Gesture

MEASURED = {
    "limb": "arm",
    "speed": 3.0,
    "reach": 0.5,
    "height": 0.05,
    "sweep": 0.1,
    "hand openness": 0.1,
    "frame rate": 30,
}
PUNCH = Gesture(1, "punching", 0, 1, 0.99, qualities=MEASURED)


def with_qualities(changes, label="punching"):
    return replace(PUNCH, label=label, qualities=MEASURED | changes)


@pytest.fixture
def editable():
    return owl.World().get_ontology(SHIPPED.as_uri()).load()


def test_every_label_of_the_model_is_defined_and_the_three_blows_are_aggressive():
    assert set(definitions()) == set(LABELS[1:])
    assert {d.label for d in definitions().values() if d.aggressive} == {"punching", "slapping", "frontkicking"}


def test_a_punch_is_not_a_slap_because_of_what_was_measured():
    ontology = definitions()
    assert all(fact.holds for fact in ontology.facts("punching", PUNCH))
    against = {ontology.wording(fact) for fact in ontology.contradictions("slapping", PUNCH)}
    assert against == {"the hand was closed", "it did not swing sideways"}


def test_an_unseen_hand_is_said_to_be_unseen_and_does_not_hold_back_the_alarm():
    unseen = with_qualities({"hand openness": None})
    (fact,) = (fact for fact in definitions().facts("punching", unseen) if not fact.holds)
    assert definitions().wording(fact) == "I could not see whether the hand was open or closed"
    assert is_raised(unseen)


@pytest.mark.parametrize(
    ("gesture", "failed"),
    [
        (with_qualities({"hand openness": 0.9}), "hand openness"),
        (with_qualities({"speed": 0.5}), "speed"),
        (with_qualities({"frame rate": 9}), "frame rate"),
        (replace(PUNCH, confidence=0.7), "confidence"),
        (replace(PUNCH, label="waving"), "kind of gesture"),
        (replace(PUNCH, label="saluting"), "kind of gesture"),
    ],
)
def test_one_failed_fact_holds_back_the_alarm(gesture, failed):
    assert [fact.name for fact in facts(gesture) if not fact.holds] == [failed]
    assert not is_raised(gesture)
    assert best([gesture, PUNCH]) == PUNCH


def test_an_unmodelled_gesture_is_mapped_to_the_nearest_modelled_one():
    assert definitions().nearest(with_qualities({"limb": "leg", "height": 0.6}, "kneeing")) == "frontkicking"
    assert definitions().nearest(Gesture(1, "humming", 0, 1, 0.9)) is None


def test_a_class_and_a_synonym_added_in_the_file_change_the_answers(editable, tmp_path):
    with editable:
        shoving = types.new_class("Shoving", (editable.AggressiveGesture,))
        shoving.label = ["a shove"]
        shoving.equivalent_to = [
            editable.OpenHand & editable.sweep.some(owl.ConstrainedDatatype(float, max_exclusive=0.2))
        ]
        editable.Punching.synonym.append("Wallop")
    editable.save(str(tmp_path / "own.owl"))
    ontology = definitions(tmp_path / "own.owl")
    assert (ontology.named("a shove"), ontology.named("wallop"), definitions().named("wallop")) == (
        "shoving",
        "punching",
        None,
    )
    assert {fact.name for fact in ontology.facts("shoving", PUNCH)} == {"hand openness", "sweep", "speed", "reach"}
    assert is_raised(with_qualities({"hand openness": 0.9}, "shoving"), ontology)
    assert not is_raised(with_qualities({"hand openness": 0.9, "sweep": 0.2}, "shoving"), ontology)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</rdf:RDF>", "", r"line \d+: not readable as OWL"),
        ("intersectionOf", "unionOf", "only .and."),
        (">speed<", ">pace<", '"pace", which is not measured'),
        ("AggressiveGesture", "Rude", "has no class AggressiveGesture"),
        ("</owl:Ontology>", '<owl:imports rdf:resource="urn:other"/></owl:Ontology>', "will not fetch"),
    ],
)
def test_an_ontology_that_cannot_be_followed_is_refused(tmp_path, old, new, cause, capsys):
    (tmp_path / "own.owl").write_text(SHIPPED.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        definitions(tmp_path / "own.owl")
    assert not capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")
def test_walking_the_classes_agrees_with_hermit(editable):
    ontology, chance = definitions(), random.Random(0)
    properties = {quality.label[0]: quality for quality in editable.data_properties()}
    expected = {}
    for number in range(70):
        tests = [condition.test for condition in ontology[LABELS[1 + number % 7]].conditions]
        qualities = {test.name: test.threshold for test in tests}
        for name in chance.sample(sorted(qualities), chance.choice([0, 1, 2])):
            nudged = "leg" if name == "limb" else round(qualities[name] + chance.choice([-0.01, 0.01]), 2)
            qualities[name] = chance.choice([nudged, nudged, None])
        movement = editable.Movement(f"movement{number}")
        for name, value in qualities.items():
            setattr(movement, properties[name].name, value)
        gesture = Gesture(1, "", 0, 1, 1, qualities=qualities)
        expected[movement] = {label for label in ontology if all(fact.holds for fact in ontology.facts(label, gesture))}
    owl.sync_reasoner_hermit(editable.world, debug=0)
    for movement, labels in expected.items():
        classes = {c.name.lower() for c in movement.INDIRECT_is_a if isinstance(c, owl.ThingClass)}
        assert classes & set(ontology) == labels
        assert ("aggressivegesture" in classes) == any(ontology[label].aggressive for label in labels)
    assert set().union(*expected.values()) == set(ontology)
    assert set() in expected.values()
