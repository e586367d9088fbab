"""What passes between the stand-in's process and its owner, beside the stage."""

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Quirks:
    """Troubles that Pepper's users report."""

    missing: tuple[str, ...] = ()
    """Services that have not started yet."""
    voices: tuple[str, ...] = ("English", "French", "German")
    """The languages that are installed for speaking."""
    wizard: bool = False
    """The set-up wizard is on the tablet."""
    dead_camera: bool = False
    firewalled: bool = False
    """It cannot open a connection to the PC."""
    safeguard: bool = False
    overheated: tuple[str, ...] = ()
    """Wheels, a fuse or the battery. The robot rests, and will not wake."""
    critical: tuple[str, ...] = ()
    """Brakes or boards that have failed, with the same effect."""
    failing_at_waking: tuple[str, ...] = ()
    """Devices whose critical fault shows only in the test that waking runs."""
    limp: tuple[str, ...] = ()
    """Joints of the arms or head with a serious fault. Their whole chain stops moving."""
    arm_speed: float = math.inf
    """Radians a second, as collision avoidance allows in a blind zone."""


@dataclass(frozen=True)
class DoublePress:
    """Of the chest button."""


@dataclass(frozen=True)
class PortOpened:
    port: int


@dataclass(frozen=True)
class Inspect:
    pass


@dataclass
class Observation:
    """What someone beside the robot could see and hear, and what clients hold on it."""

    joints: dict[str, float]
    life: str = "solitary"
    awake: bool = True
    said: list[str] = field(default_factory=list)
    voices: list[str] = field(default_factory=list)
    """The language in which each of those was said."""
    speaking: bool = False
    eyes: int = 0xFFFFFF
    page: str | None = None
    page_loads: int = 0
    cameras: dict[str, int] = field(default_factory=dict)
    """Each handle's resolution."""
    listeners: set[str] = field(default_factory=set)
    """Those who are subscribed to its microphones."""
    wake_ups: int = 0
    """How often it has been asked to wake."""
