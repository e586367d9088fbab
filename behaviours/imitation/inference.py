"""Making a board of the things on the desk, and the steps of a game that need neither voice nor body."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.desk import Desk
from behaviours.helping.things import THINGS, DeskLeaf
from behaviours.imitation.commands import Imitate, Interpret, LearnGame, Recognise, ReviseGoal, Think, Thought
from behaviours.imitation.lesson import (
    DEMONSTRATION,
    EDITS,
    LESSON,
    LessonLeaf,
    Phase,
    Trail,
    at_the_desk,
    goal_in_words,
    known_at,
    known_key,
)
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.perceiving.robot import ROBOT
from knowledge.imitation.repertoire import SURE
from knowledge.imitation.world import Layout, Surface, satisfied, the
from knowledge.reasons.facts import Fact
from perception.errors import InputError
from perception.percepts.objects import Things, ThingState

SCREEN_STEP_S = 0.5
SETTLE_S = 0.3
UNSEEN = "I cannot see the things at rest on the desk."


class Consult(Action):
    """Send a command to the goals service, and take what comes back."""

    @abstractmethod
    def command(self) -> Think: ...

    @abstractmethod
    def take(self, thought: Thought) -> None: ...

    @abstractmethod
    def refused(self, cause: str) -> None: ...

    def act(self) -> Status:
        if (hold := self.hold) is None:
            return self.run(self.command())
        for thought in self.desk.received(Thought):
            if thought.handle == hold.handle:
                self.take(thought)
                return Status.SUCCESS
        if hold.outcome:
            self.refused(hold.outcome.detail)
            return Status.FAILURE
        return Status.RUNNING


class GameStep(LessonLeaf, Consult):
    def refused(self, cause: str) -> None:
        self.rest(self.words_for("trouble", cause=cause), None)


class ReadDemonstration(GameStep):
    """Weigh the candidate goals. On the screen the robot then deals itself a new board; at the desk it asks for one."""

    decision = "read the demonstration"

    def command(self) -> Think:
        now = self.desk.now
        return Interpret(self.board[DEMONSTRATION].layouts, known_at(self.desk), f"{now.day} {now:%B at %H:%M}")

    def take(self, thought: Thought) -> None:
        shown = self.board[DEMONSTRATION].layouts[-1]
        if self.lesson.on_screen and thought.game:
            generator, goal = self.random(), thought.game.goal
            deals = [Layout.scattered(shown.blocks, shown.grid, generator) for _ in range(8)]
            self.enter(Phase.CHOOSING, game=thought.game, layout=min(deals, key=lambda deal: satisfied(goal, deal)))
        else:
            self.enter(Phase.MIXING, self.words_for("mix"), game=thought.game)


class ChooseImitation(GameStep):
    """Pick the one that best tells the candidates apart."""

    def command(self) -> Think:
        assert self.lesson.layout and self.lesson.game
        return Imitate(self.lesson.layout, self.lesson.game)

    def take(self, thought: Thought) -> None:
        self.enter(Phase.MOVING, imitation=thought.imitation)


class LearnFromAnswer(GameStep):
    """Refit the repertoire, and say what the goal now seems to be."""

    decision = "learn the arrangement"

    def command(self) -> Think:
        assert self.lesson.game
        return LearnGame(known_at(self.desk), self.lesson.game)

    def take(self, thought: Thought) -> None:
        assert thought.known and thought.game
        self.board[known_key(self.desk.config)], best = thought.known, thought.game.candidates[0]
        verdict = self.words_for("sure" if best.belief >= SURE else "unsure", goal=goal_in_words(self.desk, best.goal))
        self.rest(verdict, thought.game)


class MoveOnScreen(LessonLeaf, Action):
    """Make the next move slowly enough to follow or, with none left, ask."""

    def act(self) -> Status:
        if self.elapsed_s < SCREEN_STEP_S:
            return Status.RUNNING
        layout, imitation = self.lesson.layout, self.lesson.imitation
        if layout and imitation and imitation.moves:
            self.board.amend(
                LESSON,
                layout=layout.after(imitation.moves[:1]),
                imitation=replace(imitation, moves=imitation.moves[1:]),
            )
        else:
            self.enter(Phase.ASKING, self.words_for("ask"), result=layout)
        return Status.SUCCESS


@condition
def is_goal_edited(desk: Desk) -> Fact:
    """Staff have named a goal, or want one forgotten."""
    return Fact("goal edited", bool(desk.board[EDITS]))


class ApplyEdit(Consult):
    """Change the repertoire as they asked."""

    def command(self) -> Think:
        return ReviseGoal(known_at(self.desk), self.board[EDITS][0])

    def take(self, thought: Thought) -> None:
        assert thought.known
        self.board[known_key(self.desk.config)], self.board[EDITS] = thought.known, self.board[EDITS][1:]

    def refused(self, cause: str) -> None:
        self.board[EDITS] = self.board[EDITS][1:]


class PredictGoal(Consult):
    """After each move, ask which known goal the moves so far are leading to."""

    def __init__(self, desk: Desk, trail: Key[Trail], name: str) -> None:
        super().__init__(desk, name)
        self.trail = trail

    def act(self) -> Status:
        trail = self.board[self.trail]
        if trail.guesses is not None or trail.moved_at > self.desk.started[self.index]:
            return Status.SUCCESS
        return super().act()

    def command(self) -> Think:
        known = known_at(self.desk)
        return Recognise(self.board[self.trail].layouts, known.goals, known.styles)

    def take(self, thought: Thought) -> None:
        self.board.amend(self.trail, guesses=thought.guesses)

    def refused(self, cause: str) -> None:
        self.board.amend(self.trail, guesses=())


@dataclass(frozen=True)
class Sighted:
    layout: Layout | None = None
    """The last that could be made out."""
    trouble: str = UNSEEN
    """Why it may not be how things are now."""
    since: float = 0.0


SIGHTED = Key("board on the desk", Sighted, Sighted())


class SurfaceLeaf(DeskLeaf):
    @property
    def surface(self) -> Surface:
        grid = self.desk.config.imitation
        return Surface(grid.columns, grid.rows, grid.cell_m, self.board[ROBOT].desk.near + grid.inset_m)

    @property
    def settled(self) -> Layout | None:
        """The board, if it is in view and has been at rest for a moment."""
        sighted = self.board[SIGHTED]
        return None if sighted.trouble or self.desk.t - sighted.since < SETTLE_S else sighted.layout

    def obstacle(self, needed: Iterable[str]) -> str:
        """Why there is no settled board with these things on it. Empty if there is one."""
        if (layout := self.settled) is None:
            return self.board[SIGHTED].trouble or UNSEEN
        missing = sorted(set(needed) - set(layout.blocks))
        return f"I cannot see {the(missing[0])} on the board." if missing else ""


class SeeBoard(SurfaceLeaf, Action):
    """Map the things to the grid, once there is a lesson or a learned goal. A hidden thing is where it was."""

    def act(self) -> Status:
        if not (known_at(self.desk).goals or at_the_desk(self.board[LESSON])):
            self.board.clear(SIGHTED)
            return Status.RUNNING
        before, things, surface = self.board[SIGHTED], self.board[THINGS], self.surface
        layout, trouble = before.layout, before.trouble
        if any(one.state in (ThingState.MOVING, ThingState.UNKNOWN) and surface.cell(one.position) for one in things):
            trouble = UNSEEN
        elif self.desk.received(Things):
            try:
                layout, trouble = surface.layout(things, layout), ""
            except InputError as error:
                trouble = str(error)
        if (layout, trouble) != (before.layout, before.trouble):
            self.board[SIGHTED] = Sighted(layout, trouble, self.desk.t)
        return Status.RUNNING
