"""Over random mornings: what an answer cites was recorded, and what it says would have happened does happen."""

import random
import re
from dataclasses import replace
from functools import cache

import pytest

from behaviours.commands.robot import RobotState
from behaviours.config import TreeConfig
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.robot import ROBOT, StaffStop
from deploy.lab.bench.questions import PUNCH
from knowledge.explanations.answers import Asker
from knowledge.explanations.nodes import why_node
from perception.percepts.people import Engagement, Gesture, People
from tests.rig import HEALTHY, Rig, person
from trees.engine.engine import Engine
from trees.engine.forking import explainer_for, onward

SEEDS = range(8)
ACTIONS = ["greet", "say goodbye to", "call security about", "bow to", "thank", "check in", "ask to wait"]
QUESTIONS = [
    *(
        form.format(action, whom)
        for form in ("why did you {} {}", "why didn't you {} {}", "what would have had to differ for you to {} {}")
        for action in ACTIONS
        for whom in ("me", "person 2")
    ),
    *(
        f"{form} {action}"
        for form in ("why did you", "what would it take for you to")
        for action in ("stop", "rest", "freeze")
    ),
    *(
        f"what if {change}"
        for change in (
            *("I was closer", "I was further away", "I was 2 metres away", "I was facing you", "I had walked away"),
            *("person 3 was nearer", "your battery was low", "your battery was full", "your joints were cool"),
            *("your head was touched", "the stop button was not pressed", "the hand was open", "it was slower"),
            *("I was further away and not facing you", "it was slower and the hand was open"),
        )
    ),
    *("why?", "what did you see", "what are you doing", "what did you do", "what next", "how sure are you"),
    *("why not a slap", "why did you think that was a punch", "why did you do that"),
]
ROBOT_FIELDS = {"battery": "battery", "joints hot": "hot", "head touched": "head_touched"}


@cache
def morning(seed):
    chance, rig, people = (
        random.Random(seed),
        Rig(aggression={"settle_s": 2}, safety={"touch_stop_s": 1, "cool_down_s": 1}),
        {},
    )
    for _ in range(24):
        id_, roll = chance.randint(1, 3), chance.random()
        inputs = []
        if roll < 0.55:
            level = chance.choice([*Engagement, Engagement.ENGAGED, Engagement.ENGAGED])
            people[id_] = person(id_, round(chance.uniform(0.6, 4), 2), level)
        elif roll < 0.75 and id_ in people:
            qualities = PUNCH | {
                "speed": chance.choice([0.6, 3.0, 3.0]),
                "hand openness": chance.choice([0.1, 0.9, None]),
            }
            label = chance.choice(["punching", "punching", "slapping", "bowing", "clapping", "juggling"])
            inputs.append(Gesture(id_, label, rig.t - 0.5, rig.t, chance.choice([0.7, 0.97, 0.97]), True, qualities))
        elif roll < 0.82:
            inputs.append(replace(HEALTHY, **chance.choice([{"battery": 9.0}, {"hot": True}, {"head_touched": True}])))
        elif roll < 0.85:
            inputs.append(StaffStop())
        else:
            inputs += [HEALTHY, StaffStop(False)]
        in_view = sorted(people.values(), key=lambda one: one.distance_m)
        rig.tick(People(rig.t, tuple(in_view)), *inputs)
        rig.run(0.45, *in_view)
    asked = []
    for asker, until in ((None, rig.t), (None, chance.uniform(2, 9)), (Asker(chance.randint(1, 3)), rig.t)):
        explainer = explainer_for(
            rig.engine.desk.config, [one for one in rig.moments if one.notable and one.t <= until]
        )
        asked += [(question, asker, explainer.answer(question, asker)) for question in QUESTIONS]
    return rig, asked


def taken(engine, moment, claim):
    decided = [d.person for d in moment.decisions if d.action == claim.action]
    if decided:
        return claim.person is None or claim.person in decided
    nodes = [index for index, node in enumerate(engine.spec) if node.decision == claim.action]
    return claim.person is None and any(moment.statuses[node] == "R" for node in nodes)


def remeasured(gesture, change):
    theirs = gesture.person == change.person
    return replace(gesture, qualities=gesture.qualities | {change.fact: change.to}) if theirs else gesture


def really_changed(moment, change):
    """The moment with its inputs changed as the fact was; None for a fact that no one input sets."""
    inputs = list(moment.inputs)
    if change.fact in ("distance", "engagement"):
        field = {"distance_m": change.to} if change.fact == "distance" else {"engagement": Engagement(change.to)}
        seen = next(one for one in inputs if isinstance(one, People))
        people = [replace(one, **field) if one.id == change.person else one for one in seen.people]
        inputs[inputs.index(seen)] = replace(seen, people=tuple(people))
    elif change.fact in ROBOT_FIELDS:
        states = [moment.before.board.get(ROBOT.name, HEALTHY), *(one for one in inputs if isinstance(one, RobotState))]
        inputs = [one for one in inputs if not isinstance(one, RobotState)]
        inputs.append(replace(states[-1], **{ROBOT_FIELDS[change.fact]: change.to}))
        # It had been so all along: a joint that has only just cooled is a different story.
        earlier = replace(states[0], **{ROBOT_FIELDS[change.fact]: change.to})
        moment = replace(moment, before=replace(moment.before, board=moment.before.board | {ROBOT.name: earlier}))
    elif change.fact == "stopped by staff":
        inputs.append(StaffStop(change.to))
    elif change.fact in PUNCH:
        # The gesture in question may have come in an earlier tick.
        inputs = [remeasured(one, change) if isinstance(one, Gesture) else one for one in inputs]
        earlier = moment.before.board.get(GESTURES.name, ())
        seen = tuple(replace(one, gesture=remeasured(one.gesture, change)) for one in earlier)
        moment = replace(moment, before=replace(moment.before, board=moment.before.board | {GESTURES.name: seen}))
    else:
        return None
    return replace(moment, inputs=tuple(inputs))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_cited_fact_is_in_the_recording(seed):
    rig, asked = morning(seed)
    for question, _, answer in asked:
        for evidence in answer.evidence:
            moment, fact = rig.moments[round(evidence.t / 0.05)], evidence.fact
            checks = [*moment.checks, *(check for decision in moment.decisions for check in decision.because)]
            recorded = {(one.name, one.value, one.person) for check in checks for one in check.facts}
            recorded |= {("distance", one.distance_m, one.id) for one in moment.people}
            for made in (one for one in moment.inputs if isinstance(one, Gesture)):
                measured = made.qualities | {"gesture": made.label, "confidence": made.confidence}
                recorded |= {(name, value, made.person) for name, value in measured.items()}
            assert (fact.name, fact.value, fact.person) in recorded, (question, answer.text)


def test_each_stated_change_changes_the_decision_also_when_made_to_the_real_inputs():
    claims = real = 0
    for seed in SEEDS:
        rig, asked = morning(seed)
        engine = Engine(rig.engine.desk.config)
        for question, _, answer in asked:
            assert answer.claims or not re.search(r"I would (not |still )?have", answer.text), answer.text
            for claim in answer.claims:
                claims += 1
                moment = rig.moments[claim.tick]
                assert taken(engine, onward(engine, moment, claim.changes, claim.ticks), claim) == claim.taken, (
                    answer.text
                )
                for change in claim.changes:
                    moment = moment and really_changed(moment, change)
                if moment:
                    real += 1
                    assert taken(engine, onward(engine, moment, (), claim.ticks), claim) == claim.taken, (
                        seed,
                        question,
                        answer.text,
                    )
    assert claims > real > 100


@pytest.mark.parametrize("seed", SEEDS)
def test_aloud_nothing_is_said_of_anyone_else_and_nobody_is_accused(seed):
    for question, asker, answer in morning(seed)[1]:
        if asker:
            assert {evidence.fact.person for evidence in answer.evidence} <= {None, asker.person}
            assert not re.search(r"[Pp]erson \d", answer.text), answer.text
            assert "percent" not in answer.text, answer.text
            if not re.search("punch|slap|hand|slower|sure|why\\?", question):
                assert not re.search("punch|slap|aggress", answer.text), (question, answer.text)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_answer_is_a_few_sentences(seed):
    for _, _, answer in morning(seed)[1]:
        assert re.fullmatch(r"([A-Z]([^.?{}<]|\.\d)+[.?] ?){1,4}", answer.text), answer.text


def test_every_node_can_say_why_it_is_in_its_state():
    rig, _ = morning(0)
    explainer = explainer_for(TreeConfig(), rig.moments)
    for moment in rig.moments[::40]:
        for index, status in enumerate(moment.returned):
            text = why_node(explainer.record.shape, explainer.record.journal, index, moment)
            assert text.startswith('It did not run, because "') == (status not in "SFR"), text
