"""Following what people do, learning from it, and predicting their next step."""

from collections.abc import Container
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.helping.things import CLAIMED_UNTIL, DESK_SEEN_AT, THINGS, DeskLeaf
from behaviours.leaves.action import Action
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.visit import VISIT, VisitStage
from knowledge.helping.attempt import AGAIN, AT, SHORT, TAKE, Aim, Attempt, Heading, aim_by_course, aim_by_place
from knowledge.helping.graph import THRESHOLD, ActionGraph, ActionStep, Prediction, Timing, prediction_error
from perception.percepts.objects import Thing, Things, ThingState

GONE_AFTER_S = 0.7
"""A hand that has not been seen for this long has left the desk."""
EDGE_M = 0.1
"""A hand no further onto the desk than this is only resting there."""
LONGEST_WATCH_S = 12.0
"""A hand that stays longer no longer keeps the robot's eyes from the lobby."""
OF_A_REACH, LEAST_S, MOST_S = Timing(0.5, 2.5), {SHORT: 0.5, AT: 0.5, AGAIN: 0.2}, 6.0
OF_A_VISIT, LEAST_OF_A_VISIT_S = Timing(3.0, 7.0), 4.0
"""The timings assumed before anyone has been watched, and the limits of what is learned."""
LEAVE = ActionStep("leave")
_STEPS = {
    VisitStage.GREETED: ActionStep("arrive"),
    VisitStage.DETAILS: ActionStep("give details"),
    VisitStage.CONFIRMING: ActionStep("confirm"),
    VisitStage.CHECKED_IN: ActionStep("check in"),
    VisitStage.SERVED: ActionStep("be served"),
}


@dataclass(frozen=True)
class Leg:
    """The step of their visit that someone is at."""

    step: ActionStep
    since: float
    idle_s: float = 0.0
    """Time in which neither they nor the robot have spoken, and they have reached for nothing."""
    noted_at: float = 0.0
    closed: bool = False
    """What followed it has been seen."""
    helped: bool = False


@dataclass(frozen=True)
class PendingStep:
    after: ActionStep
    step: ActionStep
    probability: float
    elapsed_s: float
    usual_s: float
    pace: float = 1.0
    thing: int | None = None
    happened: bool = False

    @property
    def error(self) -> float:
        return 0.0 if self.happened else prediction_error(self.probability, self.usual_s, self.elapsed_s, self.pace)

    @property
    def threshold(self) -> float:
        return THRESHOLD * self.probability


GRAPH = Key("action graph", ActionGraph, ActionGraph(), kept=True)
TIMINGS: Key[dict[str, Timing]] = Key("people's timing", dict[str, Timing], {}, kept=True)
ATTEMPT: Key[Attempt | None] = Key("attempt", Attempt | None, None, personal=True)
LEG: Key[Leg | None] = Key("leg of the visit", Leg | None, None, personal=True)
EXPECTED: Key[PendingStep | None] = Key("expected step", PendingStep | None, None, personal=True)


class StepLearner(DeskLeaf):
    def learn_timing(self, name: str, seconds: float, prior: Timing, least_s: float, most_s: float) -> None:
        timings = self.board[TIMINGS]
        self.board[TIMINGS] = timings | {name: timings.get(name, prior).with_another(seconds, prior, least_s, most_s)}

    def close_leg(self, then: ActionStep) -> None:
        if (leg := self.board[LEG]) is None or leg.closed:
            return
        seconds, config = self.desk.t - leg.since, self.desk.config
        linked = seconds < config.helping.visit_gap_s
        self.board[GRAPH] = self.board[GRAPH].with_step(leg.step, seconds, then if linked else None)
        self.board[LEG] = replace(leg, closed=True)
        if linked and then.conditions and not leg.helped:
            # Any longer, and Receive would have said goodbye first.
            most_s = max(0.8 * config.reception.silence_s, LEAST_OF_A_VISIT_S)
            self.learn_timing(leg.step.key, leg.idle_s, OF_A_VISIT, LEAST_OF_A_VISIT_S, most_s)


class FollowHand(StepLearner, Action):
    """Follow the hand that is furthest across the desk. When it has gone, learn what it did and how long that took."""

    def act(self) -> Status:
        t, attempt = self.desk.t, self.board[ATTEMPT]
        for seen in self.desk.received(Things)[-1:]:
            hand = min(seen.hands, key=lambda hand: hand.tip[0], default=None)
            if hand:
                attempt = (attempt or Attempt.begun(t, hand)).followed(t, hand.tip, self._in_view, self._aim)
                if attempt.aim and t - attempt.came_at < LONGEST_WATCH_S:
                    self.watch_desk(2 * GONE_AFTER_S)
            elif attempt and self._is_carrying(attempt):
                self.watch_desk(2 * GONE_AFTER_S)
            elif attempt and t - attempt.seen_at > GONE_AFTER_S:
                self._learn(attempt)
                attempt = None
        self.board[ATTEMPT] = (
            attempt if self.board[DESK_SEEN_AT] is not None and t >= self.board[CLAIMED_UNTIL] else None
        )
        return Status.RUNNING

    def _is_carrying(self, attempt: Attempt) -> bool:
        """A thing on its way off the desk shows for longer than the hand above it."""
        thing = self.thing(attempt.aim.thing) if attempt.aim and not self.is_paper else None
        return bool(thing and thing.state is ThingState.MOVING and not attempt.helped)

    @property
    def _in_view(self) -> list[Thing]:
        return [thing for thing in self.board[THINGS] if thing.state is not ThingState.UNKNOWN]

    def _aim(self, course: Heading) -> Aim | None:
        attempt, on_the_desk = self.board[ATTEMPT], course.tip[0] <= self.board[ROBOT].desk.far - EDGE_M
        things = self._in_view if on_the_desk else []
        if self.is_paper:
            return aim_by_place(course.tip, things)
        held = attempt.aim if attempt else None
        # A hand that draws back for another try is still after the same thing.
        return aim_by_course(course, things, self.board[GRAPH].nodes, held) or (
            held if attempt and attempt.again else None
        )

    def _learn(self, attempt: Attempt) -> None:
        if self.is_paper or (action := attempt.action(self.board[THINGS])) is None:
            return
        if not attempt.helped or action[1].step.primitive == TAKE:
            self.close_leg(action[1].step)
        if not attempt.helped:
            self.board[GRAPH] = self.board[GRAPH].with_action(action)
            for hold_up, least_s in LEAST_S.items():
                self.learn_timing(hold_up, attempt.longest.get(hold_up, 0.0), OF_A_REACH, least_s, MOST_S)


class FollowVisit(StepLearner, Action):
    """Learn the order of a visit's steps, in the same graph."""

    def act(self) -> Status:
        t, visit, leg = self.desk.t, self.board[VISIT], self.board[LEG]
        step = _STEPS[visit.stage] if visit and not self.is_paper else None
        if leg and leg.step != step:
            self.close_leg(step or LEAVE)
            leg = None
        if leg and visit and self.has_things:
            busy = self.desk.arbiter.owner("voice") is not None or self.board[ATTEMPT] is not None
            spoke = (visit.active_at or 0.0) > leg.noted_at
            leg = replace(
                leg, idle_s=0.0 if spoke else round(leg.idle_s + (t - leg.noted_at) * (not busy), 2), noted_at=t
            )
        self.board[LEG] = leg or (Leg(step, t, noted_at=t) if step else None)
        return Status.RUNNING


class PredictNextStep(StepLearner, Action):
    """From the reach under way or, with none, from the step of the visit."""

    def act(self) -> Status:
        attempt, leg = self.board[ATTEMPT], self.board[LEG]
        if attempt and attempt.aim:
            self.board[EXPECTED] = self._after_reach(attempt, attempt.aim)
        else:
            self.board[EXPECTED] = self._after_leg(leg) if leg and not leg.closed and self.has_things else None
        return Status.RUNNING

    def _predict(self, step: ActionStep, present: Container[str]) -> Prediction | None:
        return self.board[GRAPH].predict(step, present, self.random() if self.is_paper else None)

    def _after_reach(self, attempt: Attempt, aim: Aim) -> PendingStep | None:
        if (next_ := self._predict(aim.step, aim.step.conditions)) is None:
            return None
        happened = attempt.done_at is not None
        if self.is_paper:
            elapsed_s = (attempt.done_at or self.desk.t) - attempt.aimed_at
            return PendingStep(
                aim.step, next_.step, next_.probability, elapsed_s, next_.usual_s, 1.0, aim.thing, happened
            )
        timing = self.board[TIMINGS].get(attempt.hold_up, OF_A_REACH)
        elapsed_s = max(attempt.longest.values(), default=0.0) if happened else attempt.stall_s
        return PendingStep(
            aim.step, next_.step, next_.share, elapsed_s, timing.usual_s, timing.pace, aim.thing, happened
        )

    def _after_leg(self, leg: Leg) -> PendingStep | None:
        things, graph = self.board[THINGS], self.board[GRAPH]
        present: Container[str] = {thing.name for thing in things}
        if self.board[DESK_SEEN_AT] is None:
            present = {name for node in graph.nodes.values() for name in node.step.conditions}
        if (next_ := self._predict(leg.step, present)) is None:
            return None
        timing = self.board[TIMINGS].get(leg.step.key, OF_A_VISIT)
        named = (thing for thing in things if thing.name in next_.step.conditions and thing.is_seen)
        nearest = max(named, key=lambda thing: thing.position[0], default=None)
        if next_.step.conditions and not leg.helped and timing.patience_s - 1.5 < leg.idle_s < timing.patience_s + 2:
            self.watch_desk()
        return PendingStep(
            leg.step, next_.step, next_.share, leg.idle_s, timing.usual_s, timing.pace, nearest.id if nearest else None
        )
