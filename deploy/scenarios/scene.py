"""What the scripts of one scenario share while it plays."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from behaviours.wizard.settings import Direction
from deploy.robots.sim.stage import Stage
from deploy.scenarios.script import Event
from perception.percepts.base import Input
from trees.engine.moment import State

if TYPE_CHECKING:
    from deploy.scenarios.things import DeskTop
    from deploy.scenarios.voices import Voices


@dataclass
class Scene:
    t: float = 0.0
    paused_s: float = 0.0
    """How far the desk's time is ahead of the script's."""
    stage: Stage = field(default_factory=Stage)
    events: list[Event] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    spoke_at: float = -1.0
    """When the robot was last speaking."""
    interruptible: bool = False
    """The desk hears while the robot speaks, since this computer plays that voice and so can cancel it."""
    voices: "Voices | None" = None
    """None unless the lines are played as sound."""
    desk: "DeskTop | None" = None
    """None in a scenario without things."""
    state: State = field(default_factory=State)
    """The tree's, after the last tick."""
    buttons: dict[str, Direction] = field(default_factory=dict)
    """The operator's, by label."""
    has_presenter: bool = False
    """Without one, nothing waits for a key."""
    awaits_key: bool = False
    presses: int = 0
