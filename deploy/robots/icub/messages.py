"""What the driver and its bridge tell each other. Both Pythons import this, so it needs only the standard library."""

from dataclasses import dataclass

AXES = {"head": (3, 6), "torso": (3,), "left_arm": (7, 16), "right_arm": (7, 16)}
"""The motor boards, and how many joints each may have. Most Gazebo models have neither eyes nor fingers."""
EYES = range(3, 6)
"""The head board's axes past the neck."""
FINGERS = range(7, 16)
"""An arm board's axes past the wrist."""

Degrees = dict[str, dict[int, float]]
"""Joint angles by board and axis."""


@dataclass(frozen=True)
class Wiring:
    name_server: str
    robot: str
    camera: str | None
    """None for wherever the left eye is found."""
    speech: str
    hot_celsius: float
    local: str
    """What the bridge's own ports start with. It stays the same, so that restarts leave no dead names behind."""


@dataclass(frozen=True)
class SetPoints:
    degrees: Degrees


@dataclass(frozen=True)
class Wake:
    serial: int
    awake: bool


@dataclass(frozen=True)
class SpeakPieces:
    """Replaces whatever has not yet gone to iSpeak."""

    serial: int
    pieces: tuple[str, ...]
    options: str = ""
    """Those that choose the voice. Empty leaves iSpeak's as they are."""


@dataclass(frozen=True)
class SolveReach:
    serial: int
    arm: str
    position: tuple[float, float, float]
    """Metres in the root frame."""


@dataclass(frozen=True)
class ReachSolution:
    """The nearest that the palm can get, and the arm's seven angles there; or else why the controller cannot say."""

    serial: int
    position: tuple[float, ...] = ()
    degrees: tuple[float, ...] = ()
    failure: str = ""


@dataclass(frozen=True)
class AwaitedPort:
    """The port that the bridge is connecting to, in case it never comes back from that."""

    port: str


@dataclass(frozen=True)
class Ready:
    """What the bridge has found."""

    limits: dict[str, list[tuple[float, float]]]
    """The robot's own, in degrees, for each joint that each board has."""
    camera: str
    """The port that pictures come from, if any."""


@dataclass(frozen=True)
class Fault:
    """The bridge's last words."""

    text: str


@dataclass(frozen=True)
class BridgeState:
    t: float
    """On the monotonic clock, which all processes share."""
    degrees: Degrees
    carried_out: Wake | None
    """The last of its kind, once the boards have changed mode and for as long as they keep it."""
    spoken: int
    """The serial of the last `SpeakPieces` that has ended."""
    hot: tuple[str, ...]
    off: tuple[str, ...]
    """Each joint whose motor is off, and why."""
    refusals: tuple[str, ...]
    """Each joint that did not enter position-direct mode when last told to."""


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    data: bytes
    """RGB rows, each of which YARP may have padded."""


@dataclass(frozen=True)
class SoundPacket:
    stamp: float
    """On the robot's clock."""
    arrived: float
    """On the monotonic clock."""
    rate: int
    samples: bytes
    """One channel of 16 bits."""
