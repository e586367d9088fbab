"""What people have just done with their bodies."""

from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.leaves.action import Action
from knowledge.gestures import ontology
from perception.percepts.people import Gesture

FRESH_S = 3.0
MOST_KEPT = 8


@dataclass(frozen=True)
class Seen:
    gesture: Gesture
    t: float
    """When it was last reported."""
    alarming: bool


GESTURES: Key[tuple[Seen, ...]] = Key("gestures", tuple[Seen, ...], (), personal=True)
"""Newest first."""


class SeeGestures(Action):
    """Keep each gesture for a moment, and one that raised the alarm until things have settled."""

    def act(self) -> Status:
        desk, settle_s = self.desk, self.desk.config.aggression.settle_s
        kept = [seen for seen in self.board[GESTURES] if desk.t - seen.t <= (settle_s if seen.alarming else FRESH_S)]
        for gesture in self.desk.received(Gesture):
            new = Seen(gesture, desk.t, ontology.is_raised(gesture, self.desk.config.ontology))
            earlier = [
                seen for seen in kept if (seen.gesture.person, seen.gesture.start) == (gesture.person, gesture.start)
            ]
            # An alarm is not taken back, so that a wavering report cannot raise it twice.
            if new.alarming or not any(seen.alarming for seen in earlier):
                kept = [new, *(seen for seen in kept if seen not in earlier)]
        spare = [seen for seen in kept if not seen.alarming][MOST_KEPT:] + [s for s in kept if s.alarming][MOST_KEPT:]
        self.board[GESTURES] = tuple(seen for seen in kept if seen not in spare)
        return Status.RUNNING
