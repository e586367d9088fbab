import pytest
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from behaviours.board import Key
from behaviours.commands.base import Cancel, Start
from behaviours.commands.robot import Freeze, LookAt, Say
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Wait
from behaviours.perceiving.robot import StaffStop
from knowledge.reasons.facts import Fact
from tests.rig import Rig
from trees.branches import Branches, graft
from trees.composites import Always
from trees.root import usher

COUNT = Key("count in the engine's tests", int, 0)


class IsLate(Condition):
    def check(self):
        return self.holds(Fact("time", self.desk.t, "at least", 0.1, "s"))


class Hold(Action):
    decision = "hold"

    def __init__(self, desk, command):
        super().__init__(desk)
        self.command = command

    def act(self):
        return self.keep(self.command)


class Crash(Action):
    def act(self):
        if self.hold:
            raise ZeroDivisionError("oops")
        return self.run(Say("one moment"))


class Count(Action):
    def act(self):
        self.board[COUNT] += 1
        return Status.RUNNING


def urgent_over_idle(desk):
    urgent = Sequence("Urgent", False, [IsLate(desk), Hold(desk, LookAt((1.0, 1.0, 1.0)))])
    return Selector("Root", False, [urgent, Hold(desk, LookAt((2.0, 0.0, 1.0)))])


def test_pre_emption_cancels_the_old_handle_and_not_the_new():
    rig = Rig(urgent_over_idle)
    rig.run(0.3)
    orders = [order for moment in rig.moments for order in moment.orders]
    assert orders == [Start(1, LookAt((2.0, 0.0, 1.0))), Cancel(1, "robot"), Start(2, LookAt((1.0, 1.0, 1.0)))]


def test_a_decision_carries_the_facts_that_led_to_it():
    rig = Rig(urgent_over_idle)
    rig.run(0.3)
    idle, urgent = rig.decided("hold")
    assert idle.because == ()
    assert [check.facts for check in urgent.because] == [(Fact("time", 0.1, "at least", 0.1, "s"),)]


def test_a_lower_leaf_waits_for_a_part_that_a_higher_one_holds():
    rig = Rig(lambda desk: Always("Root", [Hold(desk, Say("first")), Hold(desk, Say("second"))]))
    rig.run(2)
    assert rig.sent(Say) == [Say("first")]


def test_an_exception_fails_its_leaf_cancels_its_command_and_is_reported():
    rig = Rig(lambda desk: Always("Root", [Selector("Try", False, [Crash(desk), Wait(desk)]), Count(desk)]))
    rig.tick()
    moment = rig.tick()
    assert moment.statuses == "RRFRR"
    assert moment.orders == (Cancel(1, "robot"),)
    assert "ZeroDivisionError: oops" in moment.faults[0]
    assert rig.engine.state.board[COUNT.name] == 2


class Foreign(Behaviour):
    def update(self):
        raise KeyError("lost")


def test_a_plain_py_trees_node_that_raises_fails_alone():
    rig = Rig(lambda desk: Always("Root", [Selector("Try", False, [Foreign("Foreign"), Wait(desk)]), Count(desk)]))
    moment = rig.tick()
    assert moment.statuses == "RRFRR"
    assert moment.faults[0].startswith('"Foreign" failed')


class Untidy(Action):
    def act(self):
        return Status.SUCCESS

    def end(self):
        raise KeyError("lost")


@pytest.mark.parametrize("faulty", [lambda desk: Foreign("Foreign"), Untidy])
def test_a_stop_holds_while_a_site_s_node_raises_at_every_tick(faulty):
    def build(desk):
        graft(root := usher(desk), Branches(perceive=[faulty(desk)]))
        return root

    rig = Rig(build)
    rig.tick(StaffStop())
    assert "KeyError" in rig.tick().faults[0]
    assert rig.holding(Freeze)
    assert rig.sent(Freeze) == [Freeze()]


def test_each_tree_has_its_own_blackboard():
    one, other = Rig(Count), Rig(Count)
    one.run(1)
    other.tick()
    assert (one.engine.state.board[COUNT.name], other.engine.state.board[COUNT.name]) == (20, 1)


def test_two_keys_cannot_share_a_name():
    with pytest.raises(ValueError, match="already"):
        Key(COUNT.name, int, 0)
