"""Following what people do, learning from it, and predicting their next step."""

from collections.abc import Container
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Ability
from behaviours.helping.things import CLAIMED_UNTIL, DESK_SEEN_AT, THINGS, DeskLeaf
from behaviours.leaves.action import Action
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.visit import VISIT, VisitStage
from knowledge.helping.attempt import TAKE, Attempt
from knowledge.helping.graph import ActionGraph, ActionStep, Timing
from knowledge.helping.models import PendingStep
from perception.percepts.objects import Thing, Things, ThingState

GONE_AFTER_S = 0.7
"""A hand that has not been seen for this long has left the desk."""
LONGEST_WATCH_S = 12.0
"""A hand that stays longer no longer keeps the robot's eyes from the lobby."""
OF_A_VISIT, LEAST_OF_A_VISIT_S = Timing(3.0, 7.0), 4.0
"""The timing assumed before anyone has been watched, and the limit of what is learned."""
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


GRAPH = Key("action graph", ActionGraph, ActionGraph(), kept=True)
TIMINGS: Key[dict[str, Timing]] = Key("people's timing", dict[str, Timing], {}, kept=True)
ATTEMPT: Key[Attempt | None] = Key("attempt", Attempt | None, None, personal=True)
LEG: Key[Leg | None] = Key("leg of the visit", Leg | None, None, personal=True)
EXPECTED: Key[PendingStep | None] = Key("expected step", PendingStep | None, None, personal=True)


class StepLearner(DeskLeaf):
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
            timings, key = self.board[TIMINGS], leg.step.key
            timing = timings.get(key, OF_A_VISIT).with_another(leg.idle_s, OF_A_VISIT, LEAST_OF_A_VISIT_S, most_s)
            self.board[TIMINGS] = timings | {key: timing}


class FollowHand(StepLearner, Action):
    """Follow the hand that is furthest across the desk. When it has gone, learn what it did and how long that took."""

    def act(self) -> Status:
        t, attempt = self.desk.t, self.board[ATTEMPT]
        for seen in self.desk.received(Things)[-1:]:
            hand = min(seen.hands, key=lambda hand: hand.tip[0], default=None)
            if hand:
                attempt = self.model.follow(attempt, t, hand, self._in_view, self.board[GRAPH], self.board[ROBOT].desk)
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
        thing = self.thing(attempt.aim.thing) if attempt.aim else None
        return bool(thing and thing.state is ThingState.MOVING and not attempt.helped)

    @property
    def _in_view(self) -> list[Thing]:
        return [thing for thing in self.board[THINGS] if thing.state is not ThingState.UNKNOWN]

    def _learn(self, attempt: Attempt) -> None:
        action, can_practise = attempt.action(self.board[THINGS]), Ability.PUSH in self.board[ROBOT].abilities
        if action is None or not self.model.learns_by_watching(can_practise=can_practise):
            return
        if not attempt.helped or action[1].step.primitive == TAKE:
            self.close_leg(action[1].step)
        if not attempt.helped:
            self.board[GRAPH] = self.board[GRAPH].with_action(action)
            self.board[TIMINGS] = self.model.timings_after(attempt, self.board[TIMINGS])


class FollowVisit(StepLearner, Action):
    """Learn the order of a visit's steps, in the same graph."""

    def act(self) -> Status:
        t, visit, leg = self.desk.t, self.board[VISIT], self.board[LEG]
        step = _STEPS[visit.stage] if visit and self.model.follows_visits else None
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
            graph, timings = self.board[GRAPH], self.board[TIMINGS]
            self.board[EXPECTED] = self.model.expect(attempt, attempt.aim, self.desk.t, graph, timings, self.random)
        else:
            self.board[EXPECTED] = self._after_leg(leg) if leg and not leg.closed and self.has_things else None
        return Status.RUNNING

    def _after_leg(self, leg: Leg) -> PendingStep | None:
        things, graph = self.board[THINGS], self.board[GRAPH]
        present: Container[str] = {thing.name for thing in things}
        if self.board[DESK_SEEN_AT] is None:
            present = {name for node in graph.nodes.values() for name in node.step.conditions}
        if (next_ := graph.predict(leg.step, present)) is None:
            return None
        timing = self.board[TIMINGS].get(leg.step.key, OF_A_VISIT)
        named = (thing for thing in things if thing.name in next_.step.conditions and thing.is_seen)
        nearest = max(named, key=lambda thing: thing.position[0], default=None)
        if next_.step.conditions and not leg.helped and timing.patience_s - 1.5 < leg.idle_s < timing.patience_s + 2:
            self.watch_desk()
        return PendingStep(
            leg.step, next_.step, next_.share, leg.idle_s, timing.usual_s, timing.pace, nearest.id if nearest else None
        )
