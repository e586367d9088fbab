"""Falls: ask someone who stays down if they are all right, and raise an emergency unless they say so."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.falls import checking
from behaviours.leaves.stock import Wait
from trees.branches import Branches, vital
from trees.composites import first_of, in_turn, when


def falls(desk: Desk) -> Branches:
    return Branches(perceive=[vital(checking.NoticeFalls(desk))], monitor=[vital(check_on_them(desk))])


def check_on_them(desk: Desk) -> Behaviour:
    """Under Monitor, so that staff are alerted even while the robot is stopped. Emergency holds Act meanwhile."""
    return when("Fall", [
        checking.is_someone_down(desk),
        first_of("Check on them", [
            when("Get help", [
                first_of("Cause for alarm", [
                    checking.has_asked_for_help(desk),
                    checking.is_there_no_time_to_ask(desk),
                    checking.is_there_no_answer(desk),
                ]),
                checking.ReportTheFall(desk),
            ]),
            when("All right", [checking.has_said_all_right(desk), checking.TakeTheirWord(desk)]),
            in_turn("Ask them", [checking.is_question_due(desk), checking.AskIfAllRight(desk)]),
            Wait(desk, "Listen for their answer"),
        ]),
    ])  # fmt: skip
