"""Noticing a taught arrangement that someone began and left half done."""

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Ability
from behaviours.desk import Desk
from behaviours.helping.things import HANDS
from behaviours.imitation.arranging import JOB, Job, JobLeaf
from behaviours.imitation.inference import SIGHTED, SurfaceLeaf
from behaviours.imitation.lesson import LESSON, Trail, at_the_desk, known_at
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.perceiving.people import PEOPLE
from behaviours.perceiving.robot import ROBOT
from knowledge.helping.graph import THRESHOLD, prediction_error
from knowledge.imitation.world import blocks_of
from knowledge.reasons.facts import Fact

NEW_TASK_AFTER_S = 20.0
AIMLESS_BELOW = 0.2
"""Moves that point less than this to any goal are no part of what follows."""
STALE_AFTER_S = 120.0
MOST_LAYOUTS = 12

TRAIL = Key("moves on the desk", Trail, Trail())


@condition
def is_any_goal_known(desk: Desk) -> Fact:
    """Something has been taught."""
    return Fact("arrangement taught", bool(known_at(desk).goals))


class FollowArranging(SurfaceLeaf, Action):
    """Keep the boards that people have lately gone through, outside lessons and the robot's own moves."""

    def act(self) -> Status:
        trail, layout, t = self.board[TRAIL], self.settled, self.desk.t
        if self.board[JOB] or at_the_desk(self.board[LESSON]):
            self.board.clear(TRAIL)
        elif layout and (not trail.layouts or layout.blocks != trail.layouts[0].blocks):
            # A thing that is missing for a while is in someone's hand, unless no goal has a place for it.
            before = set(trail.layouts[0].blocks if trail.layouts else ())
            placed = {block for learned in known_at(self.desk).goals for block in blocks_of(learned.goal)}
            in_hand = set(layout.blocks) < before and placed & (before - set(layout.blocks))
            if not in_hand or t - self.board[SIGHTED].since > NEW_TASK_AFTER_S:
                self.board[TRAIL] = Trail((layout,))
        elif layout and layout != trail.layouts[-1]:
            aimless = bool(trail.guesses and trail.guesses[0].belief < AIMLESS_BELOW)
            recent = 1 if aimless or t - trail.moved_at > NEW_TASK_AFTER_S else MOST_LAYOUTS
            self.board[TRAIL] = Trail(trail.layouts[-recent:]).then(layout, t)
        elif len(trail.layouts) > 1 and t - trail.moved_at > STALE_AFTER_S:
            self.board[TRAIL] = Trail(trail.layouts[-1:])
        return Status.SUCCESS


class IsArrangementLeft(SurfaceLeaf, Condition):
    """The moves point to a goal that staff have approved, it is part done, and the next move is overdue."""

    def check(self) -> bool:
        trail, config = self.board[TRAIL], self.desk.config
        if not (trail.guesses and config.imitation.finish):
            return self.holds(Fact("arrangement begun", False))
        (goal, belief), first, last = trail.guesses[0], trail.layouts[0], trail.layouts[-1]
        made = any(relation.holds(last) and not relation.holds(first) for relation in goal)
        approved = any(learned.goal == goal and learned.successes for learned in known_at(self.desk).goals)
        error = prediction_error(belief, config.imitation.pause_s, self.desk.t - trail.moved_at)
        return self.holds(
            Fact("arrangement begun", made),
            Fact("arrangement unfinished", not all(relation.holds(last) for relation in goal)),
            Fact("arrangement approved", approved),
            Fact("belief in the goal", round(100 * belief), "at least", 100 * config.helping.least_probability, "%"),
            Fact("next move overdue", error >= THRESHOLD * belief),
            Fact("hand on the desk", bool(self.board[HANDS]), "is", False),
        )


class IsThereAWay(Condition):
    """The robot can push, or there is someone to tell."""

    def check(self) -> bool:
        able = Fact(f"able to {Ability.PUSH}", Ability.PUSH in self.board[ROBOT].abilities)
        return self.holds(able) or self.holds(Fact("people in view", len(self.board[PEOPLE]), "at least", 1))


class TakeOver(JobLeaf, Action):
    """Take on the rest of it."""

    decision = "finish the arrangement"

    def act(self) -> Status:
        if guesses := self.board[TRAIL].guesses:
            goal = guesses[0].goal
            self.board[JOB] = Job(goal, goal, self.grounds_for(goal, just_shown=False), False, self.desk.t)
        return Status.SUCCESS
