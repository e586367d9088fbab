"""What the simulator is told: it keeps no script of its own, so it can be restarted at any moment."""

from dataclasses import dataclass

from perception.percepts.people import Joints


@dataclass(frozen=True, eq=False)
class Mannequin:
    id: int
    joints: Joints
    head_yaw: float
    """The lobby direction in which the face points, in radians from x."""
    hand_openness: tuple[float, float] = (0.7, 0.7)
    skin: str = "#c68863"
    shirt: str = "#3a6ea5"


@dataclass(frozen=True, eq=False)
class Stage:
    mannequins: tuple[Mannequin, ...] = ()
    head_touched: bool = False
    battery: float = 100.0
    hot: bool = False
