"""A sighting with the pixels behind it. These stay inside perception, and are never recorded."""

from dataclasses import dataclass

from perception.arrays import Floats
from perception.percepts.people import Sighting


@dataclass(frozen=True, eq=False, kw_only=True)
class Landmarked(Sighting):
    """Landmarks are columns and rows of the frame, in the order of MediaPipe's models."""

    body: Floats
    """(33, 2); NaN where not seen."""
    hands: tuple[Floats | None, Floats | None]
    """(21, 2) for their left and their right hand."""
    face: Floats | None
    """(468, 3). The third column is depth, on the same scale, growing away from the camera."""
