"""Shapes, strokes and words, written as SVG, PDF or PNG. Lengths are pixels, 96 to the inch, from the top left."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

import matplotlib
from matplotlib import font_manager, patches
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from trees.drawing.look import PAPER, Form, Points

PER_INCH, POINTS = 96, 0.75
PRINT_DPI, MOST_PIXELS, LONGEST_SIDE = 300, 40e6, 30_000
"""A PNG has the first, unless it would then pass one of the others."""
FAMILIES = ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans")
"""The first three have the same widths. The last is wider, and comes with Matplotlib."""
BASELINE = 0.35
"""How far the baseline lies below the middle of a line, in ems."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Patch:
    form: Form
    x: float
    y: float
    width: float
    height: float
    fill: str
    edge: str
    dashed: bool = False

    @property
    def corners(self) -> Points:
        """Of a box or a diamond."""
        shares = ((0, 0), (1, 0), (1, 1), (0, 1)) if self.form == "box" else ((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5))
        return tuple((self.x + across * self.width, self.y + down * self.height) for across, down in shares)


@dataclass(frozen=True)
class Stroke:
    points: Points
    colour: str
    width: float = 1.0

    @property
    def fill(self) -> str:
        return self.colour if self.points[0] == self.points[-1] else "none"


@dataclass(frozen=True)
class Words:
    text: str
    x: float
    y: float
    size: float
    colour: str
    centred: bool = True
    bold: bool = False


Ink = Patch | Stroke | Words


@dataclass(frozen=True)
class Group:
    title: str
    inks: tuple[Ink, ...]
    x: float = 0.0
    y: float = 0.0


class Typeface:
    """The usual fonts, then any others on this computer that are needed for the letters of `text`."""

    def __init__(self, text: str) -> None:
        installed = {font.name: font.fname for font in font_manager.fontManager.ttflist if font.style == "normal"}
        self.families: list[str] = []
        self._widths: dict[str, float] = {}
        missing = {ord(letter) for letter in text + "†" if letter.isprintable()}
        others = sorted(installed.keys() - {"Last Resort High-Efficiency"}, key=lambda name: ("Sans" not in name, name))
        with _matplotlib():
            for name in (one for one in (*FAMILIES, *others) if one in installed and missing):
                if has := missing & font_manager.get_font(installed[name]).get_charmap().keys():
                    self.families.append(name)
                    missing -= has

    def width(self, text: str, size: float) -> float:
        if text not in self._widths:
            font = font_manager.FontProperties(family=self.families, size=1)
            with _matplotlib():
                self._widths[text] = text_to_path.get_text_width_height_descent(_clean(text), font, False)[0]
        return self._widths[text] * size


@dataclass(frozen=True)
class Canvas:
    width: float
    height: float
    groups: list[Group]
    typeface: Typeface

    def written_as(self, ending: str) -> bytes:
        """As "svg", "pdf" or "png". The same canvas always gives the same bytes."""
        return self._svg().encode() if ending == "svg" else self._printed(ending)

    def _svg(self) -> str:
        width, height = math.ceil(self.width), math.ceil(self.height)
        families = ", ".join(f"'{name}'" for name in dict.fromkeys([*FAMILIES[:3], *self.typeface.families]))
        groups = (
            f'<g transform="translate({group.x:.1f} {group.y:.1f})">'
            + f"<title>{escape(_clean(group.title))}</title>" * bool(group.title)
            + "".join(map(_element, group.inks))
            + "</g>"
            for group in self.groups
        )
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family={quoteattr(families + ", sans-serif")} stroke-linejoin="round">',
            f'<rect width="100%" height="100%" fill="{PAPER}"/>',
            *groups,
            "</svg>\n",
        ])  # fmt: skip

    def _printed(self, ending: str) -> bytes:
        most = min(math.sqrt(MOST_PIXELS / (self.width * self.height)), LONGEST_SIDE / max(self.width, self.height))
        page, file = Figure((self.width / PER_INCH, self.height / PER_INCH)), io.BytesIO()
        for group in self.groups:
            inches = Affine2D().translate(group.x, group.y - self.height).scale(1 / PER_INCH, -1 / PER_INCH)
            for ink in group.inks:
                artist = _artist(ink, self.typeface)
                artist.set_transform(inches + page.dpi_scale_trans)
                page.add_artist(artist)
        undated = {"CreationDate": None} if ending == "pdf" else {}
        # Publishers refuse the Type 3 fonts that Matplotlib embeds by default.
        with _matplotlib(), matplotlib.rc_context({"pdf.fonttype": 42}):
            page.savefig(file, format=ending, dpi=min(PRINT_DPI, most * PER_INCH), facecolor=PAPER, metadata=undated)
        return file.getvalue()


@contextmanager
def _matplotlib() -> Iterator[None]:
    """Its fonts and settings are shared by all threads. A letter that no font has is drawn as a box."""
    with _one_at_a_time, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _element(ink: Ink) -> str:
    if isinstance(ink, Words):
        style = ' text-anchor="middle"' * ink.centred + ' font-weight="bold"' * ink.bold
        place = f'x="{ink.x:.1f}" y="{ink.y + BASELINE * ink.size:.1f}"'
        return f'<text {place} font-size="{ink.size}" fill="{ink.colour}"{style}>{escape(_clean(ink.text))}</text>'
    if isinstance(ink, Stroke):
        paint = f'fill="{ink.fill}" stroke="{ink.colour}" stroke-width="{ink.width}" stroke-linecap="round"'
        return f'<polyline points="{_listed(ink.points)}" {paint}/>'
    paint = f'fill="{ink.fill}" stroke="{ink.edge}"' + ' stroke-dasharray="3 2"' * ink.dashed
    if ink.form == "ellipse":
        a, b = ink.width / 2, ink.height / 2
        return f'<ellipse cx="{ink.x + a:.1f}" cy="{ink.y + b:.1f}" rx="{a:.1f}" ry="{b:.1f}" {paint}/>'
    if ink.form == "diamond":
        return f'<polygon points="{_listed(ink.corners)}" {paint}/>'
    return f'<rect x="{ink.x:.1f}" y="{ink.y:.1f}" width="{ink.width:.1f}" height="{ink.height:.1f}" {paint}/>'


def _artist(ink: Ink, typeface: Typeface) -> Artist:
    if isinstance(ink, Words):
        weight, align = "bold" if ink.bold else "normal", "center" if ink.centred else "left"
        font = font_manager.FontProperties(family=typeface.families[: 1 if ink.bold else None], weight=weight)
        font.set_size(ink.size * POINTS)
        y = ink.y + BASELINE * ink.size
        return Text(ink.x, y, _clean(ink.text), color=ink.colour, ha=align, font=font, parse_math=False, usetex=False)
    if isinstance(ink, Stroke):
        stroke = patches.Polygon(ink.points, closed=False, fc=ink.fill, ec=ink.colour, lw=ink.width * POINTS)
        stroke.set(capstyle="round", joinstyle="round")
        return stroke
    middle = ink.x + ink.width / 2, ink.y + ink.height / 2
    patch = patches.Ellipse(middle, ink.width, ink.height) if ink.form == "ellipse" else patches.Polygon(ink.corners)
    patch.set(facecolor=ink.fill, edgecolor=ink.edge, linewidth=POINTS, linestyle=(0, (3, 2)) if ink.dashed else "-")
    return patch


def _listed(points: Points) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _clean(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
