"""An evacuation that staff have ordered: logging it, giving the way out, and its end."""

from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.commands.office import CallTheRoll, CloseTheRoll, EvacuationLogged
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.emergency.reports import EMERGENCY, Emergency, EndEvacuation, Evacuate
from behaviours.emergency.responding import Announce, directions
from behaviours.languages.texts import own_name
from behaviours.leaves.action import RETRY_S, Action
from behaviours.leaves.condition import condition
from behaviours.perceiving.people import SERVING
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import VISIT
from knowledge.reasons.facts import Fact

PAUSE_S = 8.0
"""Between announcements. Pepper and iCub are deaf while they speak, and someone may be calling for help."""


@dataclass(frozen=True)
class Evacuation:
    drill: bool = False
    logged: bool = True
    """It is in the visitor log, by which the other desks and the wardens learn of it."""
    ending: bool = False
    """Staff have ended it, and the log has yet to say so."""
    by: str = ""
    """Who gave the order that has yet to be logged."""


EVACUATION: Key[Evacuation | None] = Key("evacuation", Evacuation | None, None, kept=True)
CALLED_A_DRILL = Key("called it a drill", bool, False)
"""What the latest announcement said."""


def is_only_a_drill(evacuation: Evacuation, emergency: Emergency | None) -> bool:
    """Once someone has reported an emergency, nobody is told that it is a drill."""
    return evacuation.drill and emergency is None


def way_out(evacuation: Evacuation, emergency: Emergency | None, config: TreeConfig) -> dict[str, str]:
    """What everyone is told, by language, with the site's first language first."""
    drill = is_only_a_drill(evacuation, emergency)
    return {code: _announcement(config.in_language(code), drill=drill) for code in config.spoken}


def _announcement(config: TreeConfig, *, drill: bool) -> str:
    steps = [config.phrase("emergency.drill")] if drill else []
    return " ".join([*steps, config.phrase("emergency.evacuate"), *directions(config, "way_out", "assembly_point")])


class HearOfEvacuation(Action):
    """Take staff's orders at this desk, and the log's word of those given at any other or on the command line."""

    def act(self) -> Status:
        before = evacuation = self.board[EVACUATION]
        for message in self.desk.received(Evacuate, EndEvacuation, EvacuationLogged):
            match message:
                case Evacuate(drill, by) if not evacuation or evacuation.ending or (evacuation.drill and not drill):
                    evacuation = Evacuation(drill, logged=False, by=by)
                case EndEvacuation(by) if evacuation:
                    evacuation = replace(evacuation, ending=True, by=by)
                case EvacuationLogged():
                    evacuation = _reconciled(evacuation, message)
        if evacuation != before:
            self.board[EVACUATION] = evacuation
        if (evacuation is None) != (before is None):
            # A visit's names must not be read out afterwards, to whoever is there by then.
            self.board.clear(VISIT, SERVING, GREETED, CALLED_A_DRILL)
        return Status.RUNNING


def _reconciled(own: Evacuation | None, log: EvacuationLogged) -> Evacuation | None:
    """The log decides, except about an order that it has not caught up with."""
    if own and own.ending:
        return own if log.under_way else None
    if own and not own.logged and (not log.under_way or (log.drill and not own.drill)):
        return own
    return Evacuation(log.drill) if log.under_way else None


@condition
def is_evacuation_under_way(desk: Desk) -> Fact:
    """Staff have ordered everyone out of the building, and have not ended that."""
    return Fact("evacuation under way", desk.board[EVACUATION] is not None)


@condition
def is_nobody_evacuating(desk: Desk) -> Fact:
    """During an evacuation nobody waits for a host."""
    return Fact("evacuation under way", desk.board[EVACUATION] is not None, "is", False)


@condition
def is_roll_call_due(desk: Desk) -> Fact:
    """The order was given at this desk, and the log does not have it yet."""
    return Fact("roll call sent", desk.board.present(EVACUATION).logged, "is", False)


class _Insisting(Action):
    def insist(self, command: Command) -> Status:
        """Ask again and again until the log's answer moves the tree on. The order may change meanwhile."""
        if self.hold is None or (self.hold.outcome and self.desk.t - self.hold.since >= RETRY_S):
            self.send(command)
        return Status.RUNNING


class SendTheRollCall(_Insisting):
    """Log the evacuation, which starts it at every desk, and send the wardens the roll call."""

    decision = "send the roll call"

    def act(self) -> Status:
        evacuation = self.board.present(EVACUATION)
        return self.insist(CallTheRoll(evacuation.drill, evacuation.by))


@condition
def is_ended_by_staff(desk: Desk) -> Fact:
    """Nothing else ends an evacuation: no time limit, no restart and no visitor."""
    return Fact("evacuation ended", desk.board.present(EVACUATION).ending)


class LogTheEnd(_Insisting):
    """Log that it is over, which ends it at every desk."""

    decision = "end the evacuation"

    def act(self) -> Status:
        return self.insist(CloseTheRoll(self.board.present(EVACUATION).by))


def _is_drill(desk: Desk) -> bool:
    return is_only_a_drill(desk.board.present(EVACUATION), desk.board[EMERGENCY])


class GiveTheWayOut(Announce):
    """Tell everyone to leave, and by which way, in one language. It starts again if a drill becomes real."""

    decision = "give the way out"

    def __init__(self, desk: Desk, code: str) -> None:
        super().__init__(desk, f"Give the way out: {own_name(code)}")
        self._code = code

    def whom(self) -> None:
        return None

    def language(self) -> str:
        return self._code

    def words(self) -> str:
        return _announcement(self.desk.local_config, drill=_is_drill(self.desk))

    def act(self) -> Status:
        if self.board[CALLED_A_DRILL] != (drill := _is_drill(self.desk)):
            self.desk.arbiter.release(self.index)
            self.board[CALLED_A_DRILL] = drill
        return super().act()


class PauseBeforeRepeating(Action):
    """Keep quiet for a few seconds, unless what was said is out of date."""

    def act(self) -> Status:
        is_over = self.elapsed_s >= PAUSE_S or self.board[CALLED_A_DRILL] != _is_drill(self.desk)
        return Status.SUCCESS if is_over else Status.RUNNING
