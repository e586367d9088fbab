"""The `[vision]` table of a site."""

from typing import Annotated, Self

from pydantic import Field, model_validator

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
    ignore: tuple[Region, ...] = Field((), examples=[[{"bearing_deg": [20, 35], "elevation_deg": [0, 25]}]])
    """Directions in which a head is not a visitor's, such as a screen's: degrees to the robot's left, and above level.
    Add beyond_m to a region to still see people who stand in front of it."""
