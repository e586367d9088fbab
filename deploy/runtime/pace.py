"""When the next tick is due. A desk at which nothing has happened for a while ticks less often."""

from behaviours.commands.robot import RobotState
from perception.percepts.people import People
from trees.engine.engine import TICK_S
from trees.engine.moment import Moment

DOZE_AFTER_S, DOZING_TICK_S = 10.0, 0.2


class Pace:
    def __init__(self, *, may_doze: bool) -> None:
        self._may_doze, self._stirred_at = may_doze, 0.0

    def next_due(self, due: float, moment: Moment) -> float:
        """`due` is when this tick was. After one that came late, the next follows soon but not at once."""
        if not (self._may_doze and _is_quiet(moment)):
            self._stirred_at = moment.t
        period = DOZING_TICK_S if moment.t - self._stirred_at >= DOZE_AFTER_S else TICK_S
        return max(due + period, moment.t + period / 2)


def _is_quiet(moment: Moment) -> bool:
    """A robot that moves sends its posture, and so keeps the desk awake."""
    is_routine = all(isinstance(one, People | RobotState) for one in moment.inputs)
    return is_routine and not (moment.notable or moment.people or moment.orders)
