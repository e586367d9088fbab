"""The things that a site keeps on its desk."""

import colorsys
import re
from collections.abc import Iterable
from itertools import combinations
from typing import Annotated

from pydantic import AfterValidator, Field

from perception.settings import Section

COLOURS = {
    "red": "#d81e32",
    "yellow": "#e8d21e",
    "green": "#28aa46",
    "cyan": "#1ec8c8",
    "blue": "#1e64d8",
    "purple": "#8c32d2",
    "pink": "#e632a0",
}
MOST_KINDS = 12
LEAST_SATURATION = 0.35
LEAST_APART_DEG = 20.0
SKIN_HUES_DEG = (5.0, 40.0)


def hue_and_saturation(colour: str) -> tuple[float, float]:
    """Degrees, and 0 to 1."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*bytes.fromhex(COLOURS.get(colour, colour)[1:]))
    return 360 * hue, saturation


def trackable(colour: str) -> str:
    colour = colour.strip().lower()
    if colour not in COLOURS and not re.fullmatch("#[0-9a-f]{6}", colour):
        raise ValueError(f"choose from {', '.join(COLOURS)}, or write it as #rrggbb")
    hue, saturation = hue_and_saturation(colour)
    if saturation < LEAST_SATURATION:
        raise ValueError("it is too pale or too grey to track; use a strong colour")
    if SKIN_HUES_DEG[0] < hue < SKIN_HUES_DEG[1]:
        raise ValueError("orange and brown cannot be told from skin and wood; use another colour")
    return colour


class Kind(Section):
    """Every thing of this colour goes by this name."""

    name: Annotated[str, Field(min_length=1, max_length=40, pattern=r"\w")]
    colour: Annotated[str, AfterValidator(trackable)]
    height_m: Annotated[float, Field(gt=0, le=0.3)] = 0.025


def clash(kinds: Iterable[Kind]) -> str | None:
    """Why these cannot all be tracked at once, if they cannot."""
    for one, other in combinations(kinds, 2):
        apart = abs((hue_and_saturation(one.colour)[0] - hue_and_saturation(other.colour)[0] + 180) % 360 - 180)
        if one.name == other.name:
            return f'"{one.name}" is named twice; one entry covers every thing of its colour'
        if apart < LEAST_APART_DEG:
            return f'the colours of "{one.name}" and "{other.name}" are too alike to tell apart'
    return None
