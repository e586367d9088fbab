"""What passes between the stand-in's process and its owner, beside the stage."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Quirks:
    """Troubles that Pepper's users report."""

    missing: tuple[str, ...] = ()
    """Services that have not started yet."""
    wizard: bool = False
    """The set-up wizard is on the tablet."""
    dead_camera: bool = False
    safeguard: bool = False


@dataclass(frozen=True)
class Utterance:
    phrase: str
    confidence: float


@dataclass(frozen=True)
class Serving:
    port: int


@dataclass(frozen=True)
class Inspect:
    pass


@dataclass
class Report:
    """What someone beside the robot could see and hear, and what clients hold on it."""

    joints: dict[str, float]
    life: str = "solitary"
    awake: bool = True
    said: list[str] = field(default_factory=list)
    speaking: bool = False
    eyes: int = 0xFFFFFF
    page: str | None = None
    page_loads: int = 0
    cameras: dict[str, int] = field(default_factory=dict)
    """Each handle's resolution."""
    listeners: set[str] = field(default_factory=set)
    vocabulary: list[str] = field(default_factory=list)
