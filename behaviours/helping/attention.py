"""When to look down. The head's camera cannot see a face and the desk at once."""

from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import LookAt
from behaviours.desk import Desk
from behaviours.helping.expecting import ATTEMPT, GRAPH
from behaviours.helping.things import FIXED_CAMERA, GLANCE_S, WATCH_UNTIL, DeskLeaf
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.visit import VISIT, VisitStage
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement

AT_THE_DESK_M = 0.25
"""A head no further than this beyond the desk's edge belongs to someone who can reach onto it."""
LEANING_M = 0.07
MISJUDGED_M = 0.2
"""A head that is sliding out of the top of the picture seems further off by up to this much."""
ARRIVING_S, SETTLING_S = 1.5, 3.0
LULL_S, ANSWERING_S = 8.0, 1.5
STRAIGHTENING_S = 2.0


@dataclass(frozen=True)
class Stance:
    """Where the nearest person usually has their head. One camera misjudges that by more than a lean moves it."""

    person: int
    x: float
    since: float
    seen_at: float


STANCE: Key[Stance | None] = Key("stance at the desk", Stance | None, None, personal=True)
SPOKE_AT = Key("last spoke at", float, 0.0)
REACHED_AT: Key[float | None] = Key("last reach at", float | None, None)


class WatchForReaches(DeskLeaf, Action):
    """Ask for a look when someone at the desk leans over it or ducks out of view, or may be about to reach."""

    def act(self) -> Status:
        if self.has_things and not self.board[FIXED_CAMERA]:
            if self.desk.arbiter.owner("voice") is not None:
                self.board[SPOKE_AT] = self.desk.t
            if self._leans() or self._has_ducked():
                self.watch_desk(GLANCE_S)
            elif self._is_a_lull():
                self.watch_desk(0.2)
        return Status.RUNNING

    def _leans(self) -> bool:
        t, stance, edge = self.desk.t, self.board[STANCE], self.board[ROBOT].desk.far + AT_THE_DESK_M
        if stance and stance.person not in self.board[VISITORS]:
            self.board.clear(STANCE)
        if not (people := self.board[PEOPLE]):
            return False
        id_, x = people[0].id, people[0].head[0]
        if stance and t < self.board[WATCH_UNTIL]:
            edge += MISJUDGED_M
        if x > edge or people[0].distance_m > 2 * edge or people[0].engagement is Engagement.LEAVING:
            self.board.clear(STANCE)
        elif stance is None or stance.person != id_:
            self.board[STANCE] = Stance(id_, x, t, t)
        else:
            share = 1.0 if t - stance.since < ARRIVING_S else min(t - stance.seen_at, 0.2) / SETTLING_S
            self.board[STANCE] = Stance(id_, usual := stance.x + share * (x - stance.x), stance.since, t)
            return x < usual - LEANING_M
        return False

    def _has_ducked(self) -> bool:
        stance, t = self.board[STANCE], self.desk.t
        return stance is not None and 0.3 < t - stance.seen_at < 0.5 and t > self.board[WATCH_UNTIL]

    def _is_a_lull(self) -> bool:
        """A hand is there and back before a lean shows. So watch after a check-in, or while no step is known."""
        visit, stance, quiet_s = self.board[VISIT], self.board[STANCE], self.desk.t - self.board[SPOKE_AT]
        if not (visit and stance and stance.person == self.board[SERVING] and 0 < quiet_s < LULL_S):
            return False
        if stance.seen_at - stance.since < ARRIVING_S:
            # They may stand back from the desk, and only be bowing.
            return False
        novice = not any(node.step.conditions for node in self.board[GRAPH].nodes.values())
        return visit.stage in (VisitStage.CHECKED_IN, VisitStage.SERVED) or (novice and quiet_s > ANSWERING_S)


class DiscountStooping(Action):
    """Someone who bends over the desk for a thing, and straightens up again, is not bowing."""

    def act(self) -> Status:
        if (attempt := self.board[ATTEMPT]) and attempt.aim:
            self.board[REACHED_AT] = attempt.seen_at
        if (at := self.board[REACHED_AT]) is not None and self.desk.t - at < STRAIGHTENING_S:
            self.board[GESTURES] = tuple(seen for seen in self.board[GESTURES] if seen.gesture.label != "bowing")
        return Status.RUNNING


@condition
def is_desk_worth_a_look(desk: Desk) -> Fact:
    """Something is going on there, or may be about to."""
    if desk.board[FIXED_CAMERA]:
        return Fact("desk watched by the head's camera", False)
    return Fact("something going on at the desk", desk.t < desk.board[WATCH_UNTIL])


class LookAtDesk(Action):
    """Face the middle of the desk."""

    decision = "watch the desk"

    def act(self) -> Status:
        desk = self.board[ROBOT].desk
        return self.keep(LookAt((round(0.55 * desk.near + 0.45 * desk.far, 3), 0.0, desk.height)))
