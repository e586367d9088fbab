from dataclasses import replace

import pytest

from behaviours.commands.robot import Freeze, Rest, RobotState, Say
from behaviours.perceiving.robot import StaffStop
from behaviours.safety.hazards import Stop
from perception.percepts.speech import Heard
from tests.rig import HEALTHY, Rig, person
from trees.branches import Branches, graft
from trees.engine.engine import TICK_S
from trees.root import usher


def said(rig):
    return [words for moment in rig.moments for words in moment.said]


def commands_to_the_robot(rig):
    return {type(command) for command in rig.sent(object) if command.port == "robot"}


@pytest.mark.parametrize("cause", [StaffStop(), RobotState(), replace(HEALTHY, hot=True)])
def test_the_kiosk_takes_a_check_in_while_the_robot_neither_greets_nor_moves_nor_speaks(cause):
    rig = Rig()
    rig.tick(cause)
    rig.run(1, person())
    assert not said(rig)
    rig.tick(Heard("I am Ida Moss", "kiosk"))
    rig.run(0.5, person())
    assert len(rig.decided("ask host")) == len(said(rig)) == 1
    assert commands_to_the_robot(rig) <= {Freeze, Rest}


@pytest.mark.parametrize("ticks", range(1, 6))
def test_a_question_put_at_the_kiosk_is_put_aloud_once_whenever_the_robot_returns(ticks):
    rig = Rig()
    rig.tick(StaffStop())
    rig.tick(Heard("I am Ida Moss", "kiosk"))
    rig.run(ticks * TICK_S, person())
    rig.tick(StaffStop(held=False))
    rig.run(3, person())
    (question,) = rig.sent(Say)
    assert question.text in map(rig.engine.desk.phrase, ("ask.host", "ask.host_again"))


def test_the_kiosk_goes_on_when_an_extension_stops_the_robot():
    def build(desk):
        root = usher(desk)
        graft(root, Branches(act=[Stop(desk)], above="Help"))
        return root

    rig = Rig(build)
    rig.tick()
    rig.tick(Heard("I am Ida Moss", "kiosk"))
    rig.run(0.5, person())
    assert rig.decided("ask host")
    assert commands_to_the_robot(rig) == {Freeze}
