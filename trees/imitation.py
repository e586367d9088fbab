"""Learn: imitation games with staff. And help with an arrangement so learned, when someone leaves it half done."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.imitation import arranging, finishing, inference, phases, teaching
from behaviours.imitation.inference import PredictGoal, SeeBoard
from behaviours.imitation.lesson import DEMONSTRATION, Phase, is_lesson_at, is_lesson_at_the_desk, is_lesson_open
from behaviours.imitation.phases import is_cue
from behaviours.imitation.teaching import AwaitTheBoard
from trees.branches import Branches
from trees.composites import Always, first_of, in_turn, or_else, when
from trees.helping import do_or_tell


def imitating(desk: Desk) -> Branches:
    """Its acts rank below Receive, so a visitor always comes first."""
    lessons = [SeeBoard(desk), teaching.HearTeacher(desk), follow_teacher(desk), arranging.DropStaleJob(desk)]
    return Branches(
        perceive=[Always("Lessons", lessons)],
        predict=[predict_goal(desk), first_of("Learn goals", [edit(desk), game(desk)])],
        act=[learn(desk), help_arrange(desk), arrange(desk)],
    )


def follow_teacher(desk: Desk) -> Behaviour:
    """What the teacher's moves and cues do in each phase of a lesson. The robot's own steps are in `game`."""
    return when("Follow the teacher", [
        is_lesson_open(desk),
        Always("Moves and cues", [
            when("Move", [
                phases.is_block_moved(desk),
                first_of("Move by phase", [
                    when("Demonstrating", [is_lesson_at(desk, Phase.WATCHING), phases.RecordMoves(desk)]),
                    when("Setting up", [is_lesson_at(desk, Phase.RESTING), phases.MoveBlocks(desk)]),
                    phases.IgnoreMoves(desk),
                ]),
            ]),
            when("Cue", [phases.is_cue_given(desk), cue_by_phase(desk)]),
            when("Close", [phases.is_lesson_finished(desk), phases.CloseLesson(desk)]),
        ]),
    ])  # fmt: skip


def cue_by_phase(desk: Desk) -> Behaviour:
    def at(phase: Phase) -> Behaviour:
        return is_lesson_at(desk, phase)

    return first_of("Cue by phase", [
        when("End", [is_cue(desk, "end"), phases.EndLesson(desk)]),
        when("No more games", [at(Phase.RESTING), is_cue(desk, "no", "done"), phases.EndLesson(desk)]),
        when("New game", [is_cue(desk, "watch"), phases.StartWatching(desk)]),
        when("Another game", [at(Phase.RESTING), is_cue(desk, "yes"), phases.StartWatching(desk)]),
        when("Shown", [at(Phase.WATCHING), is_cue(desk, "done"), phases.StartPhase(desk, Phase.READING)]),
        when("Mixed", [at(Phase.MIXING), is_cue(desk, "done", "yes"), phases.StartPhase(desk, Phase.CHOOSING)]),
        when("Answered", [at(Phase.ASKING), is_cue(desk, "yes", "no"), phases.StartLearning(desk)]),
        phases.IgnoreCue(desk),
    ])  # fmt: skip


def predict_goal(desk: Desk) -> Behaviour:
    return when("Goal", [
        finishing.is_any_goal_known(desk),
        finishing.FollowArranging(desk),
        PredictGoal(desk, finishing.TRAIL, "Predict the arrangement"),
    ])  # fmt: skip


def edit(desk: Desk) -> Behaviour:
    """It holds up the game for a tick or two, so that the two never change the repertoire at once."""
    return when("Name or forget", [inference.is_goal_edited(desk), inference.ApplyEdit(desk)])


def game(desk: Desk) -> Behaviour:
    """All of a game that needs no body, and so the whole of one that is played on the screen."""
    return when("Imitation game", [
        is_lesson_open(desk),
        Always("Follow and think", [
            when("Teacher", [is_lesson_at_the_desk(desk), teaching.WatchTeacher(desk)]),
            first_of("Step of the game", [
                when("Watch", [
                    is_lesson_at(desk, Phase.WATCHING),
                    PredictGoal(desk, DEMONSTRATION, "Predict the goal"),
                ]),
                when("Read", [
                    is_lesson_at(desk, Phase.READING),
                    in_turn("See and weigh", [AwaitTheBoard(desk, Phase.WATCHING), inference.ReadDemonstration(desk)]),
                ]),
                when("Choose", [
                    is_lesson_at(desk, Phase.CHOOSING),
                    in_turn("See and plan", [AwaitTheBoard(desk, Phase.MIXING), inference.ChooseImitation(desk)]),
                ]),
                when("Imitate", [
                    is_lesson_at(desk, Phase.MOVING),
                    first_of("Where", [
                        when("At the desk", [is_lesson_at_the_desk(desk), arranging.TakeMyTurn(desk)]),
                        inference.MoveOnScreen(desk),
                    ]),
                ]),
                when("Take the answer", [is_lesson_at(desk, Phase.LEARNING), inference.LearnFromAnswer(desk)]),
            ]),
        ]),
    ])  # fmt: skip


def learn(desk: Desk) -> Behaviour:
    return when("Learn", [is_lesson_at_the_desk(desk), teaching.is_prompt_due(desk), teaching.PromptTeacher(desk)])


def help_arrange(desk: Desk) -> Behaviour:
    return when(
        "Help arrange", [finishing.IsArrangementLeft(desk), finishing.IsThereAWay(desk), finishing.TakeOver(desk)]
    )


def arrange(desk: Desk) -> Behaviour:
    return when("Arrange", [
        arranging.has_goal_to_reach(desk),
        or_else("Slide or stop", [
            in_turn("Look and act", [
                arranging.LookAtTheBoard(desk),
                or_else("What is left", [
                    in_turn("Nothing", [arranging.is_arranged(desk), arranging.EndJob(desk, "Stand back")]),
                    in_turn("A slide", [
                        arranging.PlanSlide(desk),
                        arranging.PutItThere(desk),
                        do_or_tell(desk, arranging.SLIDE),
                        arranging.AwaitTheMove(desk),
                    ]),
                ]),
            ]),
            arranging.EndJob(desk, "Give up"),
        ]),
    ])  # fmt: skip
