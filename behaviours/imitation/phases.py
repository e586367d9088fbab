"""The steps by which the teacher moves a lesson from phase to phase. The tree says which applies when."""

from abc import abstractmethod
from itertools import takewhile

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.imitation.lesson import DEMONSTRATION, LESSON, Cue, LessonLeaf, Phase, Trail
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, condition
from behaviours.receiving.visit import VISIT
from knowledge.imitation.manners import LONGEST_DEMONSTRATION
from knowledge.imitation.world import Layout, Move
from knowledge.reasons.facts import Fact

IDLE_AT_THE_DESK_S, IDLE_ON_SCREEN_S = 120.0, 600.0


def _next(desk: Desk) -> Cue | Move | None:
    return next(iter(desk.board.present(LESSON).pending), None)


@condition
def is_block_moved(desk: Desk) -> Fact:
    """The teacher has moved a block on the screen."""
    return Fact("block moved on the screen", isinstance(_next(desk), Move))


class MoveBlocks(LessonLeaf, Action):
    """Make those of the moves that are legal."""

    def moved(self, layout: Layout) -> None:
        self.board.amend(LESSON, layout=layout, active_at=self.desk.t)

    def act(self) -> Status:
        for move in takewhile(lambda order: isinstance(order, Move), self.lesson.pending):
            assert isinstance(move, Move)
            self.board.amend(LESSON, pending=self.lesson.pending[1:])
            layout = self.lesson.layout
            if layout and move.block in layout.blocks and move.to not in layout.cells and move.to in layout.grid:
                self.moved(layout.after([move]))
        return Status.SUCCESS


class RecordMoves(MoveBlocks):
    """Make those of the moves that are legal, and add them to the demonstration."""

    def moved(self, layout: Layout) -> None:
        super().moved(layout)
        if len(self.board[DEMONSTRATION].layouts) <= LONGEST_DEMONSTRATION + 1:
            self.board[DEMONSTRATION] = self.board[DEMONSTRATION].then(layout, self.desk.t)


class IgnoreMoves(MoveBlocks):
    """The board is the robot's for now."""

    def moved(self, layout: Layout) -> None:
        pass


@condition
def is_cue_given(desk: Desk) -> Fact:
    """The teacher has said a cue, or pressed its button."""
    return Fact("cue from the teacher", isinstance(_next(desk), str))


def is_cue(desk: Desk, *cues: Cue) -> Comparison:
    return Comparison(desk, f"Is cue {' or '.join(cues)}", _cue, cues)


def _cue(desk: Desk, cues: tuple[Cue, ...]) -> Fact:
    """It is this cue."""
    return Fact("cue that fits", _next(desk) in cues)


class TakeCue(LessonLeaf, Action):
    @abstractmethod
    def obey(self, cue: Cue | Move) -> None: ...

    def act(self) -> Status:
        cue, *rest = self.lesson.pending
        self.board.amend(LESSON, pending=tuple(rest))
        self.obey(cue)
        return Status.SUCCESS


class EndLesson(TakeCue):
    """Thank the teacher. The lesson closes once that is said."""

    def obey(self, cue: Cue | Move) -> None:
        self.enter(Phase.OVER, self.words_for("ended"))


class StartWatching(TakeCue):
    """Begin a new game, with an empty demonstration."""

    def obey(self, cue: Cue | Move) -> None:
        lesson = self.lesson
        self.board[DEMONSTRATION] = Trail((lesson.layout,) if lesson.layout and lesson.on_screen else ())
        self.enter(Phase.WATCHING, self.words_for("watching"), game=None, imitation=None)


class StartPhase(TakeCue):
    """Go on to this point in the game."""

    def __init__(self, desk: Desk, phase: Phase) -> None:
        super().__init__(desk, f"Start {phase}")
        self.phase = phase

    def obey(self, cue: Cue | Move) -> None:
        self.enter(self.phase)


class StartLearning(TakeCue):
    """Add the teacher's yes or no to the game."""

    def obey(self, cue: Cue | Move) -> None:
        if (game := self.lesson.game) and (result := self.lesson.result):
            self.enter(Phase.LEARNING, game=game.answered(result, yes=cue == "yes"))


class IgnoreCue(TakeCue):
    """It means nothing at this point."""

    def obey(self, cue: Cue | Move) -> None:
        pass


@condition
def is_lesson_finished(desk: Desk) -> Fact:
    """It was ended and nothing is left to say, or the teacher has done nothing for some minutes."""
    lesson = desk.board.present(LESSON)
    over = lesson.phase is Phase.OVER and bool(lesson.told or lesson.on_screen or desk.board[VISIT])
    idle = desk.t - lesson.active_at > (IDLE_ON_SCREEN_S if lesson.on_screen else IDLE_AT_THE_DESK_S)
    return Fact("lesson finished", (over or idle) and not lesson.pending)


class CloseLesson(Action):
    """Forget the lesson. What was learned is kept."""

    def act(self) -> Status:
        self.board.clear(LESSON, DEMONSTRATION)
        return Status.SUCCESS
