"""The `[imitation]` table of `site.toml`."""

from typing import Literal

from pydantic import Field

from knowledge.imitation.world import LONGEST_SIDE
from perception.settings import Section

Model = Literal["usher", "jansen-belpaeme"]


class ImitationSettings(Section):
    columns: int = Field(default=5, ge=2, le=LONGEST_SIDE)
    """Arrangements are taught on a grid in the middle of the desk, this many cells wide."""
    rows: int = Field(default=5, ge=2, le=LONGEST_SIDE)
    """And this many deep."""
    cell_m: float = Field(default=0.06, ge=0.03, le=0.3)
    """The side of a cell. Make it longer than any thing, or one that is pushed may knock its neighbour."""
    inset_m: float = Field(default=0.02, ge=0, le=1)
    """From the robot's edge of the desk to the grid."""
    finish: bool = True
    """Whether to finish a taught arrangement that someone leaves half done."""
    pause_s: float = Field(default=5.0, gt=0)
    """How long people may pause between two moves before the arrangement starts to count as left."""
    model: Model = "usher"
    """ "jansen-belpaeme" learns goals by our reconstruction of that paper, for comparison. Each keeps its own goals."""
