"""The `[vision]` table of a site."""

import math
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from perception.percepts.frames import Camera
from perception.settings import Section


class Region(Section):
    """Directions from the camera in which a head is not a visitor's. They stay put when the robot's head turns."""

    bearing_deg: tuple[float, float]
    """From and to; 0 is straight ahead of the robot, and positive is to its left."""
    elevation_deg: tuple[float, float] = (-90.0, 90.0)
    """From and to; 0 is level with the camera, and positive is up."""
    beyond_m: Annotated[float, Field(ge=0)] = 0.0
    """People who seem nearer than this still count."""

    @model_validator(mode="after")
    def _has_an_area(self) -> Self:
        if len(set(self.bearing_deg)) == 1 or len(set(self.elevation_deg)) == 1:
            raise ValueError("the two ends of a range are equal, so the region is empty")
        return self

    def holds(self, bearing_deg: float, elevation_deg: float, distance_m: float) -> bool:
        return (
            min(self.bearing_deg) <= bearing_deg <= max(self.bearing_deg)
            and min(self.elevation_deg) <= elevation_deg <= max(self.elevation_deg)
            and distance_m >= self.beyond_m
        )


class VisionSettings(Section):
    most_people: Annotated[int, Field(ge=1, le=10)] = 4
    """How many are followed at once. In a crowd, the nearest."""
    engage_within_m: Annotated[float, Field(gt=0, le=6)] = 2.5
    """Someone who stands facing the robot this near wants the desk."""
    poster_after_s: Annotated[float, Field(gt=0)] = 20.0
    """A figure that never walked, and whose picture has not changed at all for this long, is a poster."""
    screen_after_s: Annotated[float, Field(gt=0)] = 300.0
    """A place where figures show for this long, without ever walking to or from it, is a screen."""
    camera_view_deg: Annotated[float, Field(ge=10, le=150)] = 60.0
    """A webcam's or video's field of view, across the longer side. Distances depend on it. A robot knows its own."""
    camera_height_m: Annotated[float, Field(gt=0, le=6)] = 1.2
    """A webcam's or video's height above the floor."""
    camera_tilt_deg: Annotated[float, Field(ge=-60, le=60)] = 0.0
    """How far a webcam or video looks up from level; negative is down."""
    read_faces: bool = False
    """Read smiles, frowns, nods, posture and tone of voice, to judge whether an offer is wanted. Only the cues' names
    are recorded. Check the law where you are, and tell your visitors, before you turn it on."""
    watch_for_falls: bool = True
    """Ask someone who falls and stays down whether they are all right, and alert staff unless they say so."""
    gesture_model: Path | None = Field(default=None, examples=["gestures.safetensors"])
    """A model from `usher train gestures`, in the site's folder. By default, the built-in one."""
    ignore: tuple[Region, ...] = Field(default=(), examples=[[{"bearing_deg": [20, 35], "elevation_deg": [0, 25]}]])
    """Directions in which a head is not a visitor's, such as a screen's: degrees to the robot's left, and above level.
    Add beyond_m to a region to still see people who stand in front of it."""

    @property
    def camera(self) -> Camera:
        """The pose of a webcam or video file, which is taken to stand where the robot does."""
        cos, sin = math.cos(math.radians(self.camera_tilt_deg)), math.sin(math.radians(self.camera_tilt_deg))
        rotation = (cos, 0.0, -sin), (0.0, 1.0, 0.0), (sin, 0.0, cos)
        return Camera((0.0, 0.0, self.camera_height_m), rotation, self.camera_view_deg)
