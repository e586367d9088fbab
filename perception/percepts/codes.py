"""An invitation held up to the camera."""

from dataclasses import dataclass

from perception.percepts.base import Input

CODE_DIGITS = 8


@dataclass(frozen=True)
class CodeShown(Input):
    code: str
