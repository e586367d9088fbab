"""Emergency: alert staff, advise the visitor or evacuate the building, and do nothing else until it is over."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.emergency import evacuation, responding
from behaviours.emergency.reports import HearEmergencies
from behaviours.explanations.answering import is_nothing_to_explain
from behaviours.falls.checking import is_someone_down
from trees.branches import Branches, vital
from trees.composites import Always, first_of, in_turn, when


def emergency(desk: Desk) -> Branches:
    return Branches(
        perceive=[vital(HearEmergencies(desk)), vital(evacuation.HearOfEvacuation(desk))],
        monitor=[vital(respond(desk)), vital(evacuate(desk))],
        act=[vital(stand_by(desk))],
    )


def respond(desk: Desk) -> Behaviour:
    """Under Monitor, so that it goes on while the robot is stopped, resting or away."""
    return Always("Emergencies", [
        when("Alert", [responding.is_report_unacknowledged(desk), responding.RaiseTheAlarm(desk)]),
        when("Advise", [
            responding.is_emergency_under_way(desk),
            first_of("What to say", [
                when("Advice", [responding.is_advice_due(desk), responding.GiveAdvice(desk)]),
                in_turn("Progress", [responding.is_there_progress(desk), responding.TellProgress(desk)]),
            ]),
        ]),
    ])  # fmt: skip


def evacuate(desk: Desk) -> Behaviour:
    """Also under Monitor. The advice for a reported emergency stands above it, and so gets the voice first."""
    return when("Evacuation", [
        evacuation.is_evacuation_under_way(desk),
        Always("Roll call and way out", [
            first_of("Log", [
                when("End", [evacuation.is_ended_by_staff(desk), evacuation.LogTheEnd(desk)]),
                when("Roll call", [evacuation.is_roll_call_due(desk), evacuation.SendTheRollCall(desk)]),
            ]),
            when("Way out", [
                is_nothing_to_explain(desk),
                in_turn("In each language", [
                    *(evacuation.GiveTheWayOut(desk, code) for code in desk.config.spoken),
                    evacuation.PauseBeforeRepeating(desk),
                ]),
            ]),
        ]),
    ])  # fmt: skip


def stand_by(desk: Desk) -> Behaviour:
    """Holds Act, so that nobody is checked in, shown the lift or asked to wait."""
    return when("Emergency", [
        first_of("Reported, ordered or seen", [
            responding.is_emergency_under_way(desk),
            evacuation.is_evacuation_under_way(desk),
            is_someone_down(desk),
        ]),
        is_nothing_to_explain(desk),
        responding.StandBy(desk),
    ])  # fmt: skip
