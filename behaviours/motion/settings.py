"""The `[motion]` table of `site.toml`."""

from pydantic import Field

from knowledge.motion.methods import DEFAULT, Method
from perception.settings import Section


class MotionSettings(Section):
    method: Method = DEFAULT
    """How the robot chooses its body motion in a conversation."""
    size: float = Field(default=0.7, gt=0, le=1)
    """How large that motion is, where 1 is the most that keeps clear of the body and the desk."""
    model: str | None = Field(default=None, examples=["motion.safetensors"])
    """A model from `usher train motion`, in place of the built-in one."""
    replay: str | None = Field(default=None, examples=["trials/pilot/skeletons.csv"])
    """The person opposite whom the motion of the "replayed" method is made, in place of a generated one."""
