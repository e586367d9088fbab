"""Following the teacher: their moves, their words and their buttons."""

from py_trees.common import Status

from behaviours.commands.robot import RobotState
from behaviours.desk import Desk
from behaviours.helping.things import GLANCE_S, HANDS, TAUGHT
from behaviours.imitation.inference import SurfaceLeaf
from behaviours.imitation.lesson import (
    DEMONSTRATION,
    EDITS,
    LESSON,
    LONGEST_NAME,
    BlockMoved,
    Cue,
    EditGoal,
    Lesson,
    LessonCue,
    LessonLeaf,
    Phase,
    Trail,
    at_the_desk,
    cue_in,
    name_in,
)
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from behaviours.perceiving.speech import Utterance, said_to, take
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.listening import LEAST_CONFIDENCE
from behaviours.receiving.visit import VISIT, VisitStage
from knowledge.imitation.manners import LONGEST_DEMONSTRATION
from knowledge.imitation.world import MOST_BLOCKS, Grid, Layout, Move
from knowledge.reasons.facts import Fact

LOOKING_DOWN_S, LOOKING_UP_S = 6.0, 2.0
SCREEN_BLOCKS = ("badges", "book", "pen")


def _is_listening(desk: Desk) -> bool:
    return at_the_desk(desk.board[LESSON]) and desk.board[VISIT] is None


def _new_name(desk: Desk, utterance: Utterance) -> str | None:
    lesson = desk.board.present(LESSON)
    return name_in(utterance.heard.text, desk.config) if lesson.phase is Phase.RESTING and lesson.game else None


def is_for_lesson(desk: Desk, utterance: Utterance) -> bool:
    """The teacher has clearly given a cue, or a name for the goal."""
    if not _is_listening(desk) or utterance.heard.confidence < LEAST_CONFIDENCE:
        return False
    in_view, teacher = [person.id for person in desk.board[PEOPLE]], desk.board.present(LESSON).teacher
    is_bystander = utterance.person in in_view and teacher not in (None, utterance.person)
    return not is_bystander and bool(_new_name(desk, utterance) or cue_in(utterance.meaning, desk.config))


class HearTeacher(LessonLeaf, Action):
    """Take staff's buttons at any time, and words or a pat on the head only while no visit is open."""

    def act(self) -> Status:
        for message in self.desk.received(EditGoal, LessonCue, BlockMoved, RobotState):
            match message:
                case EditGoal(goal, name):
                    self.board[EDITS] += (EditGoal(goal, name and " ".join(name.split())[:LONGEST_NAME]),)
                case LessonCue("teach at the desk" | "play on screen" as cue):
                    self._open(on_screen=cue == "play on screen")
                case LessonCue(cue) if self.board[LESSON]:
                    self._queue(cue)
                case BlockMoved(block, to) if self.board[LESSON] and self.lesson.on_screen:
                    self._queue(Move(block, to))
                case RobotState(head_touched=True) if _is_listening(self.desk) and self.lesson.phase is Phase.ASKING:
                    self._queue("yes")
        for utterance in said_to(self.board, "lesson"):
            take(self.board, utterance)
            self._hear(utterance)
        return Status.RUNNING

    def _open(self, *, on_screen: bool) -> None:
        before, config = self.board[LESSON], self.desk.config
        self.board[LESSON] = Lesson(on_screen, Phase.RESTING, self.desk.t, teacher=before.teacher if before else None)
        if on_screen:
            grid = Grid(config.imitation.columns, config.imitation.rows)
            names = sorted({kind.name for kind in (*config.helping.things, *self.board[TAUGHT])})
            blocks = tuple(names if len(names) > 1 else SCREEN_BLOCKS)[: min(MOST_BLOCKS, len(grid.cells) - 1)]
            self.board.amend(LESSON, layout=Layout.scattered(blocks, grid, self.random()))
        self._queue("watch")

    def _queue(self, order: Cue | Move) -> None:
        if self.lesson.pending[-1:] != (order,):
            self.board.amend(LESSON, pending=(*self.lesson.pending, order))

    def _hear(self, utterance: Utterance) -> None:
        if (name := _new_name(self.desk, utterance)) and self.lesson.game:
            self.board[EDITS] += (EditGoal(self.lesson.game.goal, name),)
            self.enter(Phase.RESTING, self.words_for("named", name=name))
        elif cue := cue_in(utterance.meaning, self.desk.config):
            self._queue(cue)


class WatchTeacher(LessonLeaf, SurfaceLeaf, Action):
    """Note each board that comes to rest. Someone who is alone at the desk and moves the things is the teacher."""

    def act(self) -> Status:
        lesson, t, layout = self.lesson, self.desk.t, self.settled
        if layout and layout != lesson.layout:
            self.board.amend(LESSON, layout=layout)
            if lesson.layout:
                self.board.amend(LESSON, active_at=t)
                self._adopt()
        if layout and lesson.phase in (Phase.WATCHING, Phase.READING):
            self._follow(layout)
        self._spare_the_teacher()
        # A robot with one camera has to look up now and then, or it would miss a visitor.
        # Someone who was greeted and says nothing may be the teacher, so it still glances down.
        visit = self.board[VISIT]
        down_s = GLANCE_S if visit and lesson.layout else LOOKING_DOWN_S
        looking_down = (t - lesson.active_at) % (down_s + LOOKING_UP_S) < down_s
        if (visit is None or visit.stage is VisitStage.GREETED) and (looking_down or self.board[HANDS]):
            self.claim_desk(0.2)
        return Status.RUNNING

    def _follow(self, layout: Layout) -> None:
        trail = self.board[DEMONSTRATION]
        if not trail.layouts or (len(trail.layouts) == 1 and not set(layout.blocks) <= set(trail.layouts[0].blocks)):
            self.board[DEMONSTRATION] = Trail((layout,))
            return
        # A thing that is missing for a while is in the teacher's hand.
        in_hand = not set(trail.layouts[0].blocks) <= set(layout.blocks)
        if not in_hand and layout != trail.layouts[-1] and len(trail.layouts) <= LONGEST_DEMONSTRATION + 1:
            self.board[DEMONSTRATION] = trail.then(layout, self.desk.t)

    def _adopt(self) -> None:
        within_m = self.desk.config.reception.greet_within_m
        near = [id_ for id_, visitor in self.board[VISITORS].items() if visitor.person.distance_m <= within_m]
        if len(near) == 1 and self.lesson.phase in (Phase.WATCHING, Phase.MIXING):
            self.board.amend(LESSON, teacher=near[0])

    def _spare_the_teacher(self) -> None:
        """They are not asked whom they have come to see, or not again."""
        teacher, visit = self.lesson.teacher, self.board[VISIT]
        if teacher is None:
            return
        if teacher not in self.board[GREETED]:
            self.board[GREETED] += (teacher,)
        if (
            visit
            and self.board[SERVING] == teacher
            and visit.stage is VisitStage.GREETED
            and visit.asked_at is not None
        ):
            self.board.clear(VISIT, SERVING)


class AwaitTheBoard(LessonLeaf, SurfaceLeaf, Action):
    """At the desk, wait for the things to be seen at rest. If they are not, say why and go back a step."""

    PATIENCE_S = 4.0

    def __init__(self, desk: Desk, back_to: Phase) -> None:
        super().__init__(desk)
        self.back_to = back_to

    def act(self) -> Status:
        lesson = self.lesson
        shown = self.board[DEMONSTRATION].layouts
        if lesson.on_screen or not (cause := self.obstacle(shown[0].blocks if shown else ())):
            return Status.SUCCESS
        if self.elapsed_s < self.PATIENCE_S:
            return Status.RUNNING
        self.enter(self.back_to, self.words_for("trouble", cause=cause))
        return Status.FAILURE


@condition
def is_prompt_due(desk: Desk) -> Fact:
    """The teacher has yet to hear what comes next."""
    return Fact("teacher told", desk.board.present(LESSON).told, "is", False)


class PromptTeacher(LessonLeaf, Speak):
    """Say it. A newer prompt cuts it short."""

    def words(self) -> str:
        return self.lesson.prompt

    def act(self) -> Status:
        if self.hold and self.hold.since < self.lesson.prompted_at:
            return Status.SUCCESS
        if (status := super().act()) is Status.SUCCESS:
            self.board.amend(LESSON, told=True)
        return status
