"""How each kind of node and each status is drawn."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

Points = tuple[tuple[float, float], ...]
Form = Literal["box", "ellipse", "diamond"]

INK, QUIET, EDGE, PAPER = "#1b2330", "#5d6878", "#7b8696", "#ffffff"
GOES_ON = "goes on while out of service"
FORMS: dict[str, Form] = {"condition": "ellipse", "decorator": "diamond"}
"""As in Colledanchise and Ögren's "Behavior Trees in Robotics and AI". Every other kind is a box."""
FILLS = {
    "sequence": "#fff3dc",
    "selector": "#e0f3f5",
    "parallel": "#eceef2",
    "decorator": "#f1e8fb",
    "condition": PAPER,
    "action": "#e6edfc",
}


@dataclass(frozen=True)
class Tone:
    """It has a sign or a dashed edge as well as colours, so that it can be told in black and white."""

    words: str
    fill: str
    edge: str
    sign: tuple[Points, ...] = ()
    """Strokes about the origin, in pixels. One that ends where it began is filled."""
    dashed: bool = False


_TICK = (((-3, 0), (-1, 2.4), (3, -2.4)),)
_CROSS = (((-2.4, -2.4), (2.4, 2.4)), ((-2.4, 2.4), (2.4, -2.4)))
_PLAY = (((-1.6, -2.6), (-1.6, 2.6), (2.8, 0), (-1.6, -2.6)),)
_BAR = (((-3, 0), (3, 0)),)
_WAVE = (((-3, 1), (-1.2, -1.2), (1.2, 1.2), (3, -1)),)
_BANG = (((0, -3), (0, 0.8)), ((0, 2.6), (0, 3)))
RAISED = "X"
REACHED, PARTLY, UNREACHED = "+", "~", "!"
TONES = {
    "S": Tone("success", "#d9f0e4", "#12714d", _TICK),
    "F": Tone("failure", "#fbe3df", "#c2372b", _CROSS),
    "R": Tone("running", "#d9e4fb", "#2b5cc4", _PLAY),
    RAISED: Tone("raised an exception", "#f1e3fb", "#7a2bb0", _BANG),
    "s": Tone("succeeded earlier", PAPER, "#12714d", _TICK, dashed=True),
    "f": Tone("failed earlier", PAPER, "#c2372b", _CROSS, dashed=True),
    "r": Tone("running earlier", PAPER, "#2b5cc4", _PLAY, dashed=True),
    "-": Tone("not run", PAPER, "#aab3c0"),
    REACHED: Tone("reached", "#d9f0e4", "#12714d"),
    PARTLY: Tone("reached, but not all below it", PAPER, "#12714d", _WAVE),
    UNREACHED: Tone("never reached", "#ffe7b8", "#965000", _BAR, dashed=True),
}
"""By the letters of `Trace.statuses`, one for an exception, and the three of a coverage map."""


def with_raised(statuses: str, raised: Container[int]) -> str:
    return "".join(RAISED if place in raised else letter for place, letter in enumerate(statuses))
