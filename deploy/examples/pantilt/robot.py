"""The head's body, and what Usher is told of it."""

from deploy.robots.robot import Robot
from deploy.robots.settings import RobotSettings
from knowledge.bodies import Body
from knowledge.bodies.anatomy import BASE, Ball, DeskBlock, Eye, Geom, Joint

from .driver import MaestroDriver
from .settings import PanTiltSettings

NECK = (0.0, 0.0, 1.2)
BODY = Body(
    name="pantilt",
    joints=(
        Joint("pan", "head", BASE, NECK, axis=(0, 0, 1), low=-0.75, high=0.75, speed=3.0),
        Joint("tilt", "head", "pan", NECK, axis=(0, 1, 0), low=-0.6, high=0.6, speed=3.0),
    ),
    couplings=(),
    neutral={"pan": 0.0, "tilt": 0.0},
    eye=Eye("tilt", (0.09, 0.0, 1.28), field_of_view_deg=60.0, yaw="pan", pitch=("tilt",)),
    arms={},
    shapes=(
        Geom(BASE, "cylinder", (0.0, 0.0, 0.6), (0.03, 0.03, 0.6), "#9aa0a6"),
        Geom("tilt", "box", (0.0, 0.0, 1.28), (0.07, 0.1, 0.07), "#f4f4f2"),
    ),
    balls=(Ball(BASE, (0.0, 0.0, 1.28), 0.16),),
    desk=DeskBlock(near=0.2),
    gestures={},
)


def robot(settings: RobotSettings) -> Robot:
    return Robot(BODY, MaestroDriver.abilities, driver=lambda: MaestroDriver(settings.table(PanTiltSettings)))
