"""An invitation held up to the camera."""

from dataclasses import dataclass

from perception.percepts.base import Input


@dataclass(frozen=True)
class CodeShown(Input):
    code: str
