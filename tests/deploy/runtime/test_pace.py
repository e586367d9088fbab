import pytest

from deploy.runtime.pace import DOZING_TICK_S, Pace
from perception.percepts.speech import Heard
from tests.rig import Rig, person
from trees.engine.engine import TICK_S


def waits(rig, *, may_doze=True):
    pace = Pace(may_doze=may_doze)
    return [round(pace.next_due(moment.t, moment) - moment.t, 3) for moment in rig.moments]


@pytest.mark.parametrize(
    "waking", [lambda rig: rig.run(TICK_S, person(1, 5.0)), lambda rig: rig.tick(Heard("Hm", "ears"))]
)
def test_an_empty_lobby_is_ticked_less_often_until_the_first_sign_of_anyone(waking):
    rig = Rig()
    rig.run(15)
    assert (waits(rig)[100], waits(rig)[-1]) == (TICK_S, DOZING_TICK_S)
    assert set(waits(rig, may_doze=False)) == {TICK_S}
    waking(rig)
    assert waits(rig)[-1] == TICK_S
