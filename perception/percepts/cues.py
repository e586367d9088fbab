"""Body language, by name. Nothing that was measured on a face or a voice leaves perception."""

from dataclasses import dataclass
from typing import Literal, get_args

from perception.percepts.base import Input

Cue = Literal[
    "smile", "frown", "nod", "head shake", "lean in", "lean away", "look away", "fidget", "happy tone", "flat tone"
]
CUES: tuple[Cue, ...] = get_args(Cue)


@dataclass(frozen=True)
class Cues(Input):
    """Those that someone has just begun to show. With none, their neutral has been learned and they can be read."""

    names: tuple[Cue, ...]
    source: Literal["camera", "microphone", "scripted"] = "scripted"
    person: int | None = None
    """Where the source does not know, they are taken to be those of whoever is being served."""
