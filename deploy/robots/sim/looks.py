"""How visitors differ in build, hair and dress."""

from dataclasses import dataclass
from typing import Literal

Build = Literal["slim", "average", "broad"]
Hairstyle = Literal["short", "bob", "long", "bun", "curly", "bald"]
Dress = Literal["shirt", "jumper", "suit", "skirt"]


@dataclass(frozen=True)
class Looks:
    build: Build = "average"
    hairstyle: Hairstyle = "short"
    hair: str = "#2e2019"
    """Its colour."""
    dress: Dress = "shirt"
    trousers: str = "#2f3542"
    """Their colour, or the skirt's."""

    @property
    def girth(self) -> float:
        return {"slim": 0.9, "average": 1.0, "broad": 1.18}[self.build]

    @property
    def long_sleeves(self) -> bool:
        return self.dress in ("jumper", "suit")


PLAIN = Looks()
_CAST = (
    PLAIN,
    Looks("slim", "bob", "#6b3f22", "jumper", "#4a5568"),
    Looks("broad", "bald", "#55504b", "suit"),
    Looks("average", "curly", "#17120f", "shirt", "#3b5273"),
    Looks("slim", "long", "#a67c42", "skirt", "#3a3340"),
    Looks("broad", "bun", "#8d8a86", "jumper", "#5c5142"),
)


def usual_looks(number: int) -> Looks:
    """Of a scenario's first, second or later visitor, so that no two in a row are alike."""
    return _CAST[(number - 1) % len(_CAST)]
