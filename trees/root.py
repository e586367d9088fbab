"""The whole receptionist."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.leaves.stock import Wait
from behaviours.perceiving.people import SeePeople
from behaviours.perceiving.robot import FeelRobot
from behaviours.perceiving.routing import RouteSpeech
from behaviours.safety.hazards import IsInService
from trees.aggression import calming
from trees.branches import vital
from trees.composites import Always, when
from trees.courtesy import courtesy
from trees.emergency import emergency
from trees.explanations import explaining
from trees.falls import falls
from trees.helping import helping
from trees.imitation import imitating
from trees.kiosk import kiosk
from trees.motion import gaze, gesturing
from trees.nonverbal import offering
from trees.priorities import Priorities
from trees.receiving import receiving
from trees.safety import safety
from trees.wizard import wizard

FACULTIES = (
    safety,
    falls,
    emergency,
    wizard,
    calming,
    explaining,
    helping,
    offering,
    receiving,
    imitating,
    kiosk,
    courtesy,
    gaze,
    gesturing,
)
"""By priority: of two that want to act, or want the same joint, the earlier wins."""


def usher(desk: Desk) -> Behaviour:
    faculties = [faculty(desk) for faculty in FACULTIES]

    def branches(part: str) -> list[Behaviour]:
        return [branch for faculty in faculties for branch in getattr(faculty, part)]

    return Always("Usher", [
        Always("Perceive", [FeelRobot(desk), SeePeople(desk), vital(RouteSpeech(desk)), *branches("perceive")]),
        Always("Predict", branches("predict")),
        Always("Monitor", branches("monitor")),
        Priorities("Act", desk, [*branches("act"), Wait(desk)]),
        when("Gesture", [IsInService(desk), Always("Free joints", branches("gesture"))]),
    ])  # fmt: skip
