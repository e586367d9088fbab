"""Learn: imitation games with staff. And help with an arrangement so learned, when someone leaves it half done."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.imitation import arranging, finishing, teaching, thinking
from behaviours.imitation.lesson import DEMONSTRATION, IsLessonAt, Phase, is_lesson_at_the_desk, is_lesson_open
from behaviours.imitation.teaching import AwaitTheBoard
from behaviours.imitation.thinking import PredictGoal, SeeBoard
from trees.branches import Branches
from trees.composites import Always, first_of, in_turn, or_else, when
from trees.helping import do_or_tell


def imitating(desk: Desk) -> Branches:
    """Its acts rank below Receive, so a visitor always comes first."""
    return Branches(
        perceive=[SeeBoard(desk), teaching.HearTeacher(desk), arranging.DropStaleJob(desk)],
        predict=[predict_goal(desk), first_of("Goals", [edit(desk), game(desk)])],
        act=[learn(desk), help_arrange(desk), arrange(desk)],
    )


def predict_goal(desk: Desk) -> Behaviour:
    return when("Goal", [
        finishing.is_any_goal_known(desk),
        finishing.FollowArranging(desk),
        PredictGoal(desk, finishing.TRAIL, "Predict the arrangement"),
    ])  # fmt: skip


def edit(desk: Desk) -> Behaviour:
    """It holds up the game for a tick or two, so that the two never change the repertoire at once."""
    return when("Name or forget", [thinking.is_goal_edited(desk), thinking.ApplyEdit(desk)])


def game(desk: Desk) -> Behaviour:
    """All of a game that needs no body, and so the whole of one that is played on the screen."""
    return when("Imitation game", [
        is_lesson_open(desk),
        Always("Follow and think", [
            when("Teacher", [is_lesson_at_the_desk(desk), teaching.WatchTeacher(desk)]),
            first_of("Step of the game", [
                when("Watch", [IsLessonAt(desk, Phase.WATCHING), PredictGoal(desk, DEMONSTRATION, "Predict the goal")]),
                when("Read", [
                    IsLessonAt(desk, Phase.READING),
                    in_turn("See and weigh", [AwaitTheBoard(desk), thinking.ReadDemonstration(desk)]),
                ]),
                when("Choose", [
                    IsLessonAt(desk, Phase.CHOOSING),
                    in_turn("See and plan", [AwaitTheBoard(desk), thinking.ChooseImitation(desk)]),
                ]),
                when("Imitate", [
                    IsLessonAt(desk, Phase.MOVING),
                    first_of("Where", [
                        when("At the desk", [is_lesson_at_the_desk(desk), arranging.TakeMyTurn(desk)]),
                        thinking.MoveOnScreen(desk),
                    ]),
                ]),
                when("Take the answer", [IsLessonAt(desk, Phase.LEARNING), thinking.LearnFromAnswer(desk)]),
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
        arranging.HasGoalToReach(desk),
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
