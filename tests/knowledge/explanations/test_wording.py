"""Every decision and every fact has everyday words, and no reason merely repeats its decision."""

import ast
import inspect
import re
import textwrap
from pathlib import Path
from string import Formatter

import pytest

import behaviours
from behaviours.commands.robot import Ability
from behaviours.config import TreeConfig, default_phrases
from behaviours.imitation.lesson import Phase
from knowledge.explanations.answers import GESTURE, Asker, Voice
from knowledge.explanations.vocabulary import FOLDER, SAY, vocabulary
from knowledge.explanations.words import LIGHT_STEMS, stems
from knowledge.gestures.ontology import definitions
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Shape
from perception.percepts.people import CUES
from trees.engine.engine import Engine

WORDS = vocabulary()
ALOUD = Voice(WORDS, definitions(), Asker(1))
ROOT = Path(behaviours.__file__).parents[1]


def facts_in(source):
    """The names in each `Fact(...)`, also where one is chosen from two or is a constant of the module."""
    tree = ast.parse(source)
    constants = {}
    for node in (node for node in tree.body if isinstance(node, ast.Assign)):
        targets, values = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
        constants |= {getattr(target, "id", ""): value for target, value in zip(targets, values, strict=False)}
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Fact" and call.args:
            name = constants.get(getattr(call.args[0], "id", None), call.args[0])
            names = (name.body, name.orelse) if isinstance(name, ast.IfExp) else (name,)
            yield from (one.value for one in names if isinstance(one, ast.Constant))


@pytest.fixture(scope="module")
def engine():
    return Engine(TreeConfig())


def is_circular(decision, reason):
    """It repeats a word of the decision, and adds none that names anything."""
    named = stems(reason) - LIGHT_STEMS
    return bool(named) and named <= stems(decision)


def names_of(wording):
    """A reason may go round by the decision's label as well as by the words that are spoken."""
    return f"{wording.did} {wording.name}"


def test_a_reason_that_repeats_its_decision_is_told_from_one_that_does_not():
    assert is_circular("gave you news of the host", "I had news from a host")
    assert not is_circular("gave you news of the host", "the host had answered my message")
    assert is_circular(names_of(WORDS.decisions["report emergency"]), "an emergency had been reported")


def test_every_decision_of_the_tree_has_wording(engine):
    assert {node.decision for node in engine.spec} - {None} <= WORDS.decisions.keys()


def test_every_fact_has_wording():
    files = [
        *(ROOT / "behaviours").rglob("*.py"),
        *(ROOT / "trees").rglob("*.py"),
        ROOT / "knowledge/gestures/ontology.py",
    ]
    names = {name for path in files for name in facts_in(path.read_text())} - {GESTURE}
    names |= {*(f"able to {one}" for one in Ability), *(f"{cue} seen" for cue in CUES)}
    names |= {f"point in the lesson: {phase.value}" for phase in Phase}
    assert len(names) > 150
    worded = {name for name, one in WORDS.facts.items() if one.when_high or one.when_unknown}
    assert sorted(names - worded - {name.partition(": ")[0] for name in worded}) == []


def test_no_decision_has_only_a_circular_reason(engine):
    shape, circular = Shape(engine.spec), []
    for index, node in enumerate(engine.spec):
        wording = WORDS.decisions.get(node.decision)
        if wording is None or wording.reason:
            continue
        guards = [
            engine.nodes[under]
            for parent, child in shape.path(index)
            if engine.spec[parent].kind == "sequence"
            for sibling in shape.children[parent]
            if sibling < child
            for under in shape.under(sibling)
            if engine.spec[under].kind == "condition"
        ]
        sources = [inspected(guard) for guard in guards]
        told = [WORDS.facts[name] for source in sources for name in source if name in WORDS.facts]
        told = [one for one in told if "Background" not in one.classes]
        names = names_of(wording)
        if told and all(is_circular(names, one.when_high) and is_circular(names, one.when_low) for one in told):
            circular.append(wording.name)
    for one in WORDS.decisions.values():
        stated = (one.reason, one.again, one.reason_with.partition(": ")[2])
        circular += [one.name for reason in stated if is_circular(names_of(one), reason)]
    assert not circular, ", ".join(dict.fromkeys(circular))


def inspected(condition):
    """The facts that its own source names."""
    source = getattr(condition, "need", None) or getattr(condition, "source", type(condition))
    return list(facts_in(textwrap.dedent(inspect.getsource(source))))


def test_what_no_node_decides_has_a_reason_and_phrases_that_exist():
    for wording in WORDS.decisions.values():
        assert set(wording.phrases) <= default_phrases().keys(), wording.name
        assert set(wording.part_of) <= WORDS.decisions.keys(), wording.name
        if not wording.in_tree and wording.name != SAY:
            assert wording.purpose if "Inability" in wording.classes else wording.reason, wording.name


def test_every_clause_can_be_spoken_and_has_no_percentage_or_internal_name():
    spoken = []
    for one in WORDS.decisions.values():
        spoken += [ALOUD.fill(text, 1) for text in (one.does, one.did, one.done, one.doing, one.reason, one.again)]
    for name, one in WORDS.facts.items():
        name, _, value = name.partition(": ")
        is_number = any(blank == "value" for _, blank, _, _ in Formatter().parse(one.when_high + one.when_low))
        if value and one.when_high:
            spoken.append(ALOUD.clause(Fact(name, value, "is", value)))
        elif is_number and one.when_low:
            spoken += [
                ALOUD.clause(Fact(name, number, "at least", 50, "%" * (name != "battery" or bool(one.plain_low))))
                for number in (20, 80)
            ]
        elif one.when_high and one.when_low:
            spoken += [ALOUD.clause(Fact(name, truth)) for truth in (True, False)]
    assert [text for text in spoken if re.search(r"percent|%|[{}<_]|\b(true|false|threshold)\b", text)] == []


def test_no_two_entries_share_an_address_unless_they_are_one_term():
    entries = re.findall(
        r'rdf:about="([^"]+)">\s+(?:<rdf:type.*\s+)*<rdfs:label>([^<]+)',
        "".join(p.read_text() for p in FOLDER.glob("*.owl")),
    )
    assert len({address for address, _ in entries}) == len(set(entries))
