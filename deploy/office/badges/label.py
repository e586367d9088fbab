"""A visitor's badge as a PDF page of the label's size, in the black and white that label printers have."""

import io
from dataclasses import dataclass
from datetime import datetime

from babel.dates import format_skeleton
from PIL import Image, ImageDraw, ImageOps, ImageStat

from behaviours.languages.texts import written
from deploy.office.badges.lettering import width_of, write
from deploy.office.settings import BadgeSettings
from deploy.site.folder import Site
from deploy.site.logo import logo_of
from perception.codes import picture_of

DPI = 300
MM = DPI / 25.4
END_MM, SIDE_MM = 5.0, 2.5
"""Blank, since label printers cannot reach the edges."""
NARROW, LOW_MM = 0.48, 45.0
"""With a lower ratio of its sides, or a lower height, a label has its QR code beside the name, and not below it."""


@dataclass(frozen=True)
class Badge:
    visitor: str
    host: str
    arrived: datetime
    code: str
    company: str = ""
    kind: str = ""
    """In words, such as "Building work"."""


def pdf_of(site: Site, badge: Badge) -> bytes:
    """A badge reads along the label's longer side, so it is turned for a printer that feeds that way."""
    across, along = site.table(BadgeSettings).size_mm
    picture = _drawn(site, badge, round(max(across, along) * MM), round(min(across, along) * MM))
    page = picture.transpose(Image.Transpose.ROTATE_90) if along > across else picture
    page.convert("1", dither=Image.Dither.NONE).save(file := io.BytesIO(), "PDF", resolution=DPI)
    return file.getvalue()


def _drawn(site: Site, badge: Badge, width: int, height: int) -> Image.Image:
    picture = Image.new("L", (width, height), 255)
    draw, is_narrow = ImageDraw.Draw(picture), height < max(NARROW * width, LOW_MM * MM)
    left, top, right = END_MM * MM, SIDE_MM * MM + 0.015 * height, width - END_MM * MM
    unit = (height - 2 * top) / 100

    side = min((88 if is_narrow else 47) * unit, (0.4 if is_narrow else 0.3) * width)
    code = Image.fromarray(picture_of(badge.code, int(side // len(picture_of(badge.code, 1))))).convert("L")
    # Its own white margin may reach into the label's.
    x, y = int(right - 0.88 * code.width), int(top + (46 if is_narrow else 74) * unit - code.height / 2)
    picture.paste(code, (x, y))
    caption = x, y + 0.97 * code.height, code.width, 7 * unit
    write(
        draw, site.phrase("badge.sign_out"), caption, min(4.5 * unit * (1 + is_narrow), code.width / 11), centred=True
    )

    beside = x - left - unit
    whole = beside if is_narrow else right - left
    _heading(picture, site, site.phrase("badge.visitor"), (left, top, whole, 14 * unit))
    write(draw, badge.visitor, (left, top + 17 * unit, whole, (40 if is_narrow else 34) * unit), 23 * unit, bold=True)
    language, size = site.settings.spoken[0], (10 if is_narrow else 7.5) * unit
    day = format_skeleton("yMMMEd", badge.arrived, locale=language)
    when = f"{day}, {written(badge.arrived.time(), language, site.phrases)}"
    about = " · ".join(filter(None, (badge.company, badge.kind)))
    write(draw, about, (left, top + (57 if is_narrow else 52) * unit, beside, 13 * unit), 1.2 * size)
    write(draw, site.phrase("badge.host", host=badge.host), (left, top + 74 * unit, beside, 13 * unit), size)
    write(draw, when, (left, top + 87 * unit, beside, 13 * unit), size, bold=True)
    return picture


def _heading(picture: Image.Image, site: Site, word: str, box: tuple[float, float, float, float]) -> None:
    """The logo or the site's name, and a word in white on black."""
    (left, top, width, height), draw = box, ImageDraw.Draw(picture)
    tag = min(0.45 * width, width_of(word.upper(), bold=True) * 0.6 * height + height)
    draw.rounded_rectangle((left + width - tag, top, left + width, top + height), 0.2 * height, fill=0)
    inside = left + width - tag + height / 3, top, tag - 2 * height / 3, height
    write(draw, word.upper(), inside, 0.6 * height, bold=True, ink=255, centred=True)
    room = width - tag - height / 2
    if logo := logo_of(site):
        printed = ImageOps.contain(_on_white(logo), (int(room), int(height))).convert("1")
        picture.paste(printed, (int(left), int(top + (height - printed.height) / 2)))
    else:
        write(draw, site.config.local(site.settings.name), (left, top, room, height), 0.6 * height, bold=True)


def _on_white(logo: Image.Image) -> Image.Image:
    """In greys. A pale logo that is meant for a dark ground is printed black."""
    grey, shape = logo.convert("L"), logo.getchannel("A")
    is_pale = (
        shape.getbbox() and ImageStat.Stat(grey, shape).extrema[0][0] > 200 and ImageStat.Stat(shape).mean[0] < 250
    )
    white = Image.new("L", logo.size, 255)
    return ImageOps.autocontrast(Image.composite(Image.new("L", logo.size) if is_pale else grey, white, shape))
