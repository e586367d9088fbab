"""The site's logo, and the shades of its colour that keep the page's text legible."""

from dataclasses import dataclass
from io import BytesIO

from PIL import ImageColor

from deploy.site.folder import Site
from deploy.site.logo import logo_of
from perception import limits
from perception.errors import InputError

LEAST_CONTRAST = 4.5
"""WCAG's level AA asks this of text."""
WHITE, BLACK = "#ffffff", "#000000"


@dataclass(frozen=True)
class Theme:
    colour: str
    on_colour: str
    """For text on it."""
    tint: str
    ink: str
    """The colour, dark enough for text on white or on the tint."""


def theme_of(colour: str) -> Theme:
    tint = _mixed(colour, WHITE, 0.9)
    shades = (_mixed(colour, BLACK, step / 20) for step in range(21))
    ink = next(shade for shade in shades if contrast(shade, tint) >= LEAST_CONTRAST + 0.5)
    return Theme(colour, WHITE if contrast(colour, WHITE) >= LEAST_CONTRAST else BLACK, tint, ink)


def contrast(one: str, other: str) -> float:
    """As WCAG 2.2 defines it, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    parts = (part / 255 for part in ImageColor.getrgb(colour))
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(own + share * (theirs - own)):02x}" for own, theirs in pairs)


def logo_png(site: Site) -> bytes | None:
    if site.settings.logo is None:
        return None
    path = limits.LOGO.vet(site.folder / site.settings.logo)
    if (logo := logo_of(site)) is None:
        raise InputError(f"{path}: the logo is blank, or not a whole PNG or JPEG picture; save it as one.")
    logo.save(png := BytesIO(), "PNG")
    return png.getvalue()
