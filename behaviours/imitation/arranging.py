"""Bringing the things on the desk to a goal, one slide at a time, with a fresh plan after each."""

from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.desk import Desk
from behaviours.helping.manipulation import Chore
from behaviours.helping.things import THINGS
from behaviours.imitation.commands import PlanMoves, Think, Thought
from behaviours.imitation.inference import SIGHTED, Consult, SurfaceLeaf
from behaviours.imitation.lesson import LESSON, LessonLeaf, Phase, at_the_desk, block_in_words, goal_in_words, known_at
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Facts, condition
from behaviours.leaves.stock import HALTED_BY
from knowledge.imitation.repertoire import SURE
from knowledge.imitation.world import Goal, Layout, Slide, blocks_of, first_slide, in_words, satisfied
from knowledge.reasons.facts import Fact
from perception.percepts.objects import Thing

MOST_SLIDES = 20
SIGHTING_S, MOVING_S, LONGEST_FINISH_S = 8.0, 15.0, 180.0


@dataclass(frozen=True)
class Job:
    goal: Goal
    target: Goal
    """The goal and, in an imitation, whatever rules out its rivals."""
    grounds: tuple[Fact, ...]
    in_lesson: bool
    began_at: float
    layout: Layout | None = None
    """Before the slide."""
    slide: Slide | None = None
    slides: int = 0
    trouble: str = ""


JOB: Key[Job | None] = Key("arranging", Job | None, None)
SLIDE: Key[Chore | None] = Key("slide", Chore | None, None)


class JobLeaf(SurfaceLeaf):
    @property
    def job(self) -> Job:
        return self.board.present(JOB)

    def on_the_grid(self, name: str) -> Thing | None:
        layout, surface = self.board[SIGHTED].layout, self.surface
        cell = layout[name] if layout and name in layout.blocks else None
        return next((one for one in self.board[THINGS] if one.name == name and surface.cell(one.position, cell)), None)

    def grounds_for(self, goal: Goal, *, just_shown: bool) -> tuple[Fact, ...]:
        """The goal and the demonstrations behind it, as "why did you put it there?" gives them."""
        known = next((learned for learned in known_at(self.desk).goals if learned.goal == goal), None)
        evidence = ["the demonstration that I had just seen"] if just_shown else []
        if known:
            count = f"{known.uses} {'earlier ' * just_shown}demonstration{'s' * (known.uses != 1)}"
            evidence.append(f"{count}{', the last' * (known.uses != 1)} on {known.last_shown}")
        name = f"{known.name}, with " if known and known.name else ""
        return Fact("goal", name + in_words(goal), "is not", ""), Fact("evidence", " and ".join(evidence), "is not", "")


class TakeMyTurn(LessonLeaf, JobLeaf, Action):
    """Set about the imitation that has been chosen."""

    def act(self) -> Status:
        if self.board[JOB] is None and (imitation := self.lesson.imitation):
            grounds = self.grounds_for(imitation.goal, just_shown=True)
            if imitation.belief < SURE:
                grounds += (Fact("only a guess" if imitation.target == imitation.goal else "varying the rest", True),)
            self.board[JOB] = Job(imitation.goal, imitation.target, grounds, True, self.desk.t)
        return Status.SUCCESS


class DropStaleJob(Action):
    """An imitation ends with its turn. Finishing ends when a lesson opens, the robot is stopped, or time runs out."""

    def act(self) -> Status:
        if job := self.board[JOB]:
            lesson = self.board[LESSON]
            turn = lesson is not None and at_the_desk(lesson) and lesson.phase is Phase.MOVING
            late = self.desk.t - job.began_at > LONGEST_FINISH_S or self.board[HALTED_BY] is not None
            if not turn if job.in_lesson else late or at_the_desk(lesson):
                self.board.clear(JOB, SLIDE)
        return Status.RUNNING


@condition
def has_goal_to_reach(desk: Desk) -> Fact | Facts:
    """The robot is imitating at the desk, or finishing what someone left."""
    job = desk.board[JOB]
    return job.grounds if job else Fact("goal", None, "is not", "")


class LookAtTheBoard(JobLeaf, Action):
    """Wait until the things are seen at rest, and the robot's own arm hides none."""

    def act(self) -> Status:
        self.claim_desk()
        layout, obstacle = self.settled, self.obstacle(blocks_of(self.job.target))
        if layout and not obstacle and all((one := self.on_the_grid(block)) and one.is_seen for block in layout.blocks):
            self.board.amend(JOB, layout=layout)
            return Status.SUCCESS
        if self.elapsed_s < SIGHTING_S:
            return Status.RUNNING
        self.board.amend(JOB, trouble=obstacle or "something is hiding the things from me.")
        return Status.FAILURE


@condition
def is_arranged(desk: Desk) -> Fact:
    """Every relation holds."""
    layout = desk.board.present(JOB).layout
    return Fact("things arranged", layout is not None and satisfied(desk.board.present(JOB).target, layout))


class PlanSlide(JobLeaf, Consult):
    """Fails if there is no way, or if too many slides have led nowhere."""

    def act(self) -> Status:
        if self.job.slides < MOST_SLIDES:
            return super().act()
        self.refused("the things do not stay where I want them.")
        return Status.FAILURE

    def command(self) -> Think:
        assert self.job.layout
        return PlanMoves(self.job.layout, self.job.target)

    def take(self, thought: Thought) -> None:
        assert self.job.layout
        self.board.amend(JOB, slide=first_slide(self.job.layout, thought.moves))

    def refused(self, cause: str) -> None:
        self.board.amend(JOB, trouble=cause)


class PutItThere(JobLeaf, Action):
    """Turn the slide into a chore, with the words for a robot that cannot push."""

    decision = "put it there"

    def act(self) -> Status:
        job, phrase = self.job, self.desk.phrase
        if not (slide := job.slide) or not (thing := self.on_the_grid(slide.block)):
            self.board.amend(JOB, trouble="the things on the board have changed.")
            return Status.FAILURE
        distance = phrase("imitating.one_cell") if slide.cells == 1 else phrase("imitating.cells", count=slide.cells)
        telling = phrase(
            f"imitating.{slide.direction}", thing=block_in_words(self.desk, slide.block), distance=distance
        )
        goal = goal_in_words(self.desk, job.goal)
        opening = "" if job.in_lesson or job.slides else phrase("imitating.finishing", goal=goal)
        target = self.surface.middle(slide.to, thing.position[2])
        self.board[SLIDE] = Chore("push", thing.position, target, opening, f"{opening} {telling}".strip())
        self.board.amend(JOB, slides=job.slides + 1)
        return Status.SUCCESS


class AwaitTheMove(JobLeaf, Action):
    """Whoever made it, and once the hand no longer hides the thing. Fails if nothing changes."""

    def act(self) -> Status:
        self.claim_desk()
        before = self.job.layout
        obstacle = self.obstacle(before.blocks if before else ())
        if not obstacle and self.settled != before:
            return Status.SUCCESS
        if self.elapsed_s < MOVING_S:
            return Status.RUNNING
        self.board.amend(JOB, trouble=obstacle or "that move was not made.")
        return Status.FAILURE


class EndJob(LessonLeaf, JobLeaf, Action):
    """In a lesson, ask whether that was right or else say what went wrong."""

    def act(self) -> Status:
        if (job := self.job).in_lesson and job.trouble:
            self.enter(Phase.MIXING, self.words_for("trouble", cause=job.trouble), self.words_for("mix"))
        elif job.in_lesson:
            self.enter(Phase.ASKING, self.words_for("ask"), result=job.layout)
        self.board.clear(JOB, SLIDE)
        return Status.SUCCESS
