"""What the desk's perception finds on rendered wood under varied light, and in real clips."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.looks import Looks
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Prop, Stage
from knowledge.bodies.aiming import look_at
from knowledge.bodies.anatomy import DeskBlock
from knowledge.bodies.icub import ICUB
from knowledge.bodies.silhouette import own_arms
from perception.objects.finder import ThingFinder
from perception.objects.settings import COLOURS, Kind
from perception.percepts.base import Point
from perception.percepts.frames import Camera, Frame
from perception.percepts.objects import Things
from perception.sources.video import Video

Seen = tuple[Frame, Things]

PICTURE = (320, 240)
"""iCub's usual size."""
WOODS = {"pine": "#dcb985", "oak": "#c68f58", "cherry": "#a85a36", "walnut": "#6b4428"}
LIGHTS = {"day": (1.0, 1.0, 1.0), "warm": (1.15, 1.0, 0.8), "dim": (0.55, 0.6, 0.7)}
KINDS = tuple(Kind(name=colour, colour=colour) for colour in ("red", "green", "blue"))
CUP = Prop("cup", "#f2f2f2", (0.58, -0.17, 0.79), (0.07, 0.07, 0.08))
"""It has no name at the site."""
FOUND_WITHIN_M = 0.04


@dataclass(frozen=True)
class Arm:
    skin: str
    sleeve: str | None = None
    glove: str | None = None


ARMS = {
    "pale": Arm("#ffdbac"),
    "tan": Arm("#c68642"),
    "dark": Arm("#5c3a21"),
    "sleeve": Arm("#e0ac69", sleeve=COLOURS["green"]),
    "black glove": Arm("#c68642", "#505860", "#202020"),
    "blue glove": Arm("#f1c27d", "#e8e8e8", COLOURS["blue"]),
}
"""The green sleeve and the blue glove have the colours of things."""


@dataclass(frozen=True)
class Reach:
    hand_found: float
    """The share of the pictures, with the hand well onto the desk, in which its fingertips were found."""
    false_hand: bool
    things_right: bool
    obstacle_found: bool
    last: Seen


def reach(lobby: Lobby, light: Point, arm: Arm) -> Reach:
    """Someone reaches towards three things and stops short, as iCub's head sees it."""
    joints, finder = look_at(ICUB, (0.49, 0.0, ICUB.desk.height), {}), ThingFinder(KINDS, ICUB.desk)
    camera, puppet = ICUB.camera(joints), Puppet(1, (1.08, 0.0), skin=arm.skin, shirt=arm.sleeve or "#3a6ea5")
    props = [
        Prop(k.name, COLOURS[k.colour], (0.38, n / 10 - 0.1, 0.76), (0.04, 0.04, 0.025)) for n, k in enumerate(KINDS)
    ]
    mask, seen, found, false_hand = own_arms(ICUB, joints, camera, *PICTURE), Things(), [], False
    for number in range(20):
        t, tip = number / 10, (max(0.95 - 0.04 * number, 0.47), 0.04, 0.79)
        puppet.reach(t - 1, tip, 0.1)
        looks = Looks(dress="jumper" if arm.sleeve else "shirt")
        mannequin = replace(puppet.mannequin(t), looks=looks, gloves=arm.glove)
        image = lobby.render(Stage((mannequin,), props=(*props, CUP), light=light), joints, *PICTURE)
        seen = (finder.see(frame := Frame(t, image, camera, mask)) or [seen])[-1]
        misses = [math.dist(hand.tip[:2], tip[:2]) for hand in seen.hands]
        false_hand |= any(hand.tip[0] < tip[0] - 0.1 or abs(hand.tip[1] - tip[1]) > 0.2 for hand in seen.hands)
        if tip[0] < 0.62:
            found.append(min(misses, default=1.0) < FOUND_WITHIN_M)
    return Reach(
        sum(found) / len(found),
        false_hand,
        sorted(thing.name for thing in seen.things) == sorted(kind.name for kind in KINDS),
        any(all(abs(one.position[i] - CUP.centre[i]) < one.size[i] / 2 for i in (0, 1)) for one in seen.obstacles),
        (frame, seen),
    )


def on_wood() -> Iterator[Reach]:
    for wood in WOODS.values():
        lobby = Lobby(ICUB, wood)
        yield from (reach(lobby, light, arm) for light in LIGHTS.values() for arm in ARMS.values())
        lobby.close()


def _looking_down(x: float, above_m: float, degrees: float) -> Camera:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return Camera((x, 0.0, DeskBlock.height + above_m), ((cos, 0.0, sin), (0.0, 1.0, 0.0), (-sin, 0.0, cos)))


CLIPS = {
    "02_cups": (_looking_down(-0.15, 0.42, 24), DeskBlock(0.2, 0.73, 0.46), KINDS[:1]),
    "03_blocks": (_looking_down(0.5, 0.4, 90), DeskBlock(0.2), KINDS),
    "04_coffee": (_looking_down(-0.15, 0.36, 17), DeskBlock(0.2, 0.7, 0.3), KINDS[2:]),
}
"""SAM 2's demo clips come with no calibration, so each camera and desk is an estimate from the picture."""


def in_clip(data: Path, name: str) -> Iterator[Seen]:
    """Ten pictures a second, as a robot takes."""
    camera, desk, kinds = CLIPS[name]
    finder, seen = ThingFinder(kinds, desk), Things()
    for number, frame in enumerate(Video(data / "video" / f"sam2_{name}.mp4", camera)):
        if number % 3 == 0:
            seen = (finder.see(frame) or [seen])[-1]
            yield frame, seen
