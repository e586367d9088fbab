"""What a site's own nodes can and cannot do to the rest of the tree."""

import itertools
from contextlib import closing

import pytest
from py_trees import decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.commands.robot import Freeze, LookAt, Perform, Say
from behaviours.config import TreeConfig
from behaviours.leaves.action import Action
from behaviours.leaves.stock import Wait
from behaviours.perceiving.robot import StaffStop
from knowledge.explanations.answers import Asker
from knowledge.reasons.records import Change
from perception.percepts.speech import Heard
from tests.rig import Rig, person
from trees.branches import Branches, graft
from trees.composites import Together, in_turn
from trees.engine.control import unforceable
from trees.engine.engine import Engine
from trees.engine.forking import explainer_for, fork
from trees.engine.interventions import Pause
from trees.recording.archive import Archive, first_difference
from trees.recording.reader import Recording
from trees.root import usher


def extended(extension):
    def build(desk):
        graft(root := usher(desk), extension(desk))
        return root

    return build


class Insist(Action):
    def __init__(self, desk, command, name=None):
        super().__init__(desk, name)
        self.command = command

    def act(self):
        if self.run(self.command) is not Status.RUNNING:
            self.send(self.command)
        return Status.RUNNING


@pytest.mark.parametrize("command", [LookAt((1.0, 1.0, 1.2)), Perform("wave")])
@pytest.mark.parametrize("branch", ["perceive", "monitor"])
def test_a_stop_takes_the_joints_from_a_leaf_that_stands_higher_in_the_tree(branch, command):
    rig = Rig(extended(lambda desk: Branches(**{branch: [Insist(desk, command)]})))
    rig.run(0.5)
    rig.tick(StaffStop())
    rig.run(3)
    assert rig.holding(Freeze)
    assert rig.sent(type(command)).count(command) == 1


def test_a_name_does_not_make_a_node_vital_and_none_can_go_above_those_that_are():
    rig = Rig(extended(lambda desk: Branches(monitor=[Insist(desk, Perform("wave"), "Robot health")], above="Calm")))
    own = next(place for place, node in enumerate(rig.engine.nodes) if isinstance(node, Insist))
    assert own not in unforceable(rig.engine.spec)
    rig.tick()
    rig.tick(Pause())
    rig.run(2)
    assert rig.holding(Freeze)
    assert len(rig.sent(Perform)) == 1
    for above in ("Stay safe", "Emergency"):
        with pytest.raises(ValueError, match="choose from Wizard, Calm"):
            Rig(extended(lambda _, above=above: Branches(above=above)))


def test_a_site_cannot_silence_the_advice_in_an_emergency_by_holding_the_voice():
    rig = Rig(extended(lambda desk: Branches(perceive=[Insist(desk, Say("Special offer!"))])))
    rig.tick()
    rig.tick(Heard("There is a fire", "console"))
    rig.run(0.2)
    assert rig.sent(Say)[-1] != Say("Special offer!")


def test_replays_forks_and_what_ifs_never_run_a_plain_node_and_still_come_out_the_same(tmp_path):
    calls = []

    class Door(Behaviour):
        def __init__(self, name, results):
            super().__init__(name)
            self.results = itertools.cycle(results)

        def initialise(self):
            calls.append("initialise")

        def update(self):
            calls.append("update")
            return {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING}[next(self.results)]

        def terminate(self, new_status):
            calls.append("terminate")

    def is_open():
        calls.append("guard")
        return len(calls) % 7 > 1

    def doors(desk):
        return Branches(
            monitor=[
                Door("Faulty", "RS?F"),
                decorators.Retry("Again", Door("Stiff", "RFFS"), 2),
                decorators.EternalGuard("While open", Insist(desk, Perform("nod")), is_open),
                Together("Both", [Door("Slow", "RRRRS"), Door("Quick", "RF")]),
            ],
            act=[in_turn("Let in", [decorators.Inverter("Not", Door("Locked", "SSSF")), Wait(desk)])],
        )

    build = extended(doors)
    rig = Rig(build)
    rig.run(1)
    rig.run(2, person())
    path, made = rig.record(tmp_path / "run.mcap"), len(calls)
    assert {"initialise", "update", "terminate", "guard"} == set(calls)

    with closing(Recording(path)) as recording:
        assert first_difference(recording, Engine(TreeConfig(), build)) == (len(rig.moments), None)
    with closing(Archive(lambda: [path], Engine(TreeConfig(), build))) as archive:
        assert archive.at(2.5).after == rig.moments[50].after
    forked = list(fork(Engine(TreeConfig(), build), rig.moments, Change("stopped by staff", True)))
    assert forked[0].decisions[0].action == "stop"
    answer = explainer_for(TreeConfig(), rig.moments, build).answer("What if the stop button was pressed?", Asker(1))
    assert answer.kind == "what_if"
    assert len(calls) == made
